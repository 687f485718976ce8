CliBridgeObject subclass: #CliBridgeJsonReader
	instanceVariableNames: 'bytes position depth'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeJsonReader comment: 'Parses JSON from bytes into dictionaries, arrays, strings and integers. No argument of the
protocol is a fraction, so any other number is read as the symbol #number.'!

!CliBridgeJsonReader class methodsFor: 'reading'!

read: aByteArray
	^self new read: aByteArray! !

!CliBridgeJsonReader methodsFor: 'reading'!

read: aByteArray
	| value |
	bytes := aByteArray.
	position := 1.
	depth := 0.
	value := self value.
	self skipBlanks.
	position <= bytes size ifTrue: [self malformed].
	^value!

value
	self skipBlanks.
	(self accept: $") ifTrue: [^self string].
	(self accept: ${) ifTrue: [^self object].
	(self accept: $[) ifTrue: [^self array].
	(self accept: $t) ifTrue: [self expectAll: 'rue'. ^true].
	(self accept: $f) ifTrue: [self expectAll: 'alse'. ^false].
	(self accept: $n) ifTrue: [self expectAll: 'ull'. ^nil].
	^self number!

object
	| members name |
	members := Dictionary new.
	self upTo: $} do: [
		self skipBlanks; expectAll: '"'.
		name := self string.
		self skipBlanks; expectAll: ':'.
		members at: name put: self value].
	^members!

array
	| elements |
	elements := OrderedCollection new.
	self upTo: $] do: [elements add: self value].
	^elements asArray!

upTo: closer do: aBlock
	depth := depth + 1.
	depth > (self limit: #jsonDepth) ifTrue: [self refuse: 'TOO_LARGE' because: 'The JSON is nested too deeply'].
	self skipBlanks.
	(self accept: closer) ifFalse: [
		[aBlock value. self skipBlanks. self accept: $,] whileTrue.
		(self accept: closer) ifFalse: [self malformed]].
	depth := depth - 1! !

!CliBridgeJsonReader methodsFor: 'reading numbers'!

number
	| sign digits whole |
	sign := (self accept: $-) ifTrue: [-1] ifFalse: [1].
	digits := self digits.
	whole := digits size <= 18.
	(self accept: $.) ifTrue: [self digits. whole := false].
	((self accept: $e) or: [self accept: $E]) ifTrue: [
		(self accept: $+) ifFalse: [self accept: $-].
		self digits.
		whole := false].
	whole ifFalse: [^#number].
	^sign * (digits inject: 0 into: [:sum :each | sum * 10 + each - 48])!

digits
	| start |
	start := position.
	[self peek between: 48 and: 57] whileTrue: [position := position + 1].
	position = start ifTrue: [self malformed].
	^bytes copyFrom: start to: position - 1! !

!CliBridgeJsonReader methodsFor: 'reading strings'!

string
	| buffer special |
	buffer := CliBridgeBuffer new.
	[special := self platform indexOfAny: CliBridgeByteSets jsonSpecials in: bytes from: position.
	special = 0 ifTrue: [self malformed].
	buffer addAll: bytes from: position to: special - 1.
	position := special.
	self accept: $"] whileFalse: [
		self expectAll: '\'.
		buffer addCodePoint: self escape].
	^self platform textFrom: buffer contents!

escape
	| index |
	(self accept: $u) ifTrue: [^self unicodeEscape].
	index := #(34 92 47 98 102 110 114 116) indexOf: self next.
	index = 0 ifTrue: [self malformed].
	^#(34 92 47 8 12 10 13 9) at: index!

unicodeEscape
	| high low |
	high := self fourHexDigits.
	(high between: 16rD800 and: 16rDFFF) ifFalse: [^high].
	self expectAll: '\u'.
	low := self fourHexDigits.
	(high < 16rDC00 and: [low between: 16rDC00 and: 16rDFFF]) ifFalse: [self malformed].
	^(high - 16rD800) * 1024 + (low - 16rDC00) + 16r10000!

fourHexDigits
	| sum |
	sum := 0.
	4 timesRepeat: [sum := sum * 16 + (self hexDigit: self next)].
	^sum!

hexDigit: byte
	(byte between: 48 and: 57) ifTrue: [^byte - 48].
	(byte between: 65 and: 70) ifTrue: [^byte - 55].
	(byte between: 97 and: 102) ifTrue: [^byte - 87].
	^self malformed! !

!CliBridgeJsonReader methodsFor: 'private'!

peek
	^position > bytes size ifTrue: [0] ifFalse: [bytes at: position]!

next
	| byte |
	byte := self peek.
	position := position + 1.
	^byte!

accept: aCharacter
	self peek = aCharacter asInteger ifFalse: [^false].
	position := position + 1.
	^true!

expectAll: aString
	1 to: aString size do: [:index | (self accept: (aString at: index)) ifFalse: [self malformed]]!

skipBlanks
	[self peek <= 32 and: [#(32 9 10 13) includes: self peek]] whileTrue: [position := position + 1]!

malformed
	^self badRequest: 'Malformed JSON at byte ', position printString! !
