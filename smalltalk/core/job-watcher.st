CliBridgeObject subclass: #CliBridgeJobWatcher
	instanceVariableNames: 'job deadline lowestMemory'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeJobWatcher comment: 'Looks at a running job on each tick, and ends it when it passes its deadline, fills the
memory or recurses without end.'!

!CliBridgeJobWatcher class methodsFor: 'instance creation'!

for: aJob
	^self new setJob: aJob! !

!CliBridgeJobWatcher methodsFor: 'initialization'!

setJob: aJob
	job := aJob.
	deadline := CliBridgeDeadline in: (self limit: #jobMilliseconds)! !

!CliBridgeJobWatcher methodsFor: 'accessing'!

allow: milliseconds
	deadline allow: milliseconds!

allowed
	^deadline allowed! !

!CliBridgeJobWatcher methodsFor: 'watching'!

check
	deadline hasPassed ifTrue: [^job stop: #timeout as: 'Timeout' because: 'Timed out after ', self allowed printString, ' ms'].
	self hasGrownTooMuch ifTrue: [
		^job
			stop: #failed
			as: 'OutOfMemory'
			because: 'The image grew by more than ', (self limit: #growthMegabytes) printString, ' MB'].
	self platform atomically: [job outcome isNil ifTrue: [self checkDepth]]! !

!CliBridgeJobWatcher methodsFor: 'private'!

hasGrownTooMuch
	"Memory has no owner, so all growth while the job runs is put down to it."
	| now |
	now := self server bytesInUse ifNil: [^false].
	lowestMemory := (lowestMemory ifNil: [now]) min: now.
	^now - lowestMemory // 1048576 > (self limit: #growthMegabytes)!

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
