CliBridgeObject subclass: #CliBridgeConnection
	instanceVariableNames: 'socket listener reader deadline persistent busy idle held person proof running dismissed'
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

proof
	"That this server has the key of the present request. Nil if it needs none."
	^proof!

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

dismiss
	"Its person has lost access. What was sent is stopped, even if it is still arriving."
	dismissed := true.
	running isNil ifFalse: [running job cancel]!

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
	access == #stale ifTrue: [^self challenge].
	(listener admit: self) ifFalse: [^self turnAway: 'BUSY' because: 'Too many connections'].
	self allow: #idleSeconds.
	line := reader readLine ifNil: [
		^self turnAway: 'TOO_LARGE' because: 'The request is larger than ', (self limit: #requestBytes) printString, ' bytes'].
	dismissed == true ifTrue: [^self turnAway: 'AUTH_FAILED' because: 'Invalid API key'].
	request := CliBridgeRequestLine on: line.
	request isHttp ifTrue: [^false].
	request isWellFormed ifFalse: [^self turnAway: 'BAD_REQUEST' because: 'Not a request'].
	^self answer: (CliBridgeRequest for: request from: self readOnly: access == #read)!

readAccess
	"The credential is not kept, or a snapshot would save it."
	| key credential |
	key := reader readKey.
	person := proof := nil.
	dismissed := false.
	listener requiresKey ifFalse: [^#write].
	key isNil ifTrue: [^#missing].
	credential := (self server keys credentialFor: key) ifNil: [^(CliBridgeCredential isToken: key) ifTrue: [#stale] ifFalse: [#wrong]].
	person := credential person.
	proof := credential proof.
	person isNil ifFalse: [self server shield: [self platform atomically: [self server keys people noteUseBy: person]]].
	^credential access!

challenge
	"The token is of another key, or for an earlier start of the bridge."
	^self turnAway: ((CliBridgeRefusal code: 'AUTH_FAILED' message: 'Invalid API key') at: 'challenge' put: self server keys challenge; yourself)!

answer: aRequest
	"The reply to HELLO waits for that to a request which came with it. As a packet of its own, it would make
	Nagle's algorithm in an SSH server hold back the second for a round trip."
	| isFirst reply |
	busy := true.
	deadline := nil.
	isFirst := persistent not.
	running := aRequest.
	reply := self replyTo: aRequest.
	running := nil.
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
	^self turnAway: (CliBridgeRefusal code: aCode message: aString)!

turnAway: aRefusal
	self send: (CliBridgeJsonWriter lineFor: aRefusal reply).
	self linger.
	^false!

linger
	"Closing a socket that has unread input resets the connection, which can cost the client its reply."
	deadline := CliBridgeDeadline inSeconds: 1.
	socket finishWriting.
	[reader discard: 32] whileTrue: [listener pause]! !
