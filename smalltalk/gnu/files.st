!CliBridgeGnuPlatform methodsFor: 'files'!

makeFolder: aPath
	| folder |
	folder := File name: aPath.
	folder exists ifFalse: [folder createDirectory; mode: 8r700]!

makePrivate: aFolder
	(File name: aFolder) mode: 8r700!

sizeOfFile: aPath
	| file |
	file := File name: aPath.
	^file exists ifTrue: [file size] ifFalse: [nil]!

read: count from: aPath after: anOffset
	"Streams take a device for an empty file, so this reads from the descriptor."
	| bytes |
	bytes := ByteArray new: count.
	^self open: aPath mode: FileStream read do: [:file |
		anOffset > 0 ifTrue: [file position: anOffset].
		bytes copyFrom: 1 to: (file fileOp: 3 with: bytes with: 1 with: count)]!

append: bytes toFile: aPath
	"A stream would wait for the file to be ready, which it cannot do while no other process may run."
	self open: aPath mode: FileStream append do: [:file |
		(File name: aPath) mode: 8r600.
		(bytes isEmpty or: [(file fileOp: 2 with: bytes with: 1 with: bytes size) = bytes size])
			ifFalse: [self error: 'Cannot write all of ', aPath]]!

renameFile: aPath to: newPath
	(File name: aPath) renameTo: newPath!

removeFile: aPath
	(File name: aPath) remove!

open: aPath mode: aMode do: aBlock
	| file |
	^self atomically: [
		file := FileDescriptor open: aPath mode: aMode.
		[aBlock value: file] ensure: [file close]]! !
