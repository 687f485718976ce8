CliBridgeSocket subclass: #CliBridgeGnuSocket
	instanceVariableNames: 'handle wakeUp port awaited'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeGnuSocket class instanceVariableNames: 'watcher'!

CliBridgeGnuSocket comment: 'Works on the descriptor, below the streams of the Sockets package, which buffer and can
block the whole image. Like the bridge''s processes, its sockets are not registered for finalization.'!

!CliBridgeGnuSocket class methodsFor: 'accessing'!

watcher
	^watcher ifNil: [watcher := CliBridgeTicker every: 100]! !

!CliBridgeGnuSocket methodsFor: 'initialization'!

setHandle: aSocketImpl
	handle := aSocketImpl.
	handle optionAt: Sockets.TCPSocketImpl tcpNodelay level: Sockets.TCPSocketImpl ipprotoTcp put: 1! !

!CliBridgeGnuSocket methodsFor: 'listening'!

listenOn: fourBytes port: aPort
	handle := self platform atomically: [(Sockets.TCPSocketImpl newFor: Sockets.IPAddress) removeToBeFinalized; yourself].
	handle soReuseAddr: true; bindTo: (Sockets.IPAddress fromBytes: fourBytes) port: aPort.
	(handle isOpen and: [(handle listen: handle fd log: 512) = 0])
		ifFalse: [^self error: 'Cannot listen on port ', aPort printString].
	port := handle localPort!

port
	^port!

accept
	| descriptor |
	(self await: 0) ifFalse: [^nil].
	descriptor := handle accept: handle fd peer: (ByteArray new: 128) addrLen: (CInt gcValue: 128).
	descriptor < 0 ifTrue: [^self broken].
	^self class new setHandle: (Sockets.TCPSocketImpl basicNew setFD: descriptor; yourself)! !

!CliBridgeGnuSocket methodsFor: 'transferring'!

readInto: bytes from: first to: last
	(self await: 0) ifFalse: [^self broken].
	^handle fileOp: 3 with: bytes with: first with: last ifFail: [self broken]!

write: bytes from: first
	| part count |
	part := bytes copyFrom: first to: (bytes size min: first + 262143).
	(self await: 1) ifFalse: [^self broken].
	count := handle send: handle fd buffer: part size: part size flags: self dontWait to: nil size: 0.
	^count > 0 ifTrue: [count] ifFalse: [self broken]! !

!CliBridgeGnuSocket methodsFor: 'closing'!

finishWriting
	"Only the primitive for files has this operation."
	handle isOpen ifTrue: [(FileDescriptor basicNew setFD: handle fd) fileOp: 19 ifFail: [nil]]!

close
	self platform atomically: [(handle notNil and: [handle isOpen]) ifTrue: [handle fileOp: 1 ifFail: [nil]; invalidate]].
	wakeUp isNil ifFalse: [wakeUp signal]!

abandon
	handle invalidate.
	self close! !

!CliBridgeGnuSocket methodsFor: 'private'!

await: direction
	"Direction 0 is reading and 1 is writing. Operation 13 polls and 14 waits, as 1 closes and 3 reads.
	Answers whether the socket is usable."
	[handle isOpen] whileTrue: [
		(handle fileOp: 13 with: direction ifFail: [^true]) = 1 ifTrue: [^true].
		wakeUp := Semaphore new.
		self watch: direction.
		handle isOpen ifTrue: [handle fileOp: 14 with: direction with: wakeUp ifFail: [^handle isOpen]]].
	^false!

watch: direction
	"Now and then the virtual machine loses the signal that a socket is ready."
	| isWatched |
	isWatched := awaited notNil.
	awaited := direction.
	isWatched ifFalse: [self class watcher add: self]!

tick
	handle isOpen ifFalse: [^self class watcher remove: self].
	(handle fileOp: 13 with: awaited ifFail: [1]) = 1 ifTrue: [wakeUp signal]!

dontWait
	"MSG_DONTWAIT, which differs between Linux and the BSDs."
	^(CliBridgeText does: Smalltalk hostSystem contain: 'linux') ifTrue: [16r40] ifFalse: [16r80]! !
