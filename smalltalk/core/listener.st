CliBridgeObject subclass: #CliBridgeListener
	instanceVariableNames: 'socket address port requiresKey strangers admitted pausing'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeListener comment: 'Accepts connections on one port. Connections that have yet to show a key (strangers) have
a limit of their own, at which the oldest is closed, so they cannot keep out a client that has the key.'!

!CliBridgeListener methodsFor: 'initialization'!

initialize
	requiresKey := true.
	strangers := OrderedCollection new.
	admitted := OrderedCollection new.
	pausing := Semaphore new.
	pausing signal! !

!CliBridgeListener methodsFor: 'accessing'!

address
	^address!

port
	^port!

requiresKey
	^requiresKey!

requireKey
	requiresKey := true!

isRunning
	^socket notNil! !

!CliBridgeListener methodsFor: 'starting and stopping'!

listenOn: fourBytes port: aPort requiringKey: aBoolean
	| opened |
	address := fourBytes.
	requiresKey := aBoolean.
	opened := self platform socketClass new.
	[opened listenOn: fourBytes port: aPort] ifCurtailed: [opened close].
	port := opened port.
	socket := opened!

start
	| opened |
	opened := socket.
	self server fork: [self acceptFrom: opened] named: 'listener'!

stop
	"A request that is running is still answered."
	| closing |
	closing := socket ifNil: [^self].
	socket := nil.
	closing close.
	self connections do: [:each | each closeUnlessBusy]!

abandon
	| stale |
	stale := socket ifNil: [^self].
	socket := nil.
	stale abandon! !

!CliBridgeListener methodsFor: 'connections'!

admit: aConnection
	"Answers whether there is room for it. The admitted are kept in the order of their last requests."
	^self platform atomically: [
		((admitted remove: aConnection ifAbsent: [nil]) notNil or: [self makeRoom]) and: [
			strangers remove: aConnection ifAbsent: [nil].
			admitted add: aConnection.
			true]]!

forget: aConnection
	self platform atomically: [
		strangers remove: aConnection ifAbsent: [nil].
		admitted remove: aConnection ifAbsent: [nil]]!

pause
	"Connections that throw input away pause one after another, so no flood holds up the application. A lower priority
	would not do: a busy application could starve a connection that holds one of the image's locks."
	pausing wait.
	[self platform sleep: 1] ensure: [pausing signal]! !

!CliBridgeListener methodsFor: 'printing'!

printOn: aStream
	aStream nextPutAll: 'CliBridge ', (self isRunning ifTrue: ['on port ', port printString] ifFalse: ['stopped'])! !

!CliBridgeListener methodsFor: 'private'!

makeRoom
	"Answers whether there is room now. A link that dies silently leaves its idle connections behind, and they must not
	keep their successors out."
	| idle |
	admitted size < (self limit: #connections) ifTrue: [^true].
	idle := admitted detect: [:each | each isIdle] ifNone: [^false].
	admitted remove: idle.
	idle expire.
	^true!

connections
	^self platform atomically: [strangers asArray, admitted asArray]!

acceptFrom: aSocket
	"Accepting fails while the process has no free file descriptor; the pause lets some be closed."
	[socket == aSocket] whileTrue: [
		(self server shield: [self welcome: aSocket accept]) ifFalse: [self platform sleep: 100].
		Processor yield]!

welcome: aSocket
	| connection oldest |
	aSocket isNil ifTrue: [^self].
	connection := CliBridgeConnection on: aSocket for: self.
	self platform atomically: [
		strangers add: connection.
		strangers size > (self limit: #strangers) ifTrue: [oldest := strangers removeFirst]].
	oldest isNil ifFalse: [oldest close].
	self server fork: [connection serve] named: 'connection'! !
