CliBridgeObject subclass: #CliBridgeJob
	instanceVariableNames: 'process deadline grace finished outcome result failure exit escape overflowed id transcript memoryAtStart'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeJob comment: 'Runs a block in a process of its own, which cannot outlive its deadline, recurse for ever, fill
the memory or open a debugger. The outcome is #done, #failed, #timeout or #cancelled. A process that is told to stop has
a second for its unwind blocks, and is then killed.'!

!CliBridgeJob methodsFor: 'initialization'!

initialize
	deadline := CliBridgeDeadline in: (self limit: #jobMilliseconds).
	finished := Semaphore new.
	overflowed := false! !

!CliBridgeJob methodsFor: 'accessing'!

allow: milliseconds
	deadline allow: milliseconds!

allowed
	^deadline allowed!

id
	^id!

id: aString
	id := aString!

outcome
	^outcome!

result
	^result!

failure
	^failure!

isActive
	^process == Processor activeProcess! !

!CliBridgeJob methodsFor: 'transcript'!

recordTranscript
	self platform hasTranscriptTap ifFalse: [^self].
	self platform tapTranscript; flushTranscript.
	transcript := CliBridgeLimitedStream keeping: (self limit: #transcriptCharacters)!

noteTranscript: aString
	transcript isNil ifFalse: [transcript nextPutAll: aString]!

addTranscriptTo: aJsonObject
	(transcript isNil or: [transcript count = 0]) ifTrue: [^self].
	aJsonObject at: 'transcript' put: (CliBridgeText wireLines: transcript abridged)! !

!CliBridgeJob methodsFor: 'running'!

run: aBlock at: aPriority
	"Returns when the job has an outcome and its process runs no more of the block."
	process := self platform newProcess: [self main: aBlock] at: aPriority named: 'CliBridge job'.
	self server jobs add: self.
	self platform atomically: [process isNil ifFalse: [process resume]].
	finished wait!

failureOf: aBlock
	"Runs part of the job. Answers nil, or the failure that ended that part."
	| outer |
	outer := escape.
	^[self catch: aBlock] ensure: [escape := outer. overflowed := false]! !

!CliBridgeJob methodsFor: 'stopping'!

tick
	outcome isNil ifFalse: [^self killIfOverdue].
	deadline hasPassed ifTrue: [^self stop: #timeout as: 'Timeout' because: 'Timed out after ', self allowed printString, ' ms'].
	self isTooLarge ifTrue: [
		^self
			stop: #failed
			as: 'OutOfMemory'
			because: 'The image grew by more than ', (self limit: #growthMegabytes) printString, ' MB'].
	self platform atomically: [
		(outcome isNil and: [escape notNil and: [overflowed not and: [self isTooDeep]]]) ifTrue: [self overflow]]!

cancel
	^self stop: #cancelled as: 'Cancelled' because: 'Cancelled'!

stop: anOutcome as: aName because: aString
	"Answers whether the job was still running."
	^self platform atomically: [
		outcome isNil and: [
			outcome := anOutcome.
			failure := self failureNamed: aName because: aString.
			exit isNil ifFalse: [self platform stop: process by: exit].
			true]]! !

!CliBridgeJob methodsFor: 'private'!

main: aBlock
	"Finishing wakes the connection. Below its priority, this process would get no turn to end while requests keep coming."
	[self server shield: [self attempt: aBlock]] ensure: [
		self isActive ifTrue: [process priority: self platform serverPriority].
		self finish]!

attempt: aBlock
	| caught |
	exit := [^self].
	outcome isNil ifFalse: [^self].
	caught := self failureOf: [result := aBlock value].
	transcript isNil ifFalse: [self platform flushTranscript].
	self end: (caught isNil ifTrue: [#done] ifFalse: [#failed]) with: caught!

catch: aBlock
	"An unwind block may fail too; the first failure is the one that matters."
	| first |
	escape := [:caught | ^first ifNil: [caught]].
	self platform guard: aBlock onFailure: [:exception |
		first isNil ifTrue: [first := CliBridgeFailure for: exception].
		^first].
	^first!

end: anOutcome with: aFailure
	self platform atomically: [
		outcome isNil ifTrue: [
			outcome := anOutcome.
			failure := aFailure]]!

finish
	outcome isNil ifTrue: [
		self end: #failed with: (CliBridgeFailure named: 'Terminated' because: 'The process was terminated' at: nil)].
	self server jobs remove: self.
	process := exit := escape := nil.
	finished signal!

killIfOverdue
	grace isNil ifTrue: [grace := CliBridgeDeadline inSeconds: 1].
	grace hasPassed ifFalse: [^self].
	self platform atomically: [process isNil ifFalse: [self platform kill: process]].
	self finish!

isTooLarge
	"Memory has no owner, so all growth while the job runs is put down to it."
	| now |
	now := self server bytesInUse ifNil: [^false].
	memoryAtStart := (memoryAtStart ifNil: [now]) min: now.
	^now - memoryAtStart // 1048576 > (self limit: #growthMegabytes)!

isTooDeep
	| context platform |
	platform := self platform.
	context := process suspendedContext.
	1 to: (self limit: #stackDepth) do: [:depth |
		context isNil ifTrue: [^false].
		context := platform senderOf: context].
	^true!

overflow
	| caught leave |
	overflowed := true.
	leave := escape.
	caught := self
		failureNamed: 'StackOverflow'
		because: 'Endless recursion: the stack is more than ', (self limit: #stackDepth) printString, ' frames deep'.
	self platform interrupt: process with: [leave value: caught]!

failureNamed: aName because: aString
	^CliBridgeFailure named: aName because: aString at: process suspendedContext! !
