!CliBridgeSqueakPlatform methodsFor: 'waiting'!

sleep: milliseconds
	"A Delay takes a lock, and a starved process of the application may have that. So this one goes straight to the
	timer's process. While the image is saved, the lock is what keeps the timers still."
	| delay |
	delay := Delay forMilliseconds: milliseconds.
	(self atomically: [isSaving ~~ true and: [self handToTimer: delay]])
		ifTrue: [delay delaySemaphore wait]
		ifFalse: [delay wait]!

isSaving: aBoolean
	isSaving := aBoolean!

handToTimer: aDelay
	"The first signal makes the timer take what the lock's holder may have left for it."
	| timers |
	timers := Delay classPool.
	(timers at: #TimerEventLoop ifAbsent: [nil]) isNil ifTrue: [^false].
	aDelay instVarNamed: 'resumptionTime' put: Time millisecondClockValue + aDelay delayDuration.
	(timers at: #TimingSemaphore) signal.
	timers at: #ScheduledDelay put: aDelay.
	(timers at: #TimingSemaphore) signal.
	^true! !
