CliBridgeObject subclass: #CliBridgeProcessStopper
	instanceVariableNames: 'state process exit ticksToWait unwindTime isUninterruptible wasKilled'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeProcessStopper comment: 'Ends a process without leaving the image half changed. The state is #idle until it is
told to stop, #waiting while the process finishes a step that must not be interrupted, and #unwinding while its unwind
blocks run. Those have a second, after which the process is killed.'!

!CliBridgeProcessStopper class methodsFor: 'instance creation'!

on: aProcess
	^self new setProcess: aProcess! !

!CliBridgeProcessStopper methodsFor: 'initialization'!

setProcess: aProcess
	process := aProcess.
	state := #idle.
	isUninterruptible := wasKilled := false!

exitBy: aBlock
	"The process leaves its work by running this block, which does not return."
	exit := aBlock! !

!CliBridgeProcessStopper methodsFor: 'from the process'!

uninterruptibly: aBlock
	| value |
	isUninterruptible := true.
	value := [self platform urgently: aBlock] ensure: [isUninterruptible := false].
	self beginUnwinding ifTrue: [exit value].
	^value!

processIsEnding
	state := #unwinding! !

!CliBridgeProcessStopper methodsFor: 'stopping'!

stop
	"Sent atomically. A process that has no exit yet has not begun its work, and looks for itself whether it should."
	state == #idle ifFalse: [^self].
	state := exit isNil ifTrue: [#unwinding] ifFalse: [#waiting].
	ticksToWait := isUninterruptible ifTrue: [250] ifFalse: [50].
	self advance!

advance
	"Sent on each tick. Answers true when it had to kill the process."
	^self platform atomically: [
		state == #waiting ifTrue: [
			ticksToWait := ticksToWait - 1.
			(ticksToWait > 0 and: [self mustWait]) ifFalse: [self unwind]].
		self raisePriority.
		state == #unwinding and: [self killIfOverdue]]!

unwind
	self beginUnwinding ifTrue: [self platform stop: process by: exit]!

wasKilled
	^wasKilled!

mustWait
	isUninterruptible ifTrue: [^true].
	self server shield: [^self platform isUnsafeToStop: process].
	^false! !

!CliBridgeProcessStopper methodsFor: 'private'!

beginUnwinding
	"Answers true only once, so that the process does not run its exit twice."
	^state == #waiting and: [self platform atomically: [state == #waiting and: [state := #unwinding. true]]]!

raisePriority
	"A busy application must not starve a process that has locks to give back."
	(process priority < self platform urgentPriority and: [process suspendedContext notNil])
		ifTrue: [self platform move: process to: self platform urgentPriority]!

killIfOverdue
	unwindTime isNil ifTrue: [unwindTime := CliBridgeDeadline inSeconds: 1].
	unwindTime hasPassed ifFalse: [^false].
	wasKilled := true.
	self server shield: [self platform kill: process].
	^true! !
