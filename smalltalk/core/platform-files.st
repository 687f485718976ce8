!CliBridgePlatform methodsFor: 'files'!

homeFolder
	"Nil where there is none."
	| home |
	#('HOME' 'USERPROFILE') do: [:each |
		home := (self environmentAt: each) ifNil: [''].
		home isEmpty ifFalse: [^home]].
	^nil!

stateHome
	"Where the state folders are kept, or nil."
	^self homeFolder!

pathOf: aName in: aFolder
	^aFolder, '/', aName!

makeFolder: aPath
	"Unless it is there. Its parent is."
	^self subclassResponsibility!

makePrivate: aFolder
	"Keeps other users out of it, or fails."
	^self subclassResponsibility!

sizeOfFile: aPath
	"Nil when there is no such file."
	^self subclassResponsibility!

read: count from: aPath after: anOffset
	"The file has that many bytes there."
	^self subclassResponsibility!

append: bytes toFile: aPath
	"Makes the file if need be. Where a dialect can set a file's mode, only the owner can read it, from before it holds
	the bytes."
	^self subclassResponsibility!

renameFile: aPath to: newPath
	"In one step, also over a file that is there."
	^self subclassResponsibility!

removeFile: aPath
	"Or a folder that is empty."
	^self subclassResponsibility! !
