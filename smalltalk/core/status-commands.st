CliBridgeCommands subclass: #CliBridgeStatusCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeStatusCommands comment: 'Commands about the connection, the bridge and the image''s processes.'!

!CliBridgeStatusCommands class methodsFor: 'tables'!

plainCommands
	^#(#('PING' #ping #status) #('HELLO' #hello #status) #('QUIT' #quit #status))!

namedCommands
	^#(#('PING' #ping #status) #('PROCESSES' #processes #status) #('ERRORS' #errors #status)
		#('TRANSCRIPT' #transcript #read) #('CANCEL' #cancel #control))! !

!CliBridgeStatusCommands methodsFor: 'commands'!

ping
	^'pong'!

hello
	request connection stayOpen: true.
	^self object
		at: 'protocol' put: 1;
		at: 'dialect' put: self platform dialect;
		at: 'version' put: self version;
		at: 'image' put: self server imageId;
		at: 'run' put: self server log run;
		at: 'lostChanges' put: self server log hasLostChanges;
		at: 'readOnly' put: request isReadOnly;
		at: 'idleSeconds' put: (self limit: #idleSeconds);
		at: 'capabilities' put: CliBridgeCapabilities new names;
		at: 'build' put: self server build;
		at: 'commands' put: self server commands namedAccess;
		at: 'plainCommands' put: self server commands plainAccess;
		at: 'challenge' put: self server keys challenge;
		at: 'proof' put: request connection proof;
		yourself!

quit
	request connection stayOpen: false.
	^'bye'!

cancel
	^self server cancel: arguments id!

errors
	request beside: 'recordsUnhandled' put: self server errors recordsUnhandled.
	^self page: self server errors entries collect: [:each | each]!

processes
	"The states are those of one moment above the application. Finding the lines can wait for it."
	| listed page sources |
	listed := CliBridgeProcesses new listMatching: arguments pattern withBridge: (arguments flag: 'withoutBridge') not.
	page := self page: listed collect: [:each | each].
	request job goBelowApplication.
	sources := CliBridgeFrameSources new.
	^page collect: [:each | each describeWith: sources]!

transcript
	self platform hasTranscriptTap ifFalse: [self refuse: 'UNSUPPORTED' because: 'This image''s Transcript cannot be read'].
	self platform tapTranscript; flushTranscript.
	^self server transcript since: (arguments count: 'since' ifAbsent: nil) atMost: (arguments count: 'limit' ifAbsent: nil)! !

!CliBridgeStatusCommands methodsFor: 'private'!

version
	self server shield: [^self platform version asString].
	^''! !

CliBridgeObject subclass: #CliBridgeCapabilities
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCapabilities class instanceVariableNames: 'turnedOff turnedOffIn'!

CliBridgeCapabilities comment: 'Tries each optional part, so that one that does not work in this image is simply not
offered. Nor is one whose checks failed in an upgrade: that is turned off for as long as this build runs.'!

!CliBridgeCapabilities class methodsFor: 'turning off'!

turnOff: names
	turnedOff := names.
	turnedOffIn := CliBridgeServer current build!

isOff: aSymbol
	^turnedOff notNil and: [turnedOffIn = CliBridgeServer current build and: [turnedOff includes: aSymbol]]!

require: aSymbol
	(self isOff: aSymbol) ifTrue: [
		self new refuse: 'UNSUPPORTED' because: 'The capability ', aSymbol, ' is turned off, because it failed its check in the last upgrade']!

requireForCommand: aName
	"The other capabilities are parts of commands, which ask for them."
	#(#(#processes 'PROCESSES' 'DEBUG') #(#references 'REFERENCES' 'USES') #(#transcript 'TRANSCRIPT') #(#stacks 'PROFILE' 'PROFILEEVAL')
		#(#sources 'DIGEST' 'METHODDIGEST') #(#namespaces 'NAMESPACES') #(#objects 'OBJECTS'))
		do: [:each | ((self isOff: each first) and: [each includes: aName]) ifTrue: [self require: each first]]! !

!CliBridgeCapabilities methodsFor: 'accessing'!

names
	^#(#tests #processes #references #transcript #stacks #sources #namespaces #lines #frameEvaluation #stepping #unhandledErrors
		#classChanges #stateFolder #initializers #objects #repair)
		select: [:each | (self class isOff: each) not and: [self works: each]]! !

!CliBridgeCapabilities methodsFor: 'probing'!

works: aSelector
	self server shield: [^self perform: aSelector].
	^false!

tests
	^CliBridgeTestSelection isAvailable!

processes
	^(self platform stateOf: Processor activeProcess) notNil and: [self stacks]!

references
	(self platform literalsOf: self sample) do: [:each | self platform variableIn: each].
	^(self platform readersOf: 'allowed' in: CliBridgeDeadline) size > 0!

transcript
	^self platform hasTranscriptTap!

stacks
	^(CliBridgeStackFrame new setContext: thisContext) notNil!

lines
	^(self platform positionOf: thisContext) notNil!

frameEvaluation
	^self platform canEvaluateInFrames!

stepping
	^self platform canStep!

unhandledErrors
	^self platform canWatchUnhandledErrors!

sources
	^(self platform sourceOf: self sample) notNil!

namespaces
	^self platform hasNameSpaces and: [self platform nameSpaceNames size > 0]!

classChanges
	^self platform canChangeClasses!

objects
	^(self platform classOfObject: self) == self class and: [(self platform slot: 2 of: 3 -> 4) = 4]!

repair
	^self objects and: [self platform canEvaluateInFrames]!

stateFolder
	^self server folder path notNil!

initializers
	^self platform canEvaluateInFrames! !

!CliBridgeCapabilities methodsFor: 'private'!

sample
	^Object compiledMethodAt: #printOn: ifAbsent: [nil]! !
