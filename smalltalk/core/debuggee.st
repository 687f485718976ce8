CliBridgeObject subclass: #CliBridgeDebuggee
	instanceVariableNames: 'state process number job stopper traps changed deadline controller stop sources wasSuspended hasPassedFailure'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDebuggee comment: 'A process under the debugger''s control: one that it started, which runs as a job, or one of
the application''s. The state is one of:
	#held	The deadline is that of its lease. The stop says why and where.
	#running	A request waits for its next stop. At the deadline, or when that request has gone, it is held again.
	#ending	It is being terminated.
	#released	It has ended, or is the application''s again.
One request at a time controls it. Every change of state is atomic, so that request may be stopped at any point.'!

!CliBridgeDebuggee class methodsFor: 'instance creation'!

on: aProcess
	"It is not held until it is sent suspend."
	^self new setProcess: aProcess! !

!CliBridgeDebuggee methodsFor: 'initialization'!

initialize
	state := #released.
	wasSuspended := hasPassedFailure := false.
	changed := Semaphore new.
	sources := CliBridgeFrameSources new!

setProcess: aProcess
	process := aProcess.
	number := self server processNumbers of: aProcess.
	traps := CliBridgeTraps in: aProcess whenCaught: [:value | self caughtReturning: value]! !

!CliBridgeDebuggee methodsFor: 'accessing'!

state
	^state!

process
	^process!

number
	^number!

job
	"Nil for a process of the application."
	^job!

stop
	^stop!

traps
	^traps!

sources
	^sources!

wasSuspended
	^wasSuspended!

topContext
	^(self isHeld ifTrue: [stop context] ifFalse: [nil]) ifNil: [process suspendedContext]! !

!CliBridgeDebuggee methodsFor: 'testing'!

isHeld
	^state == #held!

isBetweenInstructions
	"Otherwise it is inside the handler of its error, or has yet to reach a trap."
	^self isHeld and: [stop exception isNil and: [traps areSet not]]!

hasPassedFailure
	"Whether it was resumed after an error or a failed assertion."
	^hasPassedFailure!

wasKilled
	"Whether its unwind blocks were cut short."
	^(job ifNil: [stopper ifNil: [^false]]) wasKilled!

hasEnded
	^job isNil ifTrue: [(self platform stateOf: process) = 'terminated'] ifFalse: [job isFinished]! !

!CliBridgeDebuggee methodsFor: 'controlling'!

claimFor: aJob
	self exclusively: [
		(controller isNil or: [controller isFinished and: [state ~~ #running]])
			ifFalse: [self refuse: 'BUSY' because: 'Another request is acting on process ', number printString].
		controller := aJob.
		self isHeld ifTrue: [self renewLease]]!

start: aBlock named: aString until: aDeadline
	job := CliBridgeJobRunner new allow: (self limit: #longestJobMilliseconds) * 2; signalWhenFinished: changed; yourself.
	job recordTranscript.
	self exclusively: [
		self server debugger checkRoom; add: self.
		job start: [self holdAtFailuresOf: aBlock] at: self platform jobPriority named: aString.
		job watcher forbidBoosts.
		self setProcess: job process.
		deadline := aDeadline.
		state := #running].
	self awaitStop!

suspend
	self exclusively: [
		state == #released ifTrue: [
			(self platform canStep or: [(self platform stateOf: process) ~= 'waiting'])
				ifFalse: [self refuse: 'UNSUPPORTED' because: 'This image cannot suspend a process that waits'].
			self server debugger checkRoom; add: self].
		(state == #released or: [state == #running]) ifTrue: [self pauseFor: #suspended]]!

runUntil: aDeadline after: aBlock
	"The block sets traps. It answers nil, or a block for the process to run in place of going on."
	self exclusively: [
		self isHeld ifFalse: [^self].
		traps remove.
		self proceedWith: aBlock value.
		deadline := aDeadline.
		state := #running].
	self awaitStop!

noteStep: aStop
	self exclusively: [self isBetweenInstructions ifTrue: [stop := aStop]]!

step
	"Answers false if the instruction has made the process wait."
	^self platform atPriority: self platform serverPriority do: [
		self isBetweenInstructions and: [
			self platform step: process.
			(self platform stateOf: process) ~= 'waiting']]!

release
	"Gives a process back to the application."
	self exclusively: [
		traps remove.
		self forget; proceedWith: nil]!

terminate
	self exclusively: [
		(state == #ending or: [self hasEnded]) ifTrue: [^self].
		state == #released ifTrue: [self server debugger add: self].
		traps remove.
		state := #ending.
		job isNil
			ifTrue: [stopper := (CliBridgeProcessStopper on: process) exitBy: [self platform endActiveProcess]; stop; yourself]
			ifFalse: [job stop: #cancelled as: 'Terminated' because: 'The process was terminated']]!

awaitEnd
	"Not by a Delay: a busy unwind block could starve this process while it has the lock of the timers."
	[self hasEnded] whileFalse: [changed wait].
	self exclusively: [self forget]! !

!CliBridgeDebuggee methodsFor: 'ticking'!

tick
	self exclusively: [
		self hasEnded ifTrue: [^self forget].
		state == #ending ifTrue: [^stopper isNil ifFalse: [stopper advance]].
		state == #running ifTrue: [^(deadline hasPassed or: [controller isFinished]) ifTrue: [self pauseFor: #deadline]].
		deadline hasPassed ifTrue: [^self expire].
		(traps areSet and: [(self platform stateOf: process) = 'ready' and: [stop isTooLongInComing]]) ifTrue: [
			traps remove.
			self platform suspend: process]]!

expire
	"A process that the application itself had suspended stays so."
	job isNil ifFalse: [^self terminate].
	state == #ending ifTrue: [^self].
	wasSuspended ifTrue: [self exclusively: [traps remove. self forget]] ifFalse: [self release]! !

!CliBridgeDebuggee methodsFor: 'private'!

exclusively: aBlock
	"In some dialects, waking a process of the same priority hands it the processor even within atomically:."
	^self platform atPriority: self platform serverPriority do: [self platform atomically: aBlock]!

holdAtFailuresOf: aBlock
	"An unwind block that fails while the process is being terminated is no reason to hold it."
	^self platform guardResumable: aBlock onFailure: [:exception |
		state == #ending ifFalse: [self holdAt: exception].
		^nil]!

holdAt: anException
	"Runs in the process, which leaves this method only by what it is then told to do. It keeps the priority that its
	code has set, unless the bridge could not control it there."
	| atError |
	atError := CliBridgeStop at: anException from: thisContext.
	self exclusively: [
		traps remove.
		self holdAs: atError].
	process priority < self platform serverPriority ifFalse: [process priority: self platform jobPriority].
	atError awaitOrder value!

pauseFor: aReason
	"A process is not held where it may have a lock that the bridge needs, such as that of the timers. Its stack is shown
	from where it will come to rest, so that the frames keep their numbers."
	| unsafe landing |
	traps remove.
	(self platform stateOf: process) = 'suspended' ifTrue: [wasSuspended := true].
	unsafe := (self platform canStep and: [(self platform stateOf: process) ~= 'suspended']) ifTrue: [CliBridgeStepper new unsafeContextIn: process] ifFalse: [nil].
	unsafe isNil ifFalse: [
		landing := self platform senderOf: unsafe.
		traps setUnder: unsafe].
	(unsafe isNil and: [self platform canStep and: [(self platform stateOf: process) = 'waiting']]) ifTrue: [traps setOnTop].
	self holdAs: (CliBridgeStop because: aReason in: landing).
	(unsafe isNil and: [(self platform stateOf: process) = 'ready']) ifTrue: [self platform suspend: process]!

caughtReturning: anObject
	self isHeld ifTrue: [stop := CliBridgeStop because: stop reason].
	state == #running ifTrue: [self holdAs: (CliBridgeStop returning: anObject)]!

holdAs: aStop
	job isNil ifFalse: [job hold].
	stop := aStop.
	state := #held.
	self renewLease.
	changed signal!

renewLease
	deadline := CliBridgeDeadline inSeconds: (self limit: #holdSeconds)!

proceedWith: aBlockOrNil
	"As in an evaluation, there are no boosts: the code would see their priority, and give it to what it forks."
	job isNil ifFalse: [job proceed. job watcher forbidBoosts].
	(stop notNil and: [stop exception notNil]) ifTrue: [
		(aBlockOrNil isNil and: [(self platform isHalt: stop exception) not]) ifTrue: [hasPassedFailure := true].
		^stop order: aBlockOrNil].
	aBlockOrNil isNil ifFalse: [^self platform interrupt: process with: aBlockOrNil].
	(self platform stateOf: process) = 'suspended' ifTrue: [process resume]!

awaitStop
	[(state == #running or: [state == #ending]) and: [self hasEnded not]] whileTrue: [changed wait].
	self exclusively: [self hasEnded ifTrue: [self forget]]!

forget
	state := #released.
	self server debugger remove: self.
	changed signal! !
