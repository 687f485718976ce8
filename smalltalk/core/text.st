CliBridgeObject subclass: #CliBridgeText
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeText comment: 'String operations that the dialects spell differently, or that take quadratic time in one of
them.'!

!CliBridgeText class methodsFor: 'constants'!

lf
	^String with: (Character value: 10)! !

!CliBridgeText class methodsFor: 'searching'!

does: aString startWith: aPrefix
	aString size < aPrefix size ifTrue: [^false].
	1 to: aPrefix size do: [:index | (aString at: index) = (aPrefix at: index) ifFalse: [^false]].
	^true!

does: aString contain: aPart
	^aPart isEmpty or: [(aString indexOfSubCollection: aPart startingAt: 1) > 0]! !

!CliBridgeText class methodsFor: 'testing'!

isDigits: aString
	aString do: [:each | (each asInteger between: 48 and: 57) ifFalse: [^false]].
	^aString size > 0!

isIdentifier: aString
	aString do: [:each | (self isWordCharacter: each) ifFalse: [^false]].
	^aString size > 0 and: [(aString at: 1) isDigit not]!

isWordCharacter: aCharacter
	^aCharacter isLetter or: [aCharacter isDigit or: [aCharacter asInteger = 95]]!

isBlank: aCharacter
	^aCharacter asInteger <= 32! !

!CliBridgeText class methodsFor: 'dividing'!

split: aString at: aCharacter
	"Empty parts are kept."
	| parts start |
	parts := OrderedCollection new.
	start := 1.
	1 to: aString size do: [:index |
		(aString at: index) = aCharacter ifTrue: [
			parts add: (aString copyFrom: start to: index - 1).
			start := index + 1]].
	parts add: (aString copyFrom: start to: aString size).
	^parts!

words: aString
	^(self split: aString at: Character space) reject: [:each | each isEmpty]!

trim: aString
	| first last |
	first := 1.
	last := aString size.
	[first <= last and: [self isBlank: (aString at: first)]] whileTrue: [first := first + 1].
	[first <= last and: [self isBlank: (aString at: last)]] whileTrue: [last := last - 1].
	^aString copyFrom: first to: last!

cut: aString to: aSize
	^aString size <= aSize
		ifTrue: [aString]
		ifFalse: [(CliBridgeRedactor new first: aSize of: aString), '...']! !

!CliBridgeText class methodsFor: 'joining'!

join: strings with: aSeparator
	| stream |
	stream := WriteStream on: self platform newStreamText.
	strings do: [:each | stream nextPutAll: each asString] separatedBy: [stream nextPutAll: aSeparator].
	^stream contents!

pad: anInteger to: aSize
	| digits |
	digits := anInteger printString.
	[digits size < aSize] whileTrue: [digits := '0', digits].
	^digits!

hex: bytes
	| stream |
	stream := WriteStream on: String new.
	bytes do: [:each |
		stream nextPut: ('0123456789abcdef' at: each // 16 + 1).
		stream nextPut: ('0123456789abcdef' at: each \\ 16 + 1)].
	^stream contents! !

!CliBridgeText class methodsFor: 'converting'!

fromFile: bytes
	"UTF-8, with or without a byte order mark."
	| hasMark |
	hasMark := bytes size >= 3 and: [(bytes copyFrom: 1 to: 3) asArray = #(239 187 191)].
	^self platform decode: (CliBridgeUtf8 on: (hasMark ifTrue: [bytes copyFrom: 4 to: bytes size] ifFalse: [bytes]))!

integerFrom: digits
	^digits inject: 0 into: [:sum :each | sum * 10 + each asInteger - 48]!

sort: strings
	"By character code, which unlike the dialects' own orders is the same everywhere."
	| all platform |
	all := strings asArray collect: [:each | each asString].
	all size < 2 ifTrue: [^all].
	platform := self platform.
	^(all asSortedCollection: [:a :b | platform does: a precede: b]) asArray!

wireLines: aString
	^self in: aString endLinesWith: (Character value: 10)!

imageLines: aString
	^self in: aString endLinesWith: self platform lineEnd!

in: aString endLinesWith: lineEnd
	| result size afterReturn code |
	result := aString copy.
	(aString indexOf: (Character value: (lineEnd asInteger = 10 ifTrue: [13] ifFalse: [10]))) = 0 ifTrue: [^result].
	size := 0.
	afterReturn := false.
	1 to: aString size do: [:index |
		code := (aString at: index) asInteger.
		(afterReturn and: [code = 10]) ifFalse: [
			size := size + 1.
			result at: size put: ((code = 10 or: [code = 13]) ifTrue: [lineEnd] ifFalse: [aString at: index])].
		afterReturn := code = 13].
	^result copyFrom: 1 to: size! !

CliBridgeObject subclass: #CliBridgePattern
	instanceVariableNames: 'parts'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgePattern comment: 'Matches names that hold the pattern in any letter case. A star stands for any run of
characters.'!

!CliBridgePattern class methodsFor: 'instance creation'!

on: aString
	^self new setText: aString! !

!CliBridgePattern methodsFor: 'initialization'!

setText: aString
	parts := (CliBridgeText split: aString asLowercase at: $*) reject: [:each | each isEmpty]! !

!CliBridgePattern methodsFor: 'testing'!

matches: aName
	| name position |
	parts isEmpty ifTrue: [^true].
	name := aName asString asLowercase.
	position := 1.
	parts do: [:each |
		position > name size ifTrue: [^false].
		position := name indexOfSubCollection: each startingAt: position.
		position = 0 ifTrue: [^false].
		position := position + each size].
	^true! !
