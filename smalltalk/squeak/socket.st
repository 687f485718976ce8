CliBridgeSocket subclass: #CliBridgeSqueakSocket
	instanceVariableNames: 'socket port'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakSocket comment: 'Uses Socket''s primitives, because its own methods will not write once the peer has
finished writing.'!

!CliBridgeSqueakSocket methodsFor: 'initialization'!

setSocket: aSocket
	socket := aSocket.
	socket setOption: 'TCP_NODELAY' value: true! !

!CliBridgeSqueakSocket methodsFor: 'listening'!

listenOn: fourBytes port: aPort
	"When binding fails the virtual machine says nothing, and listens on some port of all interfaces."
	socket := Socket newTCP.
	socket listenOn: aPort backlogSize: 512 interface: fourBytes.
	socket isValid ifTrue: [port := socket primSocketLocalPort: socket socketHandle].
	(port notNil and: [(aPort = 0 or: [port = aPort]) and: [self isBoundTo: fourBytes]])
		ifFalse: [self close; error: 'Cannot listen on port ', aPort printString].
	self tenure!

port
	^port!

accept
	| accepted |
	[socket isWaitingForConnection] whileTrue: [self await: socket semaphore for: 1000].
	socket isValid ifFalse: [^nil].
	accepted := socket accept.
	accepted isValid ifFalse: [^self broken].
	^self class new setSocket: accepted! !

!CliBridgeSqueakSocket methodsFor: 'transferring'!

readInto: bytes from: first to: last
	| count |
	[socket isValid ifFalse: [^self broken].
	count := socket primSocket: socket socketHandle receiveDataInto: bytes startingAt: first count: last - first + 1.
	count = 0 and: [socket isConnected]] whileTrue: [
		socket dataAvailable ifFalse: [socket isConnected ifTrue: [self await: socket readSemaphore for: 1000]]].
	^(count = 0 and: [self wasReset]) ifTrue: [self broken] ifFalse: [count]!

write: bytes from: first
	"The virtual machine signals room to write only while the peer has not finished writing."
	| count |
	[socket isValid ifFalse: [^self broken].
	count := socket primSocket: socket socketHandle sendData: bytes startIndex: first count: bytes size - first + 1.
	count = 0] whileTrue: [
		self wasReset ifTrue: [^self broken].
		socket sendDone ifFalse: [self await: socket writeSemaphore for: (socket isConnected ifTrue: [1000] ifFalse: [5])]].
	^count! !

!CliBridgeSqueakSocket methodsFor: 'closing'!

close
	| semaphores |
	socket isNil ifTrue: [^self].
	semaphores := Array with: socket semaphore with: socket readSemaphore with: socket writeSemaphore.
	socket destroy.
	semaphores do: [:each | each isNil ifFalse: [each signal]]! !

!CliBridgeSqueakSocket methodsFor: 'private'!

await: aSemaphore for: milliseconds
	"The time limit only guards against a lost signal."
	aSemaphore isNil ifFalse: [aSemaphore waitTimeoutMSecs: milliseconds]!

tenure
	"What loading the bridge has left in young space would be traced by each of the application's many small collections."
	self tenureNextTime.
	Smalltalk garbageCollectMost!

tenureNextTime
	<primitive: 'primitiveForceTenure'>
	^self!

isBoundTo: fourBytes
	^(socket primSocketLocalAddress: socket socketHandle) asArray = fourBytes asArray!

wasReset
	"EPIPE, or ECONNRESET on the BSDs, Linux or Windows."
	^socket isValid not or: [#(32 54 104 10054) includes: socket socketError]! !
