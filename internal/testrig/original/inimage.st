Object subclass: #CliBridge
	instanceVariableNames: 'socket serverProcess port requireAuth'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridge class instanceVariableNames: 'default apiKey previousSources'!

CliBridge comment: 'For GNU Smalltalk: a server with the variables and the habits of an early CLI Bridge, which has no
EVAL64. It knows only what an upgrade needs.'!

!CliBridge class methodsFor: 'starting'!

startWithKey: aKey
	apiKey := aKey.
	^default := self new startOn: 0!

default
	^default!

apiKey
	^apiKey! !

!CliBridge methodsFor: 'starting'!

port
	^port!

startOn: aPort
	| listening |
	requireAuth := self class apiKey notNil.
	listening := socket := Sockets.ServerSocket port: aPort queueSize: 32 bindTo: Sockets.IPAddress loopbackHost.
	port := socket port.
	serverProcess := [[listening waitForConnection. self welcome: listening accept] repeat] forkAt: Processor userBackgroundPriority!

stop
	"Connections that have been accepted stay open."
	serverProcess suspend.
	socket close.
	socket := serverProcess := nil! !

!CliBridge methodsFor: 'serving'!

welcome: client
	client isNil ifTrue: [^self].
	[[[client atEnd ifFalse: [client nextPutAll: (self answerLine: (client upTo: Character lf)); nextPut: Character cr; flush]]
		on: Error do: [:error | error return]] ensure: [client close].
	Processor activeProcess suspend] fork!

answerLine: aString
	| line key |
	line := aString readStream.
	(aString startsWith: 'AUTH:') ifTrue: [key := (line upTo: $ ) allButFirst: 5].
	(requireAuth and: [key ~= self class apiKey]) ifTrue: [^'{"code":"AUTH_FAILED","message":"Invalid API key","status":"error"}'].
	^self answer: (line upTo: $ ) with: line upToEnd!

answer: aCommand with: aString
	| value |
	aCommand = 'PING' ifTrue: [^self ok: '"pong"'].
	aCommand = 'CLASSES' ifTrue: [^self ok: '[]'].
	aCommand = 'CLASS' ifTrue: [
		^(Smalltalk includesKey: aString asSymbol)
			ifTrue: [self ok: '{"name":', (self quote: aString), '}']
			ifFalse: [self refuse: 'Class not found: ', aString]].
	aCommand = 'EVAL' ifFalse: [^self refuse: 'Unknown command: ', aCommand].
	[value := nil perform: (UndefinedObject compile: 'originalDoIt [^[', aString, '] value]') selector]
		on: Error do: [:error | ^self refuse: 'Evaluation error: ', error messageText].
	^self ok: '{"result":', (self quote: value printString), ',"class":', (self quote: value class name), '}'!

ok: json
	^'{"data":', json, ',"status":"ok"}'!

refuse: aString
	^'{"message":', (self quote: aString), ',"status":"error"}'!

quote: aString
	^'"', ((aString asString copyReplaceAll: '\' with: '\\') copyReplaceAll: '"' with: '\"'), '"'! !
