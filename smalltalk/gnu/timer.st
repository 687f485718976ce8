!ProcessorScheduler methodsFor: 'CliBridge'!

setTimerFor: aSemaphore at: ns
	<primitive: VMpr_Processor_signalAtNanosecondClockValue>
	^self primitiveFailed!

signal: aSemaphore atNanosecondClockValue: ns
	"Replaces the system's method. The virtual machine installs a handler for one alarm, and then sets the timer. If the
	previous timer goes off in between, the next alarm ends the image without a word. So that one is first put off for years."
	self setTimerFor: aSemaphore at: ns + 90000000000000000.
	self setTimerFor: aSemaphore at: ns! !
