CliBridgeObject subclass: #CliBridgeTicker
	instanceVariableNames: 'interval clients running'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTicker comment: 'Sends tick to its clients at intervals, from above the priority of any job. It enforces
deadlines only: no reply waits for a tick. With no clients it has no process.'!

!CliBridgeTicker class methodsFor: 'instance creation'!

every: milliseconds
	^self new setInterval: milliseconds! !

!CliBridgeTicker methodsFor: 'initialization'!

setInterval: milliseconds
	interval := milliseconds.
	clients := OrderedCollection new.
	running := false! !

!CliBridgeTicker methodsFor: 'accessing'!

add: aClient
	"In one step, because the caller may be a process of the application that gets no other turn."
	self platform atomically: [
		clients add: aClient.
		running ifFalse: [
			running := true.
			self server fork: [self run] named: 'ticker']]!

remove: aClient
	self platform atomically: [clients remove: aClient ifAbsent: [nil]]!

clients
	^self platform atomically: [clients asArray]!

isEmpty
	^clients isEmpty! !

!CliBridgeTicker methodsFor: 'private'!

run
	[[self platform sleep: interval.
	self clients do: [:each | self tick: each].
	self platform atomically: [running := clients isEmpty not]] whileTrue]
		ifCurtailed: [running := false]!

tick: aClient
	self server shield: [aClient tick]! !
