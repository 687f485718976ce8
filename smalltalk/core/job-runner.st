CliBridgeObject subclass: #CliBridgeJobRunner
	instanceVariableNames: 'state process outcome result failure finished escape watcher stopper id transcript isDescribing lastAction isAhead'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeJobRunner comment: 'Runs a job: a block in a process of its own, which cannot open a debugger. A watcher holds
the job to its limits, and a stopper ends it early.

The state goes from #new through #running and #ending to #finished. The debugger can switch it between #running and
#held, in which no limit applies. From #ending on there is an outcome: #done, #failed, #timeout or #cancelled.'!

!CliBridgeJobRunner methodsFor: 'initialization'!

initialize
	state := #new.
	finished := Semaphore new.
	watcher := CliBridgeJobWatcher for: self.
	isDescribing := isAhead := false!

atEndDo: aBlock
	"The job's own process runs it, at the priority that it has then."
	lastAction := aBlock!

isAhead: aBoolean
	"While it is, the job does not step back for the application."
	isAhead := aBoolean!

beDescribing
	isDescribing := true! !

!CliBridgeJobRunner methodsFor: 'accessing'!

allow: milliseconds
	watcher allow: milliseconds!

allowed
	^watcher allowed!

watcher
	^watcher!

process
	^process!

id
	^id!

id: aString
	id := aString!

outcome
	^outcome!

result
	^result!

failure
	^failure! !

!CliBridgeJobRunner methodsFor: 'testing'!

isActive
	^process == Processor activeProcess!

isFinished
	^state == #finished!

isDescribing
	^isDescribing!

wasKilled
	^stopper wasKilled!

isUnsafeToStop
	^stopper mustWait! !

!CliBridgeJobRunner methodsFor: 'transcript'!

recordTranscript
	self platform hasTranscriptTap ifFalse: [^self].
	self platform tapTranscript; flushTranscript.
	transcript := CliBridgeLimitedStream keeping: (self limit: #transcriptCharacters)!

noteTranscript: aString
	transcript isNil ifFalse: [transcript nextPutAll: aString]!

addTranscriptTo: aJsonObject
	(transcript isNil or: [transcript count = 0]) ifTrue: [^self].
	aJsonObject at: 'transcript' put: (CliBridgeText wireLines: transcript abridged).
	transcript := CliBridgeLimitedStream keeping: (self limit: #transcriptCharacters)! !

!CliBridgeJobRunner methodsFor: 'running'!

run: aBlock at: aPriority
	"Returns when the job has an outcome and its process runs no more of the block."
	self start: aBlock at: aPriority named: 'CliBridge job'.
	finished wait!

start: aBlock at: aPriority named: aString
	process := self platform newProcess: [self main: aBlock] at: aPriority named: aString.
	stopper := CliBridgeProcessStopper on: process.
	self platform atomically: [
		state := #running.
		self server jobs add: self.
		process resume]!

failureOf: aBlock
	"Runs part of the job. Answers nil, or the failure that ended that part."
	| outer |
	outer := escape.
	^[self catch: aBlock] ensure: [escape := outer]!

uninterruptibly: aBlock
	"For a change to the image's own tables and files. They have no locks, and nothing could repair half a change."
	^stopper uninterruptibly: aBlock! !

!CliBridgeJobRunner methodsFor: 'from the job'!

goBelowApplication
	"Returns when the application has left the processor to it."
	| priority |
	priority := isAhead ifTrue: [self platform urgentPriority] ifFalse: [self platform jobPriority].
	process priority > priority ifFalse: [^self].
	process priority: priority.
	self platform reschedule!

checkDeadline
	"Past the deadline, it waits for the next tick to stop it."
	watcher isOverdue ifTrue: [Semaphore new wait]! !

!CliBridgeJobRunner methodsFor: 'holding'!

signalWhenFinished: aSemaphore
	finished := aSemaphore!

hold
	"Sent atomically, like proceed."
	state == #running ifFalse: [^self].
	watcher endBoost.
	state := #held.
	self server jobs remove: self!

proceed
	state == #held ifFalse: [^self].
	watcher := (CliBridgeJobWatcher for: self) allow: watcher allowed; yourself.
	state := #running.
	self server jobs add: self! !

!CliBridgeJobRunner methodsFor: 'stopping'!

tick
	state == #running ifTrue: [^watcher check].
	(state == #ending and: [stopper advance]) ifTrue: [self finish]!

cancel
	^self stop: #cancelled as: 'Cancelled' because: 'Cancelled'!

cancelAtOnce
	"Sent from above the priority of any job."
	self cancel.
	stopper unwind!

stop: anOutcome as: aName because: aString
	"Answers whether the job was still running."
	^self platform atomically: [
		(self end: anOutcome with: (self failureNamed: aName because: aString)) and: [stopper stop. true]]!

failPartAs: aName because: aString
	"Ends only the innermost failureOf:, so the job goes on. Sent atomically. Each part is made to fail once."
	| caught leave |
	leave := escape ifNil: [^self].
	escape := nil.
	caught := self failureNamed: aName because: aString.
	self platform interrupt: process with: [leave value: caught]! !

!CliBridgeJobRunner methodsFor: 'private'!

main: aBlock
	"The process ends at the priority of the connections. Below it, a stream of requests would deny it its last turn."
	[self server shield: [self attempt: aBlock]] ensure: [
		stopper processIsEnding.
		lastAction isNil ifFalse: [lastAction value].
		self isActive ifTrue: [self platform runAt: self platform serverPriority].
		self finish]!

attempt: aBlock
	| caught |
	stopper exitBy: [^self].
	outcome isNil ifFalse: [^self].
	caught := self failureOf: [result := aBlock value].
	transcript isNil ifFalse: [self platform flushTranscript].
	self platform atomically: [
		stopper processIsEnding.
		self end: (caught isNil ifTrue: [#done] ifFalse: [#failed]) with: caught]!

catch: aBlock
	"An unwind block may fail too; the first failure is the one that matters."
	| first |
	escape := [:caught | ^first ifNil: [caught]].
	self platform guard: aBlock onFailure: [:exception |
		first isNil ifTrue: [first := CliBridgeFailure for: exception].
		^first].
	^first!

end: anOutcome with: aFailure
	"Sent atomically. Answers false if the job has an outcome already."
	outcome isNil ifFalse: [^false].
	self proceed.
	outcome := anOutcome.
	failure := aFailure.
	state := #ending.
	^true!

finish
	self platform atomically: [
		outcome isNil ifTrue: [
			self end: #failed with: (CliBridgeFailure named: 'Terminated' because: 'The process was terminated' at: nil)].
		state := #finished.
		self server jobs remove: self].
	process := escape := nil.
	finished signal!

failureNamed: aName because: aString
	^CliBridgeFailure named: aName because: aString at: (process isNil ifFalse: [process suspendedContext])! !
