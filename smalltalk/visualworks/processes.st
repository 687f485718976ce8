!CliBridgeVisualWorksPlatform methodsFor: 'processes'!

interrupt: aProcess with: aBlock
	aProcess interruptWith: aBlock!

stop: aProcess by: exitBlock
	"Nothing shows that an interrupt reaches a process that waits. Terminating may wait for the unwind blocks, and
	must outrank the process, which is about to be made urgent."
	self server fork: [aProcess terminate] named: 'terminator' at: (aProcess priority max: self urgentPriority) + 1!

move: aProcess to: aPriority
	"A process that is ready waits in the queue of its priority, and nothing shows that priority: takes it to another."
	(self stateOf: aProcess) = 'ready' ifTrue: [aProcess suspend; priority: aPriority; resume] ifFalse: [aProcess priority: aPriority]!

kill: aProcess
	"The second step is for a process that is stuck in an unwind block, or that the first could not end."
	self server shield: [aProcess terminateUnsafely].
	aProcess suspendedContext isNil ifFalse: [aProcess suspendUnconditionally; suspendedContext: nil]!

stateOf: aProcess
	"processState would tell, but it comes with the debugger, which a deployed image may lack."
	| list |
	aProcess suspendedContext isNil ifTrue: [^'terminated'].
	list := self listOf: aProcess.
	list isNil ifTrue: [^'suspended'].
	^(list isKindOf: Semaphore) ifTrue: ['waiting'] ifFalse: ['ready']!

semaphoreOf: aProcess
	^self listOf: aProcess!

readyProcesses
	"The default would pass over the whole memory for each sample."
	| ready |
	ready := OrderedCollection new.
	self atomically: [self runQueues do: [:list | list do: [:each | ready add: each]]].
	^ready!

isVital: aProcess
	^aProcess isSystemProcess == true!

isMain: aProcess
	"Such a process serves the events of windows."
	^(aProcess environmentAt: #WindowManager) notNil!

listOf: aProcess
	^aProcess instVarAt: (Process allInstVarNames indexOf: 'myList')!

runQueues
	^Processor instVarAt: (Processor class allInstVarNames indexOf: 'quiescentProcessLists')! !
