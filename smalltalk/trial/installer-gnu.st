!CliBridgeTrialInstaller methodsFor: 'dialect'!

globals
	^Smalltalk!

noteSystem
	"Finds where the Transcript writes when no bridge listens to it."
	| target |
	(Transcript respondsTo: #message:) ifFalse: [^self].
	transcriptTarget := Transcript message.
	target := transcriptTarget key.
	target == (self currentOf: #CliBridgePlatform)
		ifTrue: [transcriptTarget := target instVarAt: (target class allInstVarNames indexOf: #transcriptTarget)]!

transcriptTarget
	^transcriptTarget!

detach: aPlatform
	| remaining |
	ObjectMemory removeDependent: aPlatform.
	transcriptTarget isNil ifTrue: [^self].
	Transcript message: transcriptTarget.
	remaining := self currentOf: #CliBridgePlatform.
	(remaining isNil or: [remaining == aPlatform]) ifFalse: [remaining tapTranscript]!

removeClass: aClass
	aClass superclass removeSubclass: aClass.
	aClass class superclass removeSubclass: aClass class.
	Smalltalk removeKey: aClass name! !
