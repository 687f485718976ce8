CliBridgeObject subclass: #CliBridgeSource
	instanceVariableNames: 'source isCode isLatin1'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSource comment: 'The source of a method, or a comment, as the image has it. On the wire it is Unicode text with
LF line ends, and a note named exact says what that text leaves out, as in: latin1 crlf=2,5 cr=3. The numbers are those
of the lines that do not end in the way of the dialect.'!

!CliBridgeSource class methodsFor: 'instance creation'!

ofCode: aString
	^self new setSource: aString isCode: true!

ofComment: aString
	^self new setSource: aString isCode: false! !

!CliBridgeSource class methodsFor: 'converting'!

fromText: aString exact: aNote
	"Answers the string that the image had."
	| words ends |
	aNote isEmpty ifTrue: [^CliBridgeText imageLines: aString].
	words := CliBridgeText words: aNote.
	ends := Dictionary new.
	words do: [:each | each = 'latin1' ifFalse: [self read: each into: ends]].
	^self in: ((words includes: 'latin1') ifTrue: [self platform latin1From: aString] ifFalse: [aString]) endLinesWith: ends! !

!CliBridgeSource class methodsFor: 'private'!

read: aWord into: ends
	| parts end |
	parts := CliBridgeText split: aWord at: $=.
	end := #('cr' 'lf' 'crlf') indexOf: parts first.
	(CliBridgeText split: parts last at: $,) do: [:each |
		(end > 0 and: [CliBridgeText isDigits: each]) ifFalse: [self new badRequest: 'Not a part of exact: ', aWord].
		ends at: (CliBridgeText integerFrom: each) put: (#(#(13) #(10) #(13 10)) at: end)]!

in: aString endLinesWith: ends
	| stream line |
	stream := WriteStream on: self platform newStreamText.
	line := 0.
	(CliBridgeText split: (CliBridgeText wireLines: aString) at: (Character value: 10))
		do: [:each | stream nextPutAll: each]
		separatedBy: [
			(ends at: (line := line + 1) ifAbsent: [Array with: self platform lineEnd asInteger])
				do: [:code | stream nextPut: (Character value: code)]].
	^stream contents! !

!CliBridgeSource methodsFor: 'initialization'!

setSource: aString isCode: aBoolean
	source := aString.
	isCode := aBoolean.
	isLatin1 := self platform isLatin1: aString! !

!CliBridgeSource methodsFor: 'accessing'!

text
	^CliBridgeText wireLines: (isLatin1 ifTrue: [self platform fromLatin1: source] ifFalse: [source])!

exact
	"Empty when the text says it all."
	| words lines |
	words := OrderedCollection new.
	isLatin1 ifTrue: [words add: 'latin1'].
	lines := self unusualLineEnds.
	(CliBridgeText sort: lines keys) do: [:each | words add: each, '=', (CliBridgeText join: (lines at: each) with: ',')].
	^CliBridgeText join: words with: ' '! !

!CliBridgeSource methodsFor: 'private'!

unusualLineEnds
	| usual lines matters line kind |
	usual := self platform lineEnd asInteger = 10 ifTrue: ['lf'] ifFalse: ['cr'].
	lines := Dictionary new.
	(source includes: (Character value: (usual = 'lf' ifTrue: [13] ifFalse: [10]))) ifFalse: [^lines].
	matters := self placesThatMatter.
	line := 0.
	1 to: source size do: [:index |
		kind := self lineEndAt: index.
		kind isNil ifFalse: [
			line := line + 1.
			(kind ~= usual and: [(matters at: index) = 1])
				ifTrue: [(lines at: kind ifAbsent: [lines at: kind put: OrderedCollection new]) add: line printString]]].
	^lines!

lineEndAt: index
	| code |
	code := (source at: index) asInteger.
	code = 13 ifTrue: [^(index < source size and: [(source at: index + 1) asInteger = 10]) ifTrue: ['crlf'] ifFalse: ['cr']].
	^(code = 10 and: [index = 1 or: [(source at: index - 1) asInteger ~= 13]]) ifTrue: ['lf'] ifFalse: [nil]!

placesThatMatter
	"A flag for each character. In code, a line end has a meaning only inside a literal."
	| flags scanner start |
	flags := ByteArray new: source size.
	scanner := CliBridgeScanner on: source.
	[scanner atEnd] whileFalse: [
		start := scanner position.
		scanner skipToken.
		(isCode not or: [#(36 39) includes: (source at: start) asInteger])
			ifTrue: [start to: scanner position - 1 do: [:index | flags at: index put: 1]]].
	^flags! !
