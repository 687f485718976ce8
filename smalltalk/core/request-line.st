CliBridgeObject subclass: #CliBridgeRequestLine
	instanceVariableNames: 'bytes position name isCall'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeRequestLine comment: 'A request without its key: the name of the command, and the bytes of its arguments.'!

!CliBridgeRequestLine class methodsFor: 'instance creation'!

on: aByteArray
	^self new setBytes: aByteArray! !

!CliBridgeRequestLine methodsFor: 'initialization'!

setBytes: aByteArray
	bytes := aByteArray.
	position := 1.
	name := self readName.
	isCall := name = 'CALL'.
	isCall ifTrue: [name := self readName ifNil: ['']]! !

!CliBridgeRequestLine methodsFor: 'accessing'!

name
	^name!

rest
	^position > bytes size ifTrue: [ByteArray new: 0] ifFalse: [bytes copyFrom: position to: bytes size]! !

!CliBridgeRequestLine methodsFor: 'testing'!

isCall
	^isCall!

isWellFormed
	^name notNil!

hasArguments
	"A space after the name counts, even with nothing behind it."
	^position <= (bytes size + 1)!

isHttp
	"A web page can make a browser send such a line to a local port, and DELETE and SEARCH are HTTP methods too."
	| start |
	start := bytes size - 9.
	start < 1 ifTrue: [^false].
	1 to: 6 do: [:index | (bytes at: start + index) = (' HTTP/' at: index) asInteger ifFalse: [^false]].
	^(bytes at: start + 8) = 46! !

!CliBridgeRequestLine methodsFor: 'private'!

readName
	"In upper case. Nil unless it is a short word."
	| stream byte |
	stream := WriteStream on: (String new: 16).
	[position <= bytes size and: [(byte := bytes at: position) ~= 32]] whileTrue: [
		(byte between: 97 and: 122) ifTrue: [byte := byte - 32].
		(stream position < 64 and: [self isNameByte: byte]) ifFalse: [^nil].
		stream nextPut: (Character value: byte).
		position := position + 1].
	position := position + 1.
	^stream position = 0 ifTrue: [nil] ifFalse: [stream contents]!

isNameByte: byte
	^(byte between: 65 and: 90) or: [(byte between: 48 and: 57) or: [byte = 95 or: [byte = 45]]]! !
