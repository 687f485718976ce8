!CliBridgeVisualWorksPlatform methodsFor: 'processes'!

interrupt: aProcess with: aBlock
	aProcess interruptWith: aBlock!

stop: aProcess by: exitBlock
	"Nothing shows that an interrupt reaches a process that waits. Terminating may wait for the unwind blocks, and
	must outrank the process, which is about to be made urgent."
	self server fork: [aProcess terminate] named: 'terminator' at: (aProcess priority max: self urgentPriority) + 1!

kill: aProcess
	"The second step is for a process that is stuck in an unwind block, or that the first could not end."
	self server shield: [aProcess terminateUnsafely].
	aProcess suspendedContext isNil ifFalse: [aProcess suspendUnconditionally; suspendedContext: nil]!

stateOf: aProcess
	"processState would tell, but it comes with the debugger, which a deployed image may lack."
	| list |
	aProcess suspendedContext isNil ifTrue: [^'terminated'].
	list := aProcess instVarAt: (Process allInstVarNames indexOf: 'myList').
	list isNil ifTrue: [^'suspended'].
	^(list isKindOf: Semaphore) ifTrue: ['waiting'] ifFalse: ['ready']! !
