CliBridgeSocket subclass: #CliBridgeVisualWorksSocket
	instanceVariableNames: 'accessor port'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeVisualWorksSocket comment: 'A SocketAccessor. Each wait ends as soon as the socket is ready, and after a while
to see whether it was closed.'!

!CliBridgeVisualWorksSocket methodsFor: 'initialization'!

setAccessor: aSocketAccessor
	"Level 6 is TCP, and its option 1 is TCP_NODELAY."
	accessor := aSocketAccessor.
	self server shield: [accessor setOptionsLevel: 6 name: 1 value: 1]! !

!CliBridgeVisualWorksSocket methodsFor: 'listening'!

listenOn: fourBytes port: aPort
	"On Windows, reusing the address would let a second image bind the same port."
	accessor := OS.SocketAccessor family: OS.SocketAccessor AF_INET type: OS.SocketAccessor SOCK_STREAM.
	self server shield: [self platform isUnix ifTrue: [accessor soReuseaddr: true]].
	accessor
		bindTo: (OS.IPSocketAddress hostAddress: fourBytes port: aPort);
		listenFor: 128.
	port := aPort = 0 ifTrue: [accessor getName port] ifFalse: [aPort]!

port
	^port!

accept
	[(accessor ifNil: [^nil]) readWaitWithTimeoutMs: 500] whileTrue.
	^self class new setAccessor: (accessor ifNil: [^nil]) accept! !

!CliBridgeVisualWorksSocket methodsFor: 'transferring'!

readInto: bytes from: first to: last
	[self open readWaitWithTimeoutMs: 500] whileTrue.
	^self open readInto: bytes startingAt: first for: last - first + 1!

write: bytes from: first
	[self open writeWaitWithTimeoutMs: 500] whileTrue.
	^self open writeFrom: bytes startingAt: first for: (bytes size - first + 1 min: 262144)! !

!CliBridgeVisualWorksSocket methodsFor: 'closing'!

finishWriting
	self server shield: [self open shutdown: 1]!

close
	| closing |
	closing := accessor ifNil: [^self].
	accessor := nil.
	self server shield: [closing close]!

abandon
	accessor := nil! !

!CliBridgeVisualWorksSocket methodsFor: 'private'!

open
	^accessor ifNil: [self broken]! !
