CliBridgeObject subclass: #CliBridgeLineReader
	instanceVariableNames: 'socket bytes first last'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLineReader comment: 'Reads requests from a socket in two steps, the key and then the rest, so that a client
with no valid key gets no more than the first kilobyte of buffer. The unread bytes are those from first to last.'!

!CliBridgeLineReader class methodsFor: 'instance creation'!

on: aSocket
	^self new setSocket: aSocket! !

!CliBridgeLineReader methodsFor: 'initialization'!

setSocket: aSocket
	socket := aSocket.
	bytes := ByteArray new: 1024.
	first := 1.
	last := 0! !

!CliBridgeLineReader methodsFor: 'reading'!

awaitRequest
	"Skips empty lines, though not for ever. Answers whether something follows them."
	1024 timesRepeat: [
		(self has: 1) ifFalse: [^false].
		(self isLineEnd: (bytes at: first)) ifFalse: [^true].
		first := first + 1].
	^false!

readLine
	"Nil when the line is over the limit."
	| size limit line |
	limit := self limit: #requestBytes.
	size := 0.
	[size := self lineSizeFrom: size.
	size <= limit and: [first + size > last and: [self has: size + 1]]] whileTrue.
	size > limit ifTrue: [^nil].
	line := bytes copyFrom: first to: first + size - 1.
	first := first + size.
	bytes size > 65536 ifTrue: [self moveInto: (last - first + 1024)].
	^line!

lineSoFar
	^bytes copyFrom: first to: first + (self lineSizeFrom: 0) - 1!

discard: blocks
	"Answers whether more may come. What is read may hold keys, so none of it is kept."
	bytes := nil.
	blocks timesRepeat: [(socket readInto: (ByteArray new: 2048) from: 1 to: 2048) = 0 ifTrue: [^false]].
	^true! !

!CliBridgeLineReader methodsFor: 'testing'!

hasWholeLine
	^self hasUnread and: [self isLineEnd: (bytes at: last)]!

hasUnread
	first to: last do: [:index | (self isLineEnd: (bytes at: index)) ifFalse: [^true]].
	^false! !

!CliBridgeLineReader methodsFor: 'private'!

isLineEnd: aByte
	^aByte = 10 or: [aByte = 13]!

endsKey: aByte
	^aByte = 32 or: [self isLineEnd: aByte]!

startsWith: aString
	1 to: aString size do: [:index |
		((self has: index) and: [(bytes at: first + index - 1) = (aString at: index) asInteger]) ifFalse: [^false]].
	^true!

lineSizeFrom: known
	"The buffer always has a free byte after the input. A line end is put there to stop the search."
	bytes at: last + 1 put: 10.
	^(self platform indexOfAny: CliBridgeByteSets lineEnds in: bytes from: first + known) - first!

has: count
	"Waits for that many unread bytes. Answers false at the end of the stream."
	| received |
	[last - first + 1 < count] whileTrue: [
		last + 1 >= bytes size ifTrue: [self moveInto: ((last - first + 1) * 2 max: 1024)].
		received := socket readInto: bytes from: last + 1 to: (bytes size - 1 min: last + 65536).
		received = 0 ifTrue: [^false].
		last := last + received].
	^true!

moveInto: capacity
	| fresh size |
	size := last - first + 1.
	fresh := ByteArray new: capacity + 1.
	size > 0 ifTrue: [fresh replaceFrom: 1 to: size with: bytes startingAt: first].
	bytes := fresh.
	first := 1.
	last := size! !
