CliBridgeObject subclass: #CliBridgeDebugReport
	instanceVariableNames: 'debuggee request returned'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDebugReport comment: 'Says what has become of a process after an action of the debugger.'!

!CliBridgeDebugReport class methodsFor: 'instance creation'!

on: aDebuggee for: aRequest
	^self new setDebuggee: aDebuggee request: aRequest! !

!CliBridgeDebugReport methodsFor: 'initialization'!

setDebuggee: aDebuggee request: aRequest
	debuggee := aDebuggee.
	request := aRequest!

returned: anArrayOrNil
	returned := anArrayOrNil! !

!CliBridgeDebugReport methodsFor: 'frames'!

frameAt: aNumber
	| frames |
	frames := self framesUpTo: aNumber.
	(aNumber between: 1 and: frames size) ifFalse: [self noFrame: aNumber].
	^frames at: aNumber! !

!CliBridgeDebugReport methodsFor: 'reporting'!

from: first showing: count
	| frames report stack |
	debuggee hasEnded ifTrue: [^self ended].
	frames := self framesUpTo: first + count.
	(first between: 1 and: (frames size max: 1)) ifFalse: [self noFrame: first].
	report := self reportAs: self state.
	stack := CliBridgeFailure
		for: (debuggee isHeld ifTrue: [debuggee stop exception] ifFalse: [nil])
		frames: (frames copyFrom: first to: (first + count - 1 min: frames size))
		sources: debuggee sources.
	report at: 'stack' put: stack describe; at: 'firstFrame' put: first; at: 'moreFrames' put: frames size >= (first + count).
	debuggee isHeld ifTrue: [self addStopTo: report].
	returned isNil ifFalse: [report at: 'returned' put: ((CliBridgePrinter for: request job) brief: returned first)].
	^report!

value: anObject
	^self add: anObject to: (self reportAs: self state)!

terminated
	^(self reportAs: 'terminated') at: 'killed' put: debuggee wasKilled; yourself!

restarted: aLabel
	^self resumed at: 'restarted' put: aLabel; yourself!

resumed
	^self reportAs: 'resumed'! !

!CliBridgeDebugReport methodsFor: 'private'!

framesUpTo: count
	| frames |
	frames := self platform atomically: [CliBridgeStack new framesFrom: debuggee topContext limit: (count min: 1000)].
	(frames size > 0 and: [debuggee isBetweenInstructions and: [frames first context == debuggee process suspendedContext]])
		ifTrue: [frames first place beAhead].
	^frames!

noFrame: aNumber
	self refuse: 'NOT_FOUND' because: 'Process ', debuggee number printString, ' has no frame ', aNumber printString!

reportAs: aState
	| report |
	report := CliBridgeJsonObject new
		at: 'process' put: debuggee number;
		at: 'name' put: (CliBridgeProcesses new nameOf: debuggee process);
		at: 'state' put: aState;
		at: 'started' put: debuggee job notNil;
		yourself.
	debuggee job isNil ifFalse: [debuggee job addTranscriptTo: report].
	^report!

addStopTo: aReport
	| exception |
	exception := debuggee stop exception.
	aReport at: 'reason' put: debuggee stop reason; at: 'leaseSeconds' put: (self limit: #holdSeconds).
	debuggee wasSuspended ifTrue: [aReport at: 'wasSuspended' put: true].
	exception isNil ifFalse: [aReport at: 'resumable' put: (self platform canResume: exception)]!

ended
	| job |
	job := debuggee job ifNil: [^self reportAs: 'finished'].
	job outcome == #cancelled ifTrue: [^self terminated].
	job outcome == #done ifFalse: [^(self reportAs: 'failed') at: 'stack' put: job failure describe; yourself].
	^self add: job result to: (self reportAs: 'finished')!

state
	^debuggee isHeld ifTrue: ['held'] ifFalse: [self platform stateOf: debuggee process]!

add: anObject to: aReport
	^(CliBridgeEvaluation for: request) describe: anObject into: [:value | aReport at: 'value' put: value; yourself]! !
