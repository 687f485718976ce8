!ProcessorScheduler methodsFor: 'CliBridge'!

setTimerFor: aSemaphore at: ns
	<primitive: VMpr_Processor_signalAtNanosecondClockValue>
	^self primitiveFailed!

signal: aSemaphore atNanosecondClockValue: ns
	"Replaces the system's method. The virtual machine installs a handler for one alarm, and then sets the timer. If the
	previous timer goes off in between, the next alarm ends the image without a word. So that one is first put off for years."
	self setTimerFor: aSemaphore at: ns + 90000000000000000.
	self setTimerFor: aSemaphore at: ns! !

!Delay methodsFor: 'CliBridge'!

wait
	"Replaces the system's method, which reads its semaphore twice. The timer drops that when the time is up, so a
	process that is held up between the two readings, as by a change set, fails."
	| alarm |
	self isActive ifTrue: [^self error: 'delay already in use'].
	alarm := Semaphore new.
	[self start.
	delaySemaphore := alarm.
	self notifyChange.
	alarm wait] ensure: [self stopWaiting]!

notifyChange
	"Replaces the system's method, which takes a lock. A process that is starved with that lock stops every timer, and
	with them the deadline of whatever starves it. Here each process has the timer take the request before its own."
	[self offerToTimer] whileFalse: [self runTimer].
	[DelayRequestor == self] whileTrue: [self runTimer]!

offerToTimer
	| isFree |
	Processor disableInterrupts.
	isFree := DelayRequestor == nil.
	isFree ifTrue: [DelayRequestor := self].
	Processor enableInterrupts.
	^isFree!

runTimer
	"A signal would not do when the timer was preempted in the middle of its round."
	DelayProcess resume.
	Processor activePriority > DelayProcess priority ifTrue: [Processor yield]!

stopWaiting
	delaySemaphore isNil ifTrue: [^self].
	delaySemaphore := nil.
	self notifyChange! !

!Process methodsFor: 'CliBridge'!

primTerminate
	"Replaces the system's method. A process that is preempted between losing its context and suspending aborts the
	virtual machine. Disabling interrupts would instead hold back a signal that comes just then."
	self removeToBeFinalized.
	self isActive ifTrue: [priority := Processor highestPriority].
	suspendedContext := nil.
	self suspend! !
