CliBridgeObject subclass: #CliBridgeDeadline
	instanceVariableNames: 'allowed elapsed lastReading'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDeadline comment: 'A length of time that runs out. It adds up steps of the millisecond clock, which may wrap
round or start again.'!

!CliBridgeDeadline class methodsFor: 'instance creation'!

in: milliseconds
	^self new allow: milliseconds!

inSeconds: seconds
	^self in: seconds * 1000! !

!CliBridgeDeadline methodsFor: 'initialization'!

initialize
	elapsed := 0.
	lastReading := Time millisecondClockValue! !

!CliBridgeDeadline methodsFor: 'accessing'!

allow: milliseconds
	allowed := milliseconds!

allowed
	^allowed! !

!CliBridgeDeadline methodsFor: 'testing'!

hasPassed
	| now |
	now := Time millisecondClockValue.
	elapsed := elapsed + (now - lastReading max: 0).
	lastReading := now.
	^elapsed >= allowed! !
