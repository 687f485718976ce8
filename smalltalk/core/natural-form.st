CliBridgeObject subclass: #CliBridgeNaturalForm
	instanceVariableNames: 'shapes platform redactor ancestors stream room'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeNaturalForm comment: 'Shows objects on one line, from their slots alone and with keys hidden. It sends messages only
to the system''s own numbers, characters and strings, so it runs none of the application''s code.'!

!CliBridgeNaturalForm methodsFor: 'initialization'!

initialize
	shapes := CliBridgeShapes new.
	platform := self platform.
	redactor := CliBridgeRedactor new! !

!CliBridgeNaturalForm methodsFor: 'accessing'!

shapeOf: anObject
	^shapes of: anObject!

shapes
	^shapes! !

!CliBridgeNaturalForm methodsFor: 'testing'!

isInteger: anObject
	^(platform classOfObject: anObject) == SmallInteger!

isPlainNumber: anObject
	"One that may be sent messages: it is of a class of the system, and so are its parts."
	| shape |
	(self isInteger: anObject) ifTrue: [^true].
	shape := shapes of: anObject.
	(shape kind == #number and: [(platform indexedSizeOf: anObject) <= 400 and: [self class numberClasses includes: shape name]]) ifFalse: [^false].
	1 to: shape slotNames size do: [:index | (self isPlainNumber: (platform slot: index of: anObject)) ifFalse: [^false]].
	^true!

is: anObject text: aString
	| size |
	size := aString size.
	((platform indexedSizeOf: anObject) == size and: [(shapes of: anObject) isText]) ifFalse: [^false].
	size to: 1 by: -1 do: [:index | (self characterAt: index in: anObject) = (aString at: index) ifFalse: [^false]].
	^true!

opensClass: aClass
	^(platform classOfObject: aClass) ~~ Metaclass and: [(shapes forClass: aClass) kind ~~ #bridge and: [(platform isCoreClass: aClass) not]]! !

!CliBridgeNaturalForm methodsFor: 'showing'!

show: anObject depth: depth
	"The depth says how many levels of fields are shown. Below 0, a collection does not show its elements either."
	^self show: anObject depth: depth inside: nil!

show: anObject depth: depth inside: aHolder
	stream := WriteStream on: platform newStreamText.
	ancestors := OrderedCollection with: aHolder.
	room := 3000.
	self write: anObject depth: depth.
	^stream contents!

scalar: anObject
	"Nil for an object that is shown by its slots."
	| shape kind |
	shape := shapes of: anObject.
	kind := shape kind.
	kind == #constant ifTrue: [^anObject == nil ifTrue: ['nil'] ifFalse: [anObject == true ifTrue: ['true'] ifFalse: ['false']]].
	kind == #text ifTrue: [^self quoted: anObject].
	kind == #symbol ifTrue: [^self symbol: anObject].
	kind == #number ifTrue: [^(self isPlainNumber: anObject) ifTrue: [self number: anObject] ifFalse: [nil]].
	kind == #character ifTrue: [^self character: anObject].
	kind == #time ifTrue: [^(CliBridgeTimeForm in: self) show: anObject].
	kind == #bytes ifTrue: [^self bytes: anObject].
	kind == #class ifTrue: [^self nameOfClass: anObject].
	kind == #bridge ifTrue: [^'<the bridge''s own>'].
	^kind == #closed ifTrue: [shape title] ifFalse: [nil]!

text: aText from: first to: last
	"A key is hidden even where the range has only a part of it."
	| start window |
	start := first - redactor reach max: 1.
	window := self charactersOf: aText from: start to: (last + redactor reach min: (platform indexedSizeOf: aText)).
	^redactor copy: window from: first - start + 1 to: last - start + 1!

cutOf: aText near: anIndex
	"The last index up to that one at which a character ends."
	| start |
	anIndex >= (platform indexedSizeOf: aText) ifTrue: [^platform indexedSizeOf: aText].
	start := anIndex - 7 max: 1.
	^start - 1 + (platform first: anIndex - start + 1 of: (self charactersOf: aText from: start to: anIndex + 1)) size! !

!CliBridgeNaturalForm methodsFor: 'writing'!

write: anObject depth: depth
	| scalar shape |
	scalar := self scalar: anObject.
	scalar isNil ifFalse: [^self put: scalar].
	shape := shapes of: anObject.
	1 to: ancestors size do: [:index | (ancestors at: index) == anObject ifTrue: [^self put: '<cycle: ', shape title, '>']].
	ancestors size >= 12 ifTrue: [^self put: shape title].
	ancestors add: anObject.
	shape kind == #association
		ifTrue: [self writePair: anObject around: ' -> ' depth: depth]
		ifFalse: [shape kind == #point
			ifTrue: [self writePair: anObject around: '@' depth: depth]
			ifFalse: [self write: anObject shape: shape depth: depth]].
	ancestors removeLast!

writePair: anObject around: aString depth: depth
	self write: (platform slot: 1 of: anObject) depth: depth; put: aString; write: (platform slot: 2 of: anObject) depth: depth!

write: anObject shape: aShape depth: depth
	"A collection shows its first elements even at the last level, where another object shows only its class."
	| slots total |
	self put: aShape title.
	(platform isUnsorted: anObject shape: aShape) ifTrue: [self put: ', not sorted yet'].
	(depth < 0 or: [depth = 0 and: [aShape isKnownCollection not]]) ifTrue: [^self].
	slots := CliBridgeSlots of: anObject in: self atMost: 10.
	(depth = 0 and: [slots isList not]) ifTrue: [^self].
	slots namedSize > 0 ifTrue: [self put: ' {'; write: slots from: 1 count: slots namedSize of: slots namedSize depth: depth; put: '}'].
	(slots isList or: [slots elementCount > 0]) ifFalse: [^self].
	total := (aShape isKnownCollection and: [aShape isEncoded not]) ifTrue: [aShape slot: 'tally' of: anObject] ifFalse: [nil].
	(self isInteger: total) ifFalse: [total := slots elementCount].
	self put: ' ('; write: slots from: slots namedSize + 1 count: (slots elementCount min: 10) of: total depth: depth; put: ')'!

write: slots from: first count: count of: total depth: depth
	| done index |
	done := 0.
	[done < count and: [room > 0]] whileTrue: [
		index := first + done.
		done > 0 ifTrue: [self put: ', '].
		index <= slots namedSize
			ifTrue: [self put: (slots nameAt: index), ': ']
			ifFalse: [slots hasKeys ifTrue: [self put: (slots nameAt: index), ' -> ']].
		self write: (slots valueAt: index) depth: depth - 1.
		done := done + 1].
	done < total ifTrue: [self put: (done > 0 ifTrue: [', '] ifFalse: ['']), '... ', (total - done) printString, ' more']!

put: aString
	room := room - aString size.
	stream nextPutAll: aString! !

!CliBridgeNaturalForm methodsFor: 'private'!

number: aNumber
	"One that cannot be printed is shown by its slots, and does not spoil the rest."
	| bits |
	bits := platform significantBitsOf: aNumber.
	^[bits isNil ifTrue: [aNumber printString] ifFalse: [CliBridgeFloatForm new show: aNumber bits: bits]] on: Error do: [:error | error return: nil]!

quoted: aText
	| size cut quote text |
	size := platform indexedSizeOf: aText.
	cut := self cutOf: aText near: 200.
	quote := Character value: 39.
	text := CliBridgeText join: (CliBridgeText split: (self text: aText from: 1 to: cut) at: quote) with: (String with: quote with: quote).
	^'''', (CliBridgeText wireLines: text), (cut < size ifTrue: ['...'' (', size printString, ' in all)'] ifFalse: [''''])!

symbol: aSymbol
	| quoted bare |
	quoted := self quoted: aSymbol.
	bare := quoted copyFrom: 2 to: quoted size - 1.
	^'#', ((CliBridgeText isIdentifier: (bare reject: [:each | each = $:])) ifTrue: [bare] ifFalse: [quoted])!

character: aCharacter
	| code |
	code := platform codePointOf: aCharacter.
	^(code between: 33 and: 126) ifTrue: ['$', (String with: (Character value: code))] ifFalse: ['Character value: ', code printString]!

bytes: aByteArray
	| size text |
	size := platform indexedSizeOf: aByteArray.
	text := self charactersOf: aByteArray from: 1 to: (size min: 50 + redactor reach).
	(redactor hide: text) = text ifFalse: [^'#[clibridge:hidden-key]'].
	^'#[', (CliBridgeText join: ((1 to: (size min: 50)) asArray collect: [:index | (platform element: index of: aByteArray) printString]) with: ' '),
		(size > 50 ifTrue: [' ... ', (size - 50) printString, ' more]'] ifFalse: [']'])!

nameOfClass: aBehavior
	^(platform classOfObject: aBehavior) == Metaclass ifTrue: ['a Metaclass'] ifFalse: [platform nameOfClass: aBehavior]!

charactersOf: aText from: first to: last
	| text |
	text := WriteStream on: platform newStreamText.
	first to: last do: [:index | platform write: (self characterAt: index in: aText) on: text].
	^text contents!

characterAt: index in: aText
	| element |
	element := platform element: index of: aText.
	element == nil ifTrue: [^$?].
	^(self isInteger: element) ifTrue: [Character value: element] ifFalse: [element]! !

!CliBridgeNaturalForm class methodsFor: 'tables'!

numberClasses
	^#('LargePositiveInteger' 'LargeNegativeInteger' 'LargeZeroInteger' 'Fraction' 'Float' 'FloatD' 'FloatE' 'FloatQ' 'Double' 'SmallDouble'
		'ScaledDecimal' 'FixedPoint')! !

!CliBridgePlatform methodsFor: 'reading objects'!

write: aCharacter on: aStream
	"The stream is on newStreamText."
	aStream nextPut: aCharacter!

isCoreClass: aClass
	"Whether the system and the bridge are made of its instances."
	^(self isSystemClass: aClass) and: [self isBaseClass: aClass]! !
