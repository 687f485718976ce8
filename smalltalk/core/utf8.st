CliBridgeObject subclass: #CliBridgeUtf8
	instanceVariableNames: 'bytes position'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeUtf8 comment: 'Reads code points from bytes. Overlong forms, surrogates and broken sequences are not UTF-8.'!

!CliBridgeUtf8 class methodsFor: 'instance creation'!

on: aByteArray
	^self new setBytes: aByteArray! !

!CliBridgeUtf8 methodsFor: 'initialization'!

setBytes: aByteArray
	bytes := aByteArray.
	position := 1! !

!CliBridgeUtf8 methodsFor: 'converting'!

isValid
	position := 1.
	[self skipAscii] whileTrue: [self next isNil ifTrue: [^false]].
	^true!

repaired
	"The bytes, with U+FFFD in place of each that is not UTF-8."
	| buffer |
	self isValid ifTrue: [^bytes].
	buffer := CliBridgeBuffer new.
	self codePointsDo: [:each | buffer addCodePoint: each].
	^buffer contents!

decoded
	| size highest text platform |
	size := highest := 0.
	self codePointsDo: [:each | size := size + 1. highest := highest max: each].
	platform := self platform.
	text := platform newText: size upTo: highest.
	size := 0.
	self codePointsDo: [:each | text at: (size := size + 1) put: (platform characterFor: each)].
	^text!

codePointsDo: aBlock
	position := 1.
	[position <= bytes size] whileTrue: [aBlock value: (self next ifNil: [16rFFFD])]! !

!CliBridgeUtf8 methodsFor: 'private'!

skipAscii
	position := self platform indexOfAny: CliBridgeByteSets nonAscii in: bytes from: position.
	^position > 0!

next
	"A code point, or nil for one bad byte."
	| lead |
	lead := bytes at: position.
	position := position + 1.
	lead < 128 ifTrue: [^lead].
	lead < 192 ifTrue: [^nil].
	lead < 224 ifTrue: [^self next: 1 after: lead - 192 atLeast: 16r80].
	lead < 240 ifTrue: [^self next: 2 after: lead - 224 atLeast: 16r800].
	^self next: 3 after: lead - 240 atLeast: 16r10000!

next: count after: leadBits atLeast: lowest
	| code byte |
	position + count - 1 > bytes size ifTrue: [^nil].
	code := leadBits.
	position to: position + count - 1 do: [:index |
		byte := bytes at: index.
		(byte bitAnd: 192) = 128 ifFalse: [^nil].
		code := code * 64 + byte - 128].
	((code between: lowest and: 16r10FFFF) and: [(code between: 16rD800 and: 16rDFFF) not]) ifFalse: [^nil].
	position := position + count.
	^code! !
