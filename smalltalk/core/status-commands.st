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
		#('CANCEL' #cancel #control))! !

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
		at: 'readOnly' put: request isReadOnly;
		at: 'idleSeconds' put: (self limit: #idleSeconds);
		at: 'capabilities' put: CliBridgeCapabilities new names;
		at: 'build' put: self server build;
		at: 'commands' put: self server commands namedAccess;
		at: 'plainCommands' put: self server commands plainAccess;
		yourself!

quit
	request connection stayOpen: false.
	^'bye'!

cancel
	^self server cancel: arguments id!

errors
	^self page: self server errors entries collect: [:each | each]!

processes
	"A process with no priority is still being forked."
	| live |
	live := Process allInstances reject: [:each | each priority isNil or: [(self stateOf: each) = 'terminated']].
	^self
		page: (live asSortedCollection: [:a :b | self does: a precede: b]) asArray
		collect: [:each | self describeProcess: each]! !

!CliBridgeStatusCommands methodsFor: 'private'!

version
	self server shield: [^self platform version asString].
	^''!

does: aProcess precede: another
	aProcess priority = another priority ifFalse: [^aProcess priority > another priority].
	^self platform does: (self nameOf: aProcess) precede: (self nameOf: another)!

nameOf: aProcess
	^CliBridgeText cut: (aProcess name ifNil: ['']) asString to: 200!

stateOf: aProcess
	^aProcess == Processor activeProcess ifTrue: ['active'] ifFalse: [self platform stateOf: aProcess]!

describeProcess: aProcess
	^self object
		at: 'name' put: (self nameOf: aProcess);
		at: 'priority' put: aProcess priority;
		at: 'state' put: (self stateOf: aProcess);
		at: 'frames' put: (self platform atomically: [self framesOf: aProcess]);
		yourself!

framesOf: aProcess
	| frames context |
	frames := OrderedCollection new.
	context := aProcess == Processor activeProcess ifTrue: [thisContext] ifFalse: [aProcess suspendedContext].
	[context isNil or: [frames size >= 30]] whileFalse: [
		frames add: (self object at: 'method' put: (self platform labelOf: context); yourself).
		context := self platform senderOf: context].
	^frames! !

CliBridgeObject subclass: #CliBridgeCapabilities
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCapabilities comment: 'Tries each optional part, so that one that does not work in this image is simply not
offered.'!

!CliBridgeCapabilities methodsFor: 'accessing'!

names
	^#(#tests #processes #references #transcript #stacks #sources #namespaces) select: [:each | self works: each]! !

!CliBridgeCapabilities methodsFor: 'probing'!

works: aSelector
	self server shield: [^self perform: aSelector].
	^false!

tests
	^CliBridgeTestRun isAvailable!

processes
	^(self platform stateOf: Processor activeProcess) notNil and: [self stacks]!

references
	(self platform literalsOf: self sample) do: [:each | self platform variableIn: each].
	^(self platform readersOf: 'allowed' in: CliBridgeDeadline) size > 0!

transcript
	^self platform hasTranscriptTap!

stacks
	^(CliBridgeFrame new setContext: thisContext) notNil!

sources
	^(self platform sourceOf: self sample) notNil!

namespaces
	^self platform hasNameSpaces and: [self platform nameSpaceNames size > 0]! !

!CliBridgeCapabilities methodsFor: 'private'!

sample
	^Object compiledMethodAt: #printOn: ifAbsent: [nil]! !
