CliBridgePlatform subclass: #CliBridgeVisualWorksPlatform
	instanceVariableNames: 'trial replaced madePackages nameSpaces'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeVisualWorksPlatform comment: 'VisualWorks 8 and 9. This adapter is written from public evidence and has never
been run, so it leaves all that it can to the core, and guards whatever that evidence leaves in doubt.'!

!CliBridgeVisualWorksPlatform methodsFor: 'initialization'!

initialize
	replaced := madePackages := #()! !

!CliBridgeVisualWorksPlatform methodsFor: 'identity'!

dialect
	^'visualworks'!

version
	^Root.Smalltalk version! !

!CliBridgeVisualWorksPlatform methodsFor: 'system'!

socketClass
	^CliBridgeVisualWorksSocket!

watchSnapshots
	ObjectMemory removeDependent: self; addDependent: self!

update: anEvent with: aParameter from: aSender
	"Both ObjectMemory and the Transcript send this."
	self server shield: [
		anEvent == #aboutToSnapshot ifTrue: [self server aboutToSave].
		anEvent == #finishedSnapshot ifTrue: [self server saved].
		anEvent == #returnFromSnapshot ifTrue: [self server restarted].
		anEvent == #appendEntry ifTrue: [self server noteTranscript: Transcript nextEntry asString]].
	self server shield: [
		anEvent == #aboutToSnapshot ifTrue: [self pauseWatchingErrors].
		(anEvent == #finishedSnapshot or: [anEvent == #returnFromSnapshot]) ifTrue: [self resumeWatchingErrors]]!

commandLine
	^OS.CEnvironment commandLine!

environmentAt: aName
	^OS.CEnvironment getenv: aName!

unixSeconds
	"The clock counts from 1901."
	^Time secondClock - 2177452800!

bytesInUse
	^ObjectMemory current dynamicallyAllocatedFootprint!

randomBytes: count
	| stream |
	self isUnix ifFalse: [^self error: 'No secure random source'].
	stream := '/dev/urandom' asFilename readStream.
	^[stream binary; next: count] ensure: [stream close]!

isUnix
	^OS.OSHandle currentOS == #unix!

saveImage
	"A headless image would otherwise be saved as one that needs a display."
	| file headless |
	file := ObjectMemory imageFilename.
	file canBeWritten ifFalse: [self refuse: 'REFUSED' because: 'The image may not write ', file asString].
	headless := self globalNamed: 'Core.HeadlessImage'.
	(headless notNil and: [headless isHeadless]) ifTrue: [headless current shouldSaveHeadless: true].
	[ObjectMemory snapshot] ensure: [self resumeWatchingErrors].
	^file asString!

hasTranscriptTap
	^Transcript respondsTo: #nextEntry!

tapTranscript
	Transcript removeDependent: self; addDependent: self!

flushTranscript
	"What nextPutAll: and cr write is held back until this."
	self optionally: [Transcript endEntry]! !

!CliBridgeVisualWorksPlatform methodsFor: 'text'!

newText: size upTo: highestCodePoint
	highestCodePoint < 128 ifTrue: [^String new: size].
	^highestCodePoint < 65536 ifTrue: [TwoByteString new: size] ifFalse: [FourByteString new: size]!

newStreamText
	^FourByteString new: 64! !

!CliBridgeVisualWorksPlatform methodsFor: 'private'!

globalNamed: aString
	"Nil for what this image has not loaded."
	^aString asQualifiedReference valueOrDo: [nil]!

optionally: aBlock
	^aBlock on: Error do: [:error | CliBridgeFaultLog noteHandled: error. error return: nil]! !
