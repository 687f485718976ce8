CliBridgeObject subclass: #CliBridgeSocket
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSocket comment: 'A TCP socket, with a subclass for each dialect. Its waits block only the calling process and
have no deadline of their own: closing the socket, from any process, ends them.'!

!CliBridgeSocket methodsFor: 'listening'!

listenOn: fourBytes port: aPort
	"Fails unless the socket is bound to exactly that address and port. Port 0 is any free one."
	^self subclassResponsibility!

port
	^self subclassResponsibility!

accept
	"A connected socket that sends without delay, or nil once this one is closed."
	^self subclassResponsibility! !

!CliBridgeSocket methodsFor: 'transferring'!

readInto: bytes from: first to: last
	"Answers the count, which is 0 at the end of the stream. Fails when the connection is closed or broken."
	^self subclassResponsibility!

write: bytes from: first
	"Writes at least one byte and answers the count, or fails."
	^self subclassResponsibility! !

!CliBridgeSocket methodsFor: 'closing'!

finishWriting
	"Tells the peer that no more will come, where the dialect can."
	^self!

close
	"May be sent more than once."
	^self subclassResponsibility!

abandon
	"The socket is from before a restart of the image, so its handle may be somebody else's by now."
	self close! !

!CliBridgeSocket methodsFor: 'private'!

broken
	^self error: 'The connection is closed'! !
