CliBridgeObject subclass: #CliBridgeBuffer
	instanceVariableNames: 'bytes size limit'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeBuffer comment: 'Bytes that are added at the end, in linear time. Passing the limit, if there is one, refuses
the request.'!

!CliBridgeBuffer methodsFor: 'initialization'!

initialize
	bytes := ByteArray new: 256.
	size := 0!

atMost: anInteger
	limit := anInteger! !

!CliBridgeBuffer methodsFor: 'adding'!

add: aByte
	size = bytes size ifTrue: [self makeRoomFor: 1].
	bytes at: (size := size + 1) put: aByte!

addAll: aByteArray
	self addAll: aByteArray from: 1 to: aByteArray size!

addAll: aByteArray from: first to: last
	| end |
	last < first ifTrue: [^self].
	end := size + last - first + 1.
	end > bytes size ifTrue: [self makeRoomFor: end - size].
	bytes replaceFrom: size + 1 to: end with: aByteArray startingAt: first.
	size := end!

addCodePoint: code
	| following |
	code < 128 ifTrue: [^self add: code].
	(code > 16r10FFFF or: [code between: 16rD800 and: 16rDFFF]) ifTrue: [^self addCodePoint: 16rFFFD].
	following := code < 16r800 ifTrue: [1] ifFalse: [code < 16r10000 ifTrue: [2] ifFalse: [3]].
	self add: (#(192 224 240) at: following) + (code bitShift: -6 * following).
	following - 1 to: 0 by: -1 do: [:each | self add: 128 + ((code bitShift: -6 * each) bitAnd: 63)]! !

!CliBridgeBuffer methodsFor: 'accessing'!

size
	^size!

contents
	^self contentsAfter: 0!

contentsAfter: count
	^bytes copyFrom: count + 1 to: size! !

!CliBridgeBuffer methodsFor: 'private'!

makeRoomFor: count
	| capacity larger |
	capacity := bytes size * 2 max: size + count.
	limit isNil ifFalse: [
		size + count > limit ifTrue: [
			self refuse: 'TOO_LARGE' because: 'The reply is larger than ', limit printString, ' bytes; ask for less'].
		capacity := capacity min: limit].
	larger := ByteArray new: capacity.
	larger replaceFrom: 1 to: size with: bytes startingAt: 1.
	bytes := larger! !

CliBridgeObject subclass: #CliBridgeByteSets
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeByteSets class instanceVariableNames: 'lineEnds nonAscii jsonSpecials'!

CliBridgeByteSets comment: 'Tables of 256 flags, for finding the next byte of some kind.'!

!CliBridgeByteSets class methodsFor: 'accessing'!

lineEnds
	^lineEnds ifNil: [lineEnds := self where: [:byte | byte = 10 or: [byte = 13]]]!

nonAscii
	^nonAscii ifNil: [nonAscii := self where: [:byte | byte > 127]]!

jsonSpecials
	^jsonSpecials ifNil: [jsonSpecials := self where: [:byte | byte < 32 or: [byte = 34 or: [byte = 92]]]]! !

!CliBridgeByteSets class methodsFor: 'private'!

where: aBlock
	| flags |
	flags := ByteArray new: 256.
	0 to: 255 do: [:each | (aBlock value: each) ifTrue: [flags at: each + 1 put: 1]].
	^flags! !
