CliBridgeObject subclass: #CliBridgeStateFolder
	instanceVariableNames: 'port'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeStateFolder comment: 'Where the bridge on one port keeps what must outlast the image: ~/.clibridge/PORT, which
only the image''s user can enter. The first write makes it. No file stays open, and no other process runs during an
operation, so neither a snapshot nor a deadline tears one. A write that fails raises an error.'!

!CliBridgeStateFolder class methodsFor: 'instance creation'!

forPort: aPort
	^self new setPort: aPort! !

!CliBridgeStateFolder methodsFor: 'initialization'!

setPort: aPort
	port := aPort! !

!CliBridgeStateFolder methodsFor: 'accessing'!

path
	"Nil in an image with no home folder, and before the bridge has a port."
	(port isNil or: [port = 0]) ifTrue: [^nil].
	^self platform pathOf: self name in: (self parentPath ifNil: [^nil])!

parentPath
	^self platform pathOf: '.clibridge' in: (self platform stateHome ifNil: [^nil])!

name
	^port printString!

pathOf: aName
	^self platform pathOf: aName in: (self path ifNil: [^nil])! !

!CliBridgeStateFolder methodsFor: 'reading'!

sizeOf: aName
	"In bytes. Nil when there is no such file."
	^self platform sizeOfFile: ((self pathOf: aName) ifNil: [^nil])!

read: aName
	"Nil when there is no such file."
	^self read: aName from: 0 count: nil!

read: aName from: anOffset count: aCount
	"The bytes after the first anOffset, and fewer than aCount where the file ends. Nil when there is no such file."
	| size |
	^self platform atomically: [
		size := self sizeOf: aName.
		size isNil ifFalse: [
			size := size - anOffset min: (aCount ifNil: [size]).
			size > 0
				ifTrue: [self platform read: size from: (self pathOf: aName) after: anOffset]
				ifFalse: [ByteArray new: 0]]]! !

!CliBridgeStateFolder methodsFor: 'writing'!

prepare
	"Fails, and says why, unless the folder is there afterwards and is private."
	self path isNil ifTrue: [^self error: 'This image has no home folder'].
	self platform makeFolder: self parentPath; makeFolder: self path; makePrivate: self path!

append: bytes to: aName
	self platform atomically: [self prepare. self platform append: bytes toFile: (self pathOf: aName)]!

replace: aName with: bytes
	"A reader, or a restart, finds the whole of the old file or the whole of the new one."
	| draft |
	draft := aName, '.new'.
	self platform atomically: [
		self remove: draft; append: bytes to: draft.
		(self sizeOf: draft) = bytes size ifFalse: [self error: 'Cannot write all of ', (self pathOf: draft)].
		self rename: draft to: aName]!

rename: aName to: newName
	"Takes the place of a file that has the new name."
	self platform renameFile: (self pathOf: aName) to: (self pathOf: newName)!

remove: aName
	(self sizeOf: aName) isNil ifFalse: [self platform removeFile: (self pathOf: aName)]!

refuseToWrite: aName after: anError
	self refuse: 'REFUSED' because: 'Cannot write ', ((self pathOf: aName) ifNil: [aName]), ': ', (self platform messageOf: anError) asString! !
