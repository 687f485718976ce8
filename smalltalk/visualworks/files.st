!CliBridgeVisualWorksPlatform methodsFor: 'files'!

pathOf: aName in: aFolder
	^(aFolder asFilename construct: aName) asString!

makeFolder: aPath
	aPath asFilename exists ifFalse: [aPath asFilename makeDirectory. self makePrivate: aPath]!

makePrivate: aFolder
	"On Windows, a user's profile folder keeps others out."
	self isUnix ifTrue: [aFolder asFilename setProtection: 8r700]!

sizeOfFile: aPath
	^aPath asFilename exists ifTrue: [aPath asFilename fileSize] ifFalse: [nil]!

read: count from: aPath after: anOffset
	| stream |
	stream := aPath asFilename readStream.
	^[stream binary; position: anOffset; next: count] ensure: [stream close]!

append: bytes toFile: aPath
	| stream |
	stream := aPath asFilename appendStream.
	[self isUnix ifTrue: [aPath asFilename setProtection: 8r600].
	stream binary; nextPutAll: bytes] ensure: [stream close]!

renameFile: aPath to: newPath
	"Windows renames over no file."
	(self isUnix not and: [newPath asFilename exists]) ifTrue: [self removeFile: newPath].
	aPath asFilename renameTo: newPath!

removeFile: aPath
	aPath asFilename delete! !
