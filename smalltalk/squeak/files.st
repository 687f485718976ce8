!CliBridgeSqueakPlatform methodsFor: 'files'!

stateHome
	"The image's own folder. One that was started with a script may use no other."
	^FileDirectory default pathName!

makeFolder: aPath
	"The primitive fails if the folder is there. If it is not, the next step says so."
	[FileDirectory default primCreateDirectory: aPath asVmPathName] on: Error do: [:error | error return: nil]!

makePrivate: aFolder
	"Squeak can read a mode, but not set one. So this folder, or one above it, must be private already."
	| path mode |
	path := aFolder.
	[path isEmpty] whileFalse: [
		mode := self modeOf: path asVmPathName.
		(mode isCollection and: [(mode third bitOr: mode fourth) even]) ifTrue: [^self].
		path := path copyFrom: 1 to: (path lastIndexOf: $/) - 1].
	self error: 'Squeak cannot keep other users out of ', aFolder, '. Run chmod 700 on it'!

modeOf: aPath
	"Four octal digits."
	<primitive: 'primitiveFileProtectionMask' module: 'UnixOSProcessPlugin'>
	^nil!

sizeOfFile: aPath
	| file |
	file := (StandardFileStream new open: aPath forWrite: false) ifNil: [^nil].
	^[file size] ensure: [file close]!

read: count from: aPath after: anOffset
	| file |
	file := (StandardFileStream new open: aPath forWrite: false) ifNil: [^self error: 'Cannot read ', aPath].
	^[file binary; position: anOffset; next: count] ensure: [file close]!

append: bytes toFile: aPath
	| file |
	file := (StandardFileStream new open: aPath forWrite: true) ifNil: [^self error: 'Cannot write ', aPath].
	[file binary; setToEnd; nextPutAll: bytes; flush] ensure: [file close]!

renameFile: aPath to: newPath
	(FileDirectory default primRename: aPath asVmPathName to: newPath asVmPathName) ifNil: [self error: 'Cannot replace ', newPath]!

removeFile: aPath
	(FileDirectory default primDeleteFileNamed: aPath asVmPathName)
		ifNil: [FileDirectory default primDeleteDirectory: aPath asVmPathName]! !
