CliBridgeObject subclass: #CliBridgeRequest
	instanceVariableNames: 'line connection readOnly job reply transaction progress evaluating messagePrefix'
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
	evaluating := false.
	messagePrefix := ''! !

!CliBridgeRequest methodsFor: 'accessing'!

connection
	^connection!

job
	^job!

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
		transaction begin].
	^transaction!

beginEvaluating
	"From here on a failure is the evaluated code's, not the bridge's."
	evaluating := true.
	job recordTranscript!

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
	^job outcome == #done ifTrue: [job result] ifFalse: [self encode: self refusal]! !

!CliBridgeRequest methodsFor: 'private'!

execute: aCommand
	| arguments |
	aCommand writes ifTrue: [self checkWritable].
	arguments := aCommand argumentsIn: line.
	self configureJobFor: aCommand with: arguments.
	reply at: 'data' put: (aCommand runFor: self with: arguments).
	^CliBridgeJsonWriter lineFor: reply!

configureJobFor: aCommand with: arguments
	| milliseconds |
	milliseconds := arguments count: 'timeoutMs' ifAbsent: 0.
	milliseconds > 0 ifTrue: [job allow: (milliseconds min: (self limit: #longestJobMilliseconds))].
	(aCommand isCancellable and: [arguments has: 'id']) ifTrue: [self server identify: job as: arguments id].
	((arguments flag: 'settled') and: [readOnly not]) ifTrue: [self waitForChanges]!

waitForChanges
	"A read that takes a turn among the changes sees none that is still being tested."
	self transaction!

refusal
	| failure refusal |
	(job outcome == #timeout and: [transaction notNil and: [transaction hasBegun not]])
		ifTrue: [^CliBridgeRefusal code: 'BUSY' message: 'Another request is changing code'].
	job failure isRefusal ifTrue: [^job failure exception prefixedBy: messagePrefix].
	failure := job failure describe.
	job addTranscriptTo: failure.
	refusal := CliBridgeRefusal code: self failureCode message: (failure at: 'message').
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
