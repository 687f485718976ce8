CliBridgeObject subclass: #CliBridgeConnection
	instanceVariableNames: 'socket listener reader deadline persistent busy idle held person'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeConnection comment: 'Serves one client: one request, or after HELLO many. Whenever it waits for the client it
has a deadline, at which the ticker closes its socket.'!

!CliBridgeConnection class methodsFor: 'instance creation'!

on: aSocket for: aListener
	^self new setSocket: aSocket listener: aListener! !

!CliBridgeConnection methodsFor: 'initialization'!

setSocket: aSocket listener: aListener
	socket := aSocket.
	listener := aListener.
	reader := CliBridgeLineReader on: aSocket.
	persistent := busy := idle := false.
	self allow: #firstRequestSeconds! !

!CliBridgeConnection methodsFor: 'serving'!

serve
	self server connections add: self.
	[[listener isRunning and: [reader awaitRequest and: [self serveRequest]]] whileTrue.
	held isNil ifFalse: [self send: (ByteArray new: 0)]]
		ensure: [
			self server connections remove: self.
			listener forget: self.
			self close]!

stayOpen: aBoolean
	persistent := aBoolean!

person
	"Whose personal key the present request has, or nil."
	^person!

isIdle
	^idle!

send: aReply
	"The deadline is for the client to take any of it, so a slow link is no failure."
	| bytes sent |
	bytes := held isNil ifTrue: [aReply] ifFalse: [held, aReply].
	held := nil.
	sent := 0.
	[sent < bytes size] whileTrue: [
		self allow: #writeSeconds.
		sent := sent + (socket write: bytes from: sent + 1)].
	deadline := nil! !

!CliBridgeConnection methodsFor: 'closing'!

tick
	| current |
	current := deadline.
	(current notNil and: [current hasPassed]) ifTrue: [self close]!

close
	socket close!

expire
	"Unlike closing, this never waits. The next tick closes the socket."
	deadline := CliBridgeDeadline in: 0!

closeUnlessBusy
	busy ifFalse: [self close]!

abandon
	socket abandon! !

!CliBridgeConnection methodsFor: 'private'!

allow: aLimit
	deadline := CliBridgeDeadline inSeconds: (self limit: aLimit)!

serveRequest
	"Answers whether to wait for another."
	| access line request |
	idle := false.
	access := self readAccess.
	access == #missing ifTrue: [^self turnAway: 'AUTH_REQUIRED' because: 'Authentication required'].
	access == #wrong ifTrue: [^self turnAway: 'AUTH_FAILED' because: 'Invalid API key'].
	(listener admit: self) ifFalse: [^self turnAway: 'BUSY' because: 'Too many connections'].
	self allow: #idleSeconds.
	line := reader readLine ifNil: [
		^self turnAway: 'TOO_LARGE' because: 'The request is larger than ', (self limit: #requestBytes) printString, ' bytes'].
	request := CliBridgeRequestLine on: line.
	request isHttp ifTrue: [^false].
	request isWellFormed ifFalse: [^self turnAway: 'BAD_REQUEST' because: 'Not a request'].
	^self answer: (CliBridgeRequest for: request from: self readOnly: access == #read)!

readAccess
	| key |
	key := reader readKey.
	listener requiresKey ifFalse: [^#write].
	key isNil ifTrue: [^#missing].
	^(self server keys accessFor: key) ifNil: [#wrong]!

answer: aRequest
	"The reply to HELLO waits for that to a request which came with it. As a packet of its own, it would make
	Nagle's algorithm in an SSH server hold back the second for a round trip."
	| isFirst reply |
	busy := true.
	deadline := nil.
	isFirst := persistent not.
	reply := self replyTo: aRequest.
	(isFirst and: [persistent and: [reader hasWholeLine]]) ifTrue: [held := reply] ifFalse: [self send: reply].
	busy := false.
	idle := persistent and: [reader hasUnread not].
	self allow: #idleSeconds.
	(persistent not and: [reader hasUnread]) ifTrue: [self linger].
	^persistent!

replyTo: aRequest
	^self platform guard: [^aRequest answer] onFailure: [:exception |
		^CliBridgeJsonWriter lineFor: (CliBridgeRefusal code: 'INTERNAL' message: (self platform messageOf: exception) asString) reply]!

turnAway: aCode because: aString
	(aCode = 'AUTH_REQUIRED' and: [(CliBridgeRequestLine on: reader lineSoFar) isHttp]) ifTrue: [^false].
	self send: (CliBridgeJsonWriter lineFor: (CliBridgeRefusal code: aCode message: aString) reply).
	self linger.
	^false!

linger
	"Closing a socket that has unread input resets the connection, which can cost the client its reply."
	deadline := CliBridgeDeadline inSeconds: 1.
	socket finishWriting.
	[reader discard: 32] whileTrue: [listener pause]! !
