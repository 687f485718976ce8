CliBridgeObject subclass: #CliBridgeRequest
	instanceVariableNames: 'line connection readOnly job reply transaction progress evaluating messagePrefix hasStarted fallback details entry'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeRequest comment: 'Answers one request. Its command runs as a job. The changes of that job are kept or taken
back here, in the connection''s process, where neither a deadline nor a lost client can interrupt.'!

!CliBridgeRequest class methodsFor: 'instance creation'!

for: aRequestLine from: aConnection readOnly: aBoolean
	^self new setLine: aRequestLine connection: aConnection readOnly: aBoolean! !

!CliBridgeRequest methodsFor: 'initialization'!

setLine: aRequestLine connection: aConnection readOnly: aBoolean
	line := aRequestLine.
	connection := aConnection.
	readOnly := aBoolean.
	job := CliBridgeJobRunner new.
	reply := CliBridgeJsonObject new at: 'status' put: 'ok'; yourself.
	evaluating := hasStarted := false.
	messagePrefix := ''! !

!CliBridgeRequest methodsFor: 'accessing'!

connection
	^connection!

job
	^job!

entry
	^entry ifNil: [entry := CliBridgeLogEntry for: self line: line]!

person
	"The name of its personal key. Nil for the image's own keys."
	^connection person!

isReadOnly
	^readOnly!

beside: aName put: anObject
	"Adds a member beside the data."
	reply at: aName put: anObject!

messagePrefix: aString
	messagePrefix := aString! !

!CliBridgeRequest methodsFor: 'services'!

checkWritable
	readOnly ifTrue: [self refuse: 'READ_ONLY' because: line name, ' is not allowed with the read-only key']!

transaction
	"Waits until no other request is changing code."
	transaction isNil ifTrue: [
		self checkWritable.
		transaction := CliBridgeTransaction new.
		transaction job: job; begin.
		hasStarted := true].
	^transaction!

newSet: options
	| set |
	set := CliBridgeChangeSet for: self options: options.
	self entry set: set.
	^set!

beginEvaluating
	"The application's code runs only when the application leaves the processor free, and never starts late."
	job recordTranscript.
	job watcher forbidBoosts.
	job goBelowApplication; checkDeadline.
	evaluating := hasStarted := true!

beginDebugging
	"Like beginEvaluating, for what has to work while the application is busy."
	job recordTranscript; goBelowApplication; checkDeadline.
	evaluating := hasStarted := true!

markStarted
	job checkDeadline.
	hasStarted := true!

ifFailingAnswer: aBlock
	"What was asked for has run. If the job fails after this, the block gets its failure, and answers the data."
	job watcher allowBoosts.
	fallback := aBlock!

ifFailingAdd: aBlock
	"The block gets the refusal that tells of a failure or a timeout, and adds what was done until then."
	details := aBlock!

reportProgress: aJsonObject
	progress isNil ifTrue: [job uninterruptibly: [progress := (CliBridgeProgress to: connection) start]].
	progress report: aJsonObject! !

!CliBridgeRequest methodsFor: 'answering'!

answer
	"The bytes of the reply."
	| command |
	command := (self server commands for: line) ifNil: [
		^self encode: (CliBridgeRefusal code: 'UNKNOWN_COMMAND' message: 'Unknown command: ', line name)].
	[job run: [self execute: command] at: command priority]
		ensure: [transaction isNil ifFalse: [transaction end: job outcome == #done]].
	progress isNil ifFalse: [progress finish].
	job outcome == #done ifTrue: [self entry finish: nil. ^job result].
	(fallback isNil or: [job outcome == #cancelled or: [job failure isRefusal]]) ifTrue: [^self encode: (self entry finish: self refusalAfterRollback)].
	self entry finish: nil.
	^CliBridgeJsonWriter lineFor: (self entry tell: (CliBridgeJsonObject new
		at: 'status' put: 'ok';
		at: 'data' put: (fallback value: job failure describe);
		yourself))! !

!CliBridgeRequest methodsFor: 'private'!

execute: aCommand
	| arguments |
	self checkJobIsCurrent.
	self entry command: aCommand.
	aCommand writes ifTrue: [self checkWritable].
	CliBridgeCapabilities requireForCommand: line name.
	arguments := aCommand argumentsIn: line.
	self configureJobFor: aCommand with: arguments.
	aCommand isCancellable ifFalse: [self markStarted].
	self entry arguments: arguments.
	reply at: 'data' put: (aCommand runFor: self with: arguments).
	self entry prepareCommit.
	^CliBridgeJsonWriter lineFor: (self entry tell: reply)!

checkJobIsCurrent
	"A request that an older server accepted has that server's kind of job, which today's commands cannot use."
	(job isKindOf: CliBridgeJobRunner)
		ifFalse: [self refuse: 'BUSY' because: 'The server was replaced as this request arrived. Nothing was run; send it again']!

configureJobFor: aCommand with: arguments
	| milliseconds |
	milliseconds := arguments count: 'timeoutMs' ifAbsent: 0.
	milliseconds > 0 ifTrue: [job allow: (milliseconds min: (self limit: #longestJobMilliseconds))].
	(aCommand isCancellable and: [arguments has: 'id']) ifTrue: [self server identify: job as: arguments id].
	((arguments flag: 'settled') and: [readOnly not]) ifTrue: [self waitForChanges]!

waitForChanges
	"A read that takes a turn among the changes sees none that is still being tested."
	self transaction!

refusalAfterRollback
	^transaction isNil ifTrue: [self refusal] ifFalse: [transaction describeRollbackIn: self refusal]!

refusal
	| failure refusal busy |
	(job outcome == #timeout and: [transaction notNil and: [transaction hasBegun not]])
		ifTrue: [^CliBridgeRefusal code: 'BUSY' message: 'Another request is changing code'].
	job failure isRefusal ifTrue: [^job failure exception prefixedBy: messagePrefix].
	job outcome == #timeout ifTrue: [self server shield: [busy := CliBridgeProcesses new describeBusiest]].
	(busy notNil and: [hasStarted == false])
		ifTrue: [^CliBridgeRefusal code: 'BUSY' message: 'Nothing was run within ', job allowed printString, ' ms, because ', busy].
	job outcome == #failed ifFalse: [self server shield: [job failure dropSystemFrames]].
	failure := job failure describe.
	job addTranscriptTo: failure.
	refusal := CliBridgeRefusal code: self failureCode message: (failure at: 'message'), (busy isNil ifTrue: [''] ifFalse: [', while ', busy]).
	details isNil ifFalse: [details value: refusal].
	refusal at: 'failure' put: failure.
	^refusal prefixedBy: messagePrefix!

failureCode
	job outcome == #timeout ifTrue: [^'TIMEOUT'].
	job outcome == #cancelled ifTrue: [^'CANCELLED'].
	^evaluating ifTrue: ['EXCEPTION'] ifFalse: ['INTERNAL']!

encode: aRefusal
	^[CliBridgeJsonWriter lineFor: aRefusal reply]
		on: CliBridgeRefusal
		do: [:tooLarge | tooLarge return: (CliBridgeJsonWriter lineFor: (self withoutDetails: aRefusal) reply)]!

withoutDetails: aRefusal
	"The client needs the code to know what became of the request."
	^CliBridgeRefusal code: (aRefusal reply at: 'code') message: 'The details of this error are too large to send'! !
