CliBridgeCommands subclass: #CliBridgeDebugCommands
	instanceVariableNames: 'debuggee deadline'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDebugCommands comment: 'The debugger''s one command. Its deadline is for the process: when that passes, the
process is held where it is, and the request has some more time to say so.'!

!CliBridgeDebugCommands class methodsFor: 'tables'!

namedCommands
	^#(#('DEBUG' #debug #cancellable))!

actions
	^#('start' #start 'frames' #frames 'eval' #evaluate 'step_into' #stepInto 'step_over' #stepOver 'step_out' #stepOut
		'restart' #restart 'resume' #resume 'suspend' #suspend 'terminate' #terminate)! !

!CliBridgeDebugCommands methodsFor: 'commands'!

debug
	| index |
	index := self class actions indexOf: (arguments word: 'action').
	index \\ 2 = 1 ifFalse: [self badRequest: 'Unknown action: ', (arguments word: 'action')].
	^self perform: (self class actions at: index + 1)! !

!CliBridgeDebugCommands methodsFor: 'actions'!

start
	| test work |
	test := arguments text: 'test' ifAbsent: nil.
	test isNil = (arguments text: 'expression' ifAbsent: nil) isNil ifTrue: [self badRequest: 'Give either expression or test'].
	work := test isNil ifTrue: [self workFor: (arguments word: 'expression')] ifFalse: [self workForTest: test].
	request messagePrefix: ''.
	debuggee := CliBridgeDebuggee new claimFor: request job; yourself.
	self beginRunning.
	debuggee start: work named: 'debugged ', (test ifNil: ['expression']) until: deadline.
	^self reportShowing: 10!

frames
	self findDebuggee.
	request markStarted.
	^self report from: (arguments count: 'frame' ifAbsent: 1) showing: 30!

evaluate
	| expression evaluation method |
	self findDebuggee.
	expression := arguments word: 'expression'.
	evaluation := CliBridgeFrameEvaluation of: expression in: (self frame findNamesWith: debuggee sources; yourself).
	CliBridgeCapabilities require: #frameEvaluation.
	self platform canEvaluateInFrames ifFalse: [self refuse: 'UNSUPPORTED' because: 'This image cannot evaluate in a frame'].
	method := (CliBridgeEvaluation for: request) compile: expression by: [evaluation compile].
	request beginDebugging.
	^self report value: (evaluation run: method)!

stepInto
	^self step: [:stepper | stepper into: self frame]!

stepOver
	^self step: [:stepper | stepper over: self frame]!

stepOut
	^self step: [:stepper | stepper out: self frame]!

restart
	| worker |
	self findDebuggee.
	(debuggee state == #released and: [(self platform stateOf: debuggee process) ~= 'suspended'])
		ifFalse: [^self stepWith: [:stepper | stepper restart: self frame]].
	self checkSteppable; beginRunning.
	worker := CliBridgeWorkerRestart on: debuggee until: deadline.
	^self report restarted: (worker restartAt: [(arguments count: 'frame' ifAbsent: nil) isNil ifFalse: [self frame]])!

resume
	self findDebuggee.
	debuggee job isNil ifTrue: [^self resumeApplication].
	debuggee stop checkResumable.
	self beginRunning.
	debuggee runUntil: deadline after: [nil].
	^self reportShowing: 10!

suspend
	"This and terminate do not wait for a request that is acting on the process: they are the way to end its wait."
	self lookUpDebuggee.
	self checkNotParked.
	request markStarted.
	debuggee suspend.
	^self reportShowing: 10!

terminate
	self lookUpDebuggee.
	(self platform isMain: debuggee process)
		ifTrue: [self refuse: 'REFUSED' because: 'The image cannot do without process ', debuggee number printString, '; it can be suspended'].
	self beginRunning.
	debuggee terminate; awaitEnd.
	^self report terminated! !

!CliBridgeDebugCommands methodsFor: 'private'!

workFor: anExpression
	| method |
	method := (CliBridgeEvaluation for: request) compile: anExpression.
	^[self platform evaluate: anExpression compiled: method]!

workForTest: aName
	| run |
	run := CliBridgeTestRun for: nil reporting: false.
	run add: (Array with: aName) in: catalog.
	run selection tests size = 1
		ifFalse: [self badRequest: aName, ' has ', run selection tests size printString, ' tests; name one, as Class>>selector'].
	^[run debug: run selection tests first. debuggee hasPassedFailure ifTrue: [#failed] ifFalse: [#passed]]!

lookUpDebuggee
	| number process |
	number := (arguments count: 'process' ifAbsent: nil) ifNil: [self badRequest: 'Missing argument: process'].
	process := self server processNumbers processAt: number.
	(process isNil or: [process ~~ Processor activeProcess and: [self hasEnded: process]])
		ifTrue: [self refuse: 'NOT_FOUND' because: 'There is no process ', number printString, '; it has ended, or its lease ran out'].
	(CliBridgeProcesses new isBridge: process)
		ifTrue: [self refuse: 'REFUSED' because: 'Process ', number printString, ' is part of the bridge'].
	(self platform isVital: process)
		ifTrue: [self refuse: 'REFUSED' because: 'Process ', number printString, ' is vital to the system'].
	debuggee := (self server debugger for: process) ifNil: [CliBridgeDebuggee on: process]!

hasEnded: aProcess
	"A job that has just finished may still be on its way out."
	^(self platform stateOf: aProcess) = 'terminated' or: [
		aProcess priority = self platform serverPriority
			and: [CliBridgeText does: (self platform nameOfProcess: aProcess) startWith: 'debugged ']]!

findDebuggee
	self lookUpDebuggee.
	debuggee claimFor: request job.
	debuggee state == #ending ifTrue: [self refuse: 'REFUSED' because: 'Process ', debuggee number printString, ' is being terminated']!

frame
	^self report frameAt: (arguments count: 'frame' ifAbsent: 1)!

beginRunning
	request markStarted.
	deadline := CliBridgeDeadline in: request job allowed.
	request job allow: request job allowed + 3000!

step: aBlock
	self findDebuggee.
	^self stepWith: aBlock!

checkSteppable
	CliBridgeCapabilities require: #stepping.
	self platform canStep ifFalse: [self platform cannotStep].
	debuggee process priority < self platform serverPriority
		ifFalse: [self refuse: 'REFUSED' because: 'A process cannot be stepped at or above the priority of the bridge']!

stepWith: aBlock
	| stepper |
	self checkSteppable.
	debuggee isHeld ifFalse: [self refuse: 'REFUSED' because: 'Process ', debuggee number printString, ' is not held; suspend it first'].
	self beginRunning.
	stepper := CliBridgeStepper on: debuggee until: deadline.
	aBlock value: stepper.
	^(self report returned: stepper returned; yourself) from: 1 showing: 3!

resumeApplication
	self checkNotParked.
	(debuggee isHeld or: [(self platform stateOf: debuggee process) = 'suspended'])
		ifFalse: [self refuse: 'REFUSED' because: 'Process ', debuggee number printString, ' is not suspended'].
	request markStarted.
	debuggee release.
	^self report resumed!

checkNotParked
	"A script suspends its own process to keep the image running. If that went on, the image would quit."
	(debuggee state == #released and: [(self platform isMain: debuggee process) and: [(self platform stateOf: debuggee process) = 'suspended']])
		ifTrue: [self refuse: 'REFUSED' because: 'Process ', debuggee number printString, ' is vital to the system, and is suspended already']!

report
	^CliBridgeDebugReport on: debuggee for: request!

reportShowing: count
	^self report from: 1 showing: count! !
