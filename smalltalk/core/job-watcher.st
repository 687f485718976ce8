CliBridgeObject subclass: #CliBridgeJobWatcher
	instanceVariableNames: 'job deadline lowestMemory mayBoost normalPriority lastPlace stalledTicks'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeJobWatcher comment: 'Looks at a running job on each tick, and ends it when it passes its deadline, fills the
memory or recurses without end.

It also keeps a busy application from starving the job: one that has not moved for two ticks is boosted above the
application for one tick. The server grants one boost in three ticks, so the application keeps most of the time.'!

!CliBridgeJobWatcher class methodsFor: 'instance creation'!

for: aJob
	^self new setJob: aJob! !

!CliBridgeJobWatcher methodsFor: 'initialization'!

setJob: aJob
	job := aJob.
	deadline := CliBridgeDeadline in: (self limit: #jobMilliseconds).
	mayBoost := true.
	stalledTicks := 0! !

!CliBridgeJobWatcher methodsFor: 'accessing'!

allow: milliseconds
	deadline allow: milliseconds!

allowed
	^deadline allowed!

isOverdue
	^deadline hasPassed! !

!CliBridgeJobWatcher methodsFor: 'watching'!

check
	deadline hasPassed ifTrue: [^job stop: #timeout as: 'Timeout' because: 'Timed out after ', self allowed printString, ' ms'].
	self hasGrownTooMuch ifTrue: [
		^job
			stop: #failed
			as: 'OutOfMemory'
			because: 'The image grew by more than ', (self limit: #growthMegabytes) printString, ' MB'].
	self checkWindow.
	self platform atomically: [job outcome isNil ifTrue: [self checkDepth; checkProgress]]!

endBoost
	"Sent atomically, from another process."
	normalPriority isNil ifFalse: [self platform move: job process to: normalPriority].
	normalPriority := nil!

forbidBoosts
	"Sent by the job, which then sets its own priority. A process that it forked during a boost would keep that priority."
	mayBoost := false.
	normalPriority := nil!

allowBoosts
	mayBoost := true! !

!CliBridgeJobWatcher methodsFor: 'private'!

hasGrownTooMuch
	"Memory has no owner, so all growth while the job runs is put down to it."
	| now |
	now := self server bytesInUse ifNil: [^false].
	lowestMemory := (lowestMemory ifNil: [now]) min: now.
	^now - lowestMemory // 1048576 > (self limit: #growthMegabytes)!

checkWindow
	| window |
	(self platform stateOf: job process) = 'suspended' ifFalse: [^self].
	window := (self platform closeWindowOf: job process) ifNil: [^self].
	self platform atomically: [job failPartAs: window key because: (CliBridgeRedactor new hide: (CliBridgeText cut: window value to: 2000))]!

checkProgress
	"To remember the context itself would keep the job's garbage alive."
	| process place |
	normalPriority isNil ifFalse: [^job isUnsafeToStop ifFalse: [self endBoost]].
	process := job process.
	place := process suspendedContext identityHash.
	stalledTicks := place = lastPlace ifTrue: [stalledTicks + 1] ifFalse: [0].
	lastPlace := place.
	(mayBoost and: [stalledTicks >= 2 and: [process priority < self platform urgentPriority
		and: [(self platform stateOf: process) = 'ready' and: [self server grantBoost]]]]) ifFalse: [^self].
	stalledTicks := 0.
	normalPriority := process priority.
	self platform move: process to: self platform urgentPriority!

checkDepth
	| depth |
	depth := self limit: #stackDepth.
	((self isDeeperThan: depth) and: [job isUnsafeToStop not or: [self isDeeperThan: depth * 2]]) ifTrue: [
		job failPartAs: 'StackOverflow' because: 'Endless recursion: the stack is more than ', depth printString, ' frames deep']!

isDeeperThan: frames
	| context platform |
	platform := self platform.
	context := job process suspendedContext.
	1 to: frames do: [:depth |
		context isNil ifTrue: [^false].
		context := platform senderOf: context].
	^true! !
