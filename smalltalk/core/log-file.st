CliBridgeObject subclass: #CliBridgeLogFile
	instanceVariableNames: 'name unwritten unwrittenSize writtenSize droppedSize endsTorn problem'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLogFile comment: 'A series of lines in the state folder: an older file, the present one, and in memory what could
not be written yet. Positions count through all three. Every message is sent atomically.'!

!CliBridgeLogFile class methodsFor: 'instance creation'!

named: aString
	^self new setName: aString! !

!CliBridgeLogFile methodsFor: 'initialization'!

setName: aString
	name := aString.
	unwritten := OrderedCollection new.
	unwrittenSize := writtenSize := droppedSize := 0.
	endsTorn := false!

open
	"Answers the last number in the series. Lines that were saved with the image count only if the file has not gone on."
	| size |
	size := self sizeOf: self present.
	size = writtenSize ifFalse: [unwritten := OrderedCollection new. unwrittenSize := 0].
	writtenSize := size.
	droppedSize := 0.
	endsTorn := size > 0 and: [(self read: self present from: size - 1 count: 1) first ~= 10].
	^self lastNumberWithin: 4096! !

!CliBridgeLogFile methodsFor: 'accessing'!

problem
	"Why lines are waiting in memory, or nil."
	^problem!

start
	^droppedSize!

end
	^droppedSize + (self sizeOf: self older) + (self sizeOf: self present) + unwrittenSize!

hasOlderFile
	^(self sizeOf: self older) > 0!

isFull
	^writtenSize > ((self limit: #historyBytes) // 4)!

from: start to: end
	| buffer position size |
	buffer := CliBridgeBuffer new.
	position := droppedSize.
	(Array with: self older with: self present), unwritten asArray do: [:part |
		size := part isString ifTrue: [self sizeOf: part] ifFalse: [part size].
		(size > 0 and: [position < end and: [position + size > start]]) ifTrue: [
			buffer addAll: (self read: part from: (start - position max: 0) count: (end min: position + size) - (start max: position))].
		position := position + size].
	^buffer contents! !

!CliBridgeLogFile methodsFor: 'writing'!

append: bytes
	"Never fails. What cannot be written is tried again with the next lines."
	unwritten add: bytes.
	unwrittenSize := unwrittenSize + bytes size.
	self attempt: [[unwritten isEmpty] whileFalse: [self writeFirst]. problem := nil].
	[unwritten size > 1 and: [unwrittenSize > ((self limit: #historyBytes) // 16)]]
		whileTrue: [unwrittenSize := unwrittenSize - unwritten removeFirst size]!

dropOlderFile
	| size |
	size := self sizeOf: self older.
	self attempt: [
		self server folder rename: self present to: self older.
		droppedSize := droppedSize + size.
		writtenSize := 0]! !

!CliBridgeLogFile methodsFor: 'private'!

present
	^name, '.jsonl'!

older
	^name, '.old.jsonl'!

sizeOf: aFileName
	self server shield: [^(self server folder sizeOf: aFileName) ifNil: [0]].
	^0!

read: aPart from: anOffset count: aCount
	"A file that cannot be read counts as one damaged line."
	aPart isString ifFalse: [^aPart copyFrom: anOffset + 1 to: anOffset + aCount].
	self attempt: [^self server folder read: aPart from: anOffset count: aCount].
	^(ByteArray new: 1) at: 1 put: 10; yourself!

attempt: aBlock
	self platform guard: aBlock onFailure: [:exception | ^problem := (self platform messageOf: exception) asString]!

writeFirst
	| bytes |
	bytes := endsTorn ifTrue: [(ByteArray with: 10), unwritten first] ifFalse: [unwritten first].
	endsTorn := true.
	self server folder append: bytes to: self present.
	endsTorn := false.
	writtenSize := self sizeOf: self present.
	unwrittenSize := unwrittenSize - unwritten removeFirst size!

lastNumberWithin: count
	| start bytes number |
	start := self end - count max: 0.
	bytes := self from: start to: self end.
	bytes size - 1 to: (start = 0 ifTrue: [0] ifFalse: [1]) by: -1 do: [:index |
		((index = 0 or: [(bytes at: index) = 10]) and: [(number := self lastNumberIn: bytes after: index) notNil]) ifTrue: [^number]].
	^start = 0 ifTrue: [0] ifFalse: [self lastNumberWithin: count * 16]!

lastNumberIn: bytes after: anIndex
	"From the beginning that every line has, in every version. Nil for a line that is torn there."
	| members |
	members := CliBridgeText split: (self platform textFromAscii: (bytes copyFrom: anIndex + 1 to: (anIndex + 32 min: bytes size))) at: $,.
	(members size > 2 and: [CliBridgeText does: (members at: 2) startWith: '"last":']) ifFalse: [^nil].
	members := CliBridgeText split: (members at: 2) at: $:.
	^(CliBridgeText isDigits: members last) ifTrue: [CliBridgeText integerFrom: members last] ifFalse: [nil]! !
