CliBridgeObject subclass: #CliBridgeJob
	instanceVariableNames: 'process deadline grace finished outcome result failure exit escape overflowed id transcript memoryAtStart reprieve inOnePiece isDescribing'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeJob comment: 'Runs a block in a process of its own, which cannot outlive its deadline, recurse for ever, fill
the memory or open a debugger. The outcome is #done, #failed, #timeout or #cancelled. A process that is told to stop may
first finish what must not be torn. It then has a second for its unwind blocks, and is killed after that.'!

!CliBridgeJob methodsFor: 'initialization'!

initialize
	deadline := CliBridgeDeadline in: (self limit: #jobMilliseconds).
	finished := Semaphore new.
	overflowed := inOnePiece := isDescribing := false!

beDescribing
	isDescribing := true! !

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
	^process == Processor activeProcess!

isDescribing
	^isDescribing! !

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
	^[self catch: aBlock] ensure: [escape := outer. overflowed := false]!

inOnePiece: aBlock
	"For a change to the image's own tables and files. They have no locks, and nothing could repair half a change."
	| value |
	inOnePiece := true.
	value := [self platform urgently: aBlock] ensure: [inOnePiece := false].
	self endReprieve ifTrue: [exit value].
	^value! !

!CliBridgeJob methodsFor: 'stopping'!

tick
	reprieve isNil ifFalse: [^self platform atomically: [self leaveWhenSafe]].
	outcome isNil ifFalse: [^self killIfOverdue].
	deadline hasPassed ifTrue: [^self stop: #timeout as: 'Timeout' because: 'Timed out after ', self allowed printString, ' ms'].
	self isTooLarge ifTrue: [
		^self
			stop: #failed
			as: 'OutOfMemory'
			because: 'The image grew by more than ', (self limit: #growthMegabytes) printString, ' MB'].
	self platform atomically: [
		(outcome isNil and: [escape notNil and: [overflowed not and: [self mustOverflow]]]) ifTrue: [self overflow]]!

cancel
	^self stop: #cancelled as: 'Cancelled' because: 'Cancelled'!

cancelAtOnce
	"Sent from above the priority of any job."
	self cancel; leave!

stop: anOutcome as: aName because: aString
	"Answers whether the job was still running."
	^self platform atomically: [
		outcome isNil and: [
			outcome := anOutcome.
			failure := self failureNamed: aName because: aString.
			exit isNil ifFalse: [
				reprieve := inOnePiece ifTrue: [250] ifFalse: [50].
				self leaveWhenSafe].
			true]]! !

!CliBridgeJob methodsFor: 'private'!

main: aBlock
	"Finishing wakes the connection. Below its priority, this process would get no turn to end while requests keep coming."
	[self server shield: [self attempt: aBlock]] ensure: [
		exit := reprieve := nil.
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
		reprieve := nil.
		outcome isNil ifTrue: [
			outcome := anOutcome.
			failure := aFailure]]!

leaveWhenSafe
	"The reprieve counts ticks. A busy application must not starve a process that has locks to give back."
	reprieve isNil ifTrue: [^self].
	reprieve := reprieve - 1.
	(reprieve > 0 and: [inOnePiece or: [self isDelicate]]) ifFalse: [self leave].
	(process notNil and: [process priority < self platform urgentPriority])
		ifTrue: [self platform move: process to: self platform urgentPriority]!

leave
	(self endReprieve and: [exit notNil]) ifTrue: [self platform stop: process by: exit]!

endReprieve
	"Answers true only once, so that the process is not made to leave twice."
	^reprieve notNil and: [self platform atomically: [reprieve notNil and: [reprieve := nil. true]]]!

isDelicate
	self server shield: [^self platform isDelicate: process].
	^false!

finish
	outcome isNil ifTrue: [
		self end: #failed with: (CliBridgeFailure named: 'Terminated' because: 'The process was terminated' at: nil)].
	self server jobs remove: self.
	process := exit := escape := reprieve := nil.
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

mustOverflow
	| depth |
	depth := self limit: #stackDepth.
	^(self isDeeperThan: depth) and: [self isDelicate not or: [self isDeeperThan: depth * 2]]!

isDeeperThan: frames
	| context platform |
	platform := self platform.
	context := process suspendedContext.
	1 to: frames do: [:depth |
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
