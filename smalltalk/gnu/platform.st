CliBridgePlatform subclass: #CliBridgeGnuPlatform
	instanceVariableNames: 'transcriptTarget checker highObject nameSlot'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeGnuPlatform comment: 'GNU Smalltalk 3.2. Its strings hold UTF-8 as bytes, and its compiler wants the body of a
method in brackets.'!

!CliBridgeGnuPlatform methodsFor: 'initialization'!

initialize
	checker := CliBridgeGnuSourceChecker new! !

!CliBridgeGnuPlatform methodsFor: 'identity'!

dialect
	^'gnu'!

version
	^(CliBridgeText words: Smalltalk version) last! !

!CliBridgeGnuPlatform methodsFor: 'system'!

socketClass
	^CliBridgeGnuSocket!

watchSnapshots
	ObjectMemory removeDependent: self; addDependent: self!

update: anEvent
	anEvent == #aboutToSnapshot ifTrue: [self server aboutToSave. self leaveFreeObjects].
	anEvent == #finishedSnapshot ifTrue: [self server saved].
	anEvent == #returnFromSnapshot ifTrue: [self server restarted]!

leaveFreeObjects
	"The virtual machine aborts as it loads a snapshot that has fewer than 2,048 free places below its last object."
	highObject := ((1 to: 8192) collect: [:each | Object new])
		inject: self into: [:highest :each | each asOop > highest asOop ifTrue: [each] ifFalse: [highest]]!

commandLine
	^Smalltalk arguments!

environmentAt: aName
	^Smalltalk getenv: aName!

unixSeconds
	"The clock counts from 1901."
	^Time utcSecondClock - 2177452800!

bytesInUse
	| memory |
	memory := ObjectMemory current.
	^memory oldSpaceUsedBytes + memory fixedSpaceUsedBytes!

randomBytes: count
	^self read: count from: '/dev/urandom' after: 0!

log: aString
	super log: aString.
	stdout flush!

hasTranscriptTap
	^Transcript respondsTo: #message:!

tapTranscript
	self atomically: [
		Transcript message key == self ifFalse: [
			transcriptTarget := Transcript message.
			Transcript message: self -> #showOnTranscript:]]!

showOnTranscript: aString
	self server noteTranscript: aString.
	transcriptTarget key perform: transcriptTarget value with: aString! !

!CliBridgeGnuPlatform methodsFor: 'text'!

lineEnd
	^Character value: 10!

textFromAscii: bytes
	^(String new: bytes size) replaceFrom: 1 to: bytes size withByteArray: bytes startingAt: 1!

decode: aUtf8Reader
	^self textFromAscii: aUtf8Reader repaired!

bytesFrom: aString
	(aString isKindOf: UnicodeString) ifTrue: [^super bytesFrom: aString].
	^(CliBridgeUtf8 on: aString asString asByteArray) repaired!

lengthOf: aString
	^(self bytesFrom: aString) count: [:each | (each bitAnd: 192) ~= 128]!

first: count of: aString
	"Never part of a character."
	| size |
	size := count.
	[size > (count - 3 max: 0) and: [((aString at: size + 1) value bitAnd: 192) = 128]] whileTrue: [size := size - 1].
	^aString copyFrom: 1 to: size!

hashOf: aString
	^aString asString hash!

symbolFor: aString
	Symbol hasInterned: aString ifTrue: [:symbol | ^symbol].
	^nil! !

!CliBridgeGnuPlatform methodsFor: 'exceptions'!

guard: aBlock onFailure: handler
	^self guard: aBlock against: self failures do: handler!

guardResumable: aBlock onFailure: handler
	"A halt must not get as far as being unhandled: that switches on again the handlers that are running."
	^self guard: aBlock against: self failures, Halt do: handler!

guard: aBlock against: exceptions do: handler
	"Passing a notification on would end the block, so those are not caught at all. A handler is not active while
	its exception unwinds the stack, so a second one stands by for unwind blocks that fail."
	^[aBlock on: exceptions do: [:exception | handler value: (self causeOf: exception)]]
		on: exceptions do: [:exception | handler value: (self causeOf: exception)]!

failures
	"A halt comes as an unhandled exception, unless the code handles that itself."
	^Error, Warning, SystemExceptions.UnhandledException!

causeOf: anException
	^anException class == SystemExceptions.UnhandledException ifTrue: [anException originalException] ifFalse: [anException]! !

!CliBridgeGnuPlatform methodsFor: 'processes'!

atomically: aBlock
	"Not valueWithoutPreemption: a process that is stopped as that begins keeps every signal from the image afterwards."
	Processor disableInterrupts.
	^aBlock ensure: [Processor enableInterrupts]!

runAt: aPriority
	"When priority: raises it, the process yields, and here a less urgent process then gets a turn."
	| process |
	process := Processor activeProcess.
	aPriority <= process priority ifTrue: [^process priority: aPriority].
	aPriority >= Processor timingPriority ifTrue: [self raiseFinalizer].
	self atomically: [process instVarAt: (Process allInstVarNames indexOf: #priority) put: aPriority; resume]!

raiseFinalizer
	"This process only hands what a garbage collection has found to another. That is lost unless it runs before the next one."
	(Processor instVarNamed: #gcSemaphore) do: [:each | each priority = Processor highestPriority ifFalse: [each priority: Processor highestPriority]]!

reschedule
	"A yield gives a turn even to a less urgent process, which a job that is ahead of the application must not."
	Processor activePriority < self urgentPriority ifTrue: [^Processor yield].
	(self newProcess: [nil] at: (self serverPriority max: Processor activePriority) named: 'CliBridge turn') resume!

newProcess: aBlock at: aPriority named: aString
	"The image keeps processes, sockets and files that await finalization in one set with no lock, which a busy
	server would corrupt, so ours stay out of it. And its own way of ending a process crashes the virtual machine if
	the process is preempted between losing its context and suspending."
	| process body |
	process := Process basicNew.
	body := [[aBlock on: SystemExceptions.ProcessBeingTerminated do: [:request | request return]]
		ensure: [Processor disableInterrupts. process suspendedContext: nil; suspend]].
	process instVarAt: (Process allInstVarNames indexOf: #priority) put: aPriority.
	^process name: aString; suspendedContext: (body asContext: nil); yourself!

interrupt: aProcess with: aBlock
	"After queueInterrupt: a process that was waiting would wait again, even on its way out."
	aProcess suspend; suspendedContext: (aBlock asContext: aProcess suspendedContext); resume!

isUnsafeToStop: aProcess
	| context callee |
	context := aProcess suspendedContext.
	(aProcess isReady and: [self isTakingLock: context]) ifTrue: [^true].
	30 timesRepeat: [
		context isNil ifTrue: [^false].
		(self is: context unwindingIn: callee) ifTrue: [^true].
		callee := context.
		context := context parentContext].
	^false!

isTakingLock: aContext
	"critical: notes that it has the lock only some steps after it is given it."
	^(aContext selector == #on:do: ifTrue: [aContext parentContext] ifFalse: [aContext]) method methodClass == Semaphore!

is: aContext unwindingIn: callee
	"The ticker often runs just as interrupts are enabled again. That unwind block has done its work by then."
	^aContext method == (BlockClosure >> #ensure:)
		and: [(#(#atomically: #valueWithoutPreemption) includes: aContext parentContext selector) not
		and: [callee isNil or: [(aContext at: 1) class == BlockClosure and: [callee method == (aContext at: 1) block]]]]!

kill: aProcess
	aProcess suspend; suspendedContext: nil!

stateOf: aProcess
	aProcess isTerminated ifTrue: [^'terminated'].
	aProcess isSuspended ifTrue: [^'suspended'].
	^aProcess isReady ifTrue: ['ready'] ifFalse: ['waiting']! !

!CliBridgeGnuPlatform methodsFor: 'stacks'!

senderOf: aContext
	^aContext parentContext!

ownerOf: aContext
	^aContext method methodClass ifNil: [UndefinedObject]!

labelOf: aContext
	^(aContext isBlock ifTrue: ['[] in '] ifFalse: ['']),
		(CliBridgeCatalog labelOf: (self ownerOf: aContext)), '>>', (aContext selector ifNil: ['doIt'])!

valuesOf: aContext
	^(1 to: (aContext numArgs + aContext numTemps min: aContext size)) collect: [:index | aContext at: index]! !

!CliBridgeGnuPlatform methodsFor: 'classes'!

allClasses
	| classes |
	classes := OrderedCollection new: 1024.
	Class allSubclassesDo: [:each | (each isMetaclass and: [each instanceClass notNil]) ifTrue: [classes add: each instanceClass]].
	^classes select: [:each | self isInstalled: each]!

classesNamed: aString
	| symbol found value |
	symbol := (self symbolFor: aString) ifNil: [^#()].
	found := OrderedCollection new.
	Smalltalk withAllSubspacesDo: [:each |
		value := each hereAt: symbol ifAbsent: [nil].
		((self classOfObject: value) class == Metaclass and: [(self symbolOf: value) == symbol and: [(self spaceOf: value) == each]]) ifTrue: [found add: value]].
	^found asSet!

symbolOf: aClass
	^aClass class class == Metaclass ifTrue: [self slot: self nameSlot of: aClass] ifFalse: [aClass name]!

spaceOf: aClass
	^aClass class class == Metaclass ifTrue: [self slot: self nameSlot + 3 of: aClass] ifFalse: [aClass environment]!

nameSlot
	"The comment, the category and the name space follow it."
	^nameSlot ifNil: [nameSlot := Class allInstVarNames indexOf: #name]!

isInstalled: aClass
	^(self spaceOf: aClass) notNil and: [((self spaceOf: aClass) hereAt: (self symbolOf: aClass) ifAbsent: [nil]) == aClass]!

isClassSide: aBehavior
	^aBehavior isMetaclass!

classDescribedBy: aMetaclass
	^aMetaclass instanceClass!

qualifiedNameOf: aClass
	^(self nameOfSpace: (self spaceOf: aClass)), '.', (self symbolOf: aClass)!

nameOfSpace: aNameSpace
	(aNameSpace superspace isNil or: [aNameSpace superspace == Smalltalk]) ifTrue: [^aNameSpace name asString].
	^(self nameOfSpace: aNameSpace superspace), '.', aNameSpace name!

nameSpaceNames
	^Smalltalk withAllSubspaces asArray collect: [:each | self nameOfSpace: each]!

nameSpaceAt: names
	^names inject: Smalltalk into: [:space :name |
		space subspaces detect: [:each | each name asString = name] ifNone: [^nil]]!

does: aNameSpace define: aSymbol
	^aNameSpace definesKey: aSymbol!

classVariablesOf: aClass
	^aClass classPool keys!

shapeOf: aClass
	^Array
		with: 'indexed' -> (self indexingOf: aClass)
		with: 'pools' -> (CliBridgeText join: (aClass sharedPoolDictionaries collect: [:each | self nameOfPool: each]) with: ' ')!

indexingOf: aClass
	"No shape would mean that of the superclass."
	aClass isVariable ifTrue: [^aClass shape asString].
	^(aClass superclass notNil and: [aClass superclass isVariable]) ifTrue: ['none'] ifFalse: ['']!

nameOfPool: aPool
	aPool isNamespace ifTrue: [^self nameOfSpace: aPool].
	^Smalltalk keyAtValue: aPool ifAbsent: ['']!

define: aDefinition
	| parent class |
	parent := aDefinition parent.
	class := (Metaclass subclassOf: (parent isNil ifTrue: [Class] ifFalse: [parent class]))
		name: aDefinition name
		environment: aDefinition nameSpace
		subclassOf: parent
		instanceVariableNames: aDefinition instanceVariables
		shape: (self shapeFor: aDefinition)
		classVariableNames: aDefinition classVariables
		poolDictionaries: (aDefinition shapeAt: 'pools')
		category: aDefinition category.
	aDefinition classInstanceVariables isEmpty
		ifFalse: [class class instanceVariableNames: aDefinition classInstanceVariables].
	^class! !
