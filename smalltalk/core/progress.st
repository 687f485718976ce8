CliBridgeObject subclass: #CliBridgeProgress
	instanceVariableNames: 'connection pending sending idle'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeProgress comment: 'Sends progress lines from a process of its own, so that a client that does not read them
holds up neither the job nor its rollback. Such a client misses all but the latest.'!

!CliBridgeProgress class methodsFor: 'instance creation'!

to: aConnection
	^self new setConnection: aConnection! !

!CliBridgeProgress methodsFor: 'initialization'!

setConnection: aConnection
	connection := aConnection.
	sending := Semaphore new.
	idle := Semaphore new! !

!CliBridgeProgress methodsFor: 'reporting'!

report: aJsonObject
	pending := CliBridgeJsonWriter lineFor: aJsonObject.
	sending signal!

start
	self server fork: [[self sendAll] ensure: [idle signal]] named: 'progress'!

finish
	"Returns when the connection is free for the reply."
	pending := #finished.
	sending signal.
	idle wait! !

!CliBridgeProgress methodsFor: 'private'!

sendAll
	| line sent |
	[sending wait.
	(line := pending) == #finished] whileFalse: [
		line == sent ifFalse: [connection send: line].
		sent := line]! !
