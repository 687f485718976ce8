CliBridgeObject subclass: #CliBridgeStop
	instanceVariableNames: 'reason exception context returned ready order arrival'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeStop comment: 'Why a process is held: at an #error, after a #step, #suspended, or at a #deadline. At an error
the process is inside the handler, where it waits to be told how to go on.'!

!CliBridgeStop class methodsFor: 'instance creation'!

because: aReason
	^self new setReason: aReason!

because: aReason in: aContextOrNil
	^(self because: aReason) setContext: aContextOrNil!

at: anException from: aContext
	^(self because: #error) setException: anException signaller: (CliBridgeFailure signallerOf: anException above: aContext)!

returning: anObject
	^(self because: #step) setReturned: anObject! !

!CliBridgeStop methodsFor: 'initialization'!

setReason: aReason
	reason := aReason.
	arrival := CliBridgeDeadline in: 500!

setException: anException signaller: aContext
	exception := anException.
	context := aContext.
	ready := Semaphore new!

setContext: aContext
	context := aContext!

setReturned: anObject
	returned := anObject! !

!CliBridgeStop methodsFor: 'accessing'!

reason
	^reason!

exception
	^exception!

context
	"Where its stack is shown from, or nil for the top."
	^context!

returned
	^returned!

isTooLongInComing
	^arrival hasPassed! !

!CliBridgeStop methodsFor: 'going on'!

checkResumable
	(exception isNil or: [self platform canResume: exception]) ifTrue: [^self].
	self refuse: 'REFUSED' because: 'The process cannot go on after this ', exception class name asString,
		', which is not resumable; restart a frame, or terminate it'!

order: aBlockOrNil
	order := aBlockOrNil.
	ready signal!

awaitOrder
	ready wait.
	^order ifNil: [[self platform resume: exception]]! !
