Object subclass: #CliBridge
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridge comment: 'Lets the clibridge program browse, edit and evaluate code in this image. These are all of its entry
points.
	CliBridge startWithAuthOn: 9999.
	CliBridge default stop.'!

!CliBridge class methodsFor: 'starting'!

start
	^self startOn: 9999!

startOn: aPort
	"On loopback. Needs no key unless one was given with apiKey: or readOnlyKey:, or by a rotation.
	Port 0 is any free port."
	^self server listenOn: self server loopback port: aPort requiringKey: false!

startWithAuthOn: aPort
	^self server listenOn: self server loopback port: aPort requiringKey: true!

startWithAuthOn: aPort address: aString
	"On the given IPv4 address. Keys and code cross that network unencrypted."
	^self server listenOn: (self bytesOfAddress: aString) port: aPort requiringKey: true!

default
	"The latest bridge, which understands port, isRunning and stop. Nil before the first start."
	^self server listener! !

!CliBridge class methodsFor: 'keys'!

apiKey
	"The one given, else CLIBRIDGE_API_KEY, else ~/.clibridge/api-key, which is made if need be. A rotated key takes the
	place of the one that it has retired."
	^(self server keys requireKeyIn: self server folder) copy!

apiKey: aString
	self server keys key: aString.
	self server keysChanged!

resetApiKey
	"Forgets the key, so that the environment and the key file are read again."
	self server keys key: nil!

readOnlyKey: aString
	"Nil goes back to CLIBRIDGE_READ_KEY."
	self server keys readKey: aString.
	self server keysChanged! !

!CliBridge class methodsFor: 'errors'!

record: anException
	"Send this from a handler, while the stack is still there. It never fails."
	self server shield: [self server errors record: anException]!

recordUnhandledErrors
	"Records the unhandled errors of every process. The image then deals with each as it did before."
	self recordUnhandledErrors: true!

recordUnhandledErrors: aBoolean
	self server errors recordUnhandled: aBoolean! !

!CliBridge class methodsFor: 'limits'!

limit: aSymbol put: anInteger
	self server limits at: aSymbol put: anInteger! !

!CliBridge class methodsFor: 'private'!

server
	^CliBridgeServer current!

bytesOfAddress: aString
	| numbers |
	numbers := (CliBridgeText split: aString at: $.) collect: [:each |
		(each size <= 3 and: [CliBridgeText isDigits: each]) ifTrue: [CliBridgeText integerFrom: each] ifFalse: [256]].
	(numbers size = 4 and: [(numbers select: [:each | each > 255]) isEmpty])
		ifFalse: [^self error: 'Expected an IPv4 address such as 10.0.0.5'].
	^ByteArray with: (numbers at: 1) with: (numbers at: 2) with: (numbers at: 3) with: (numbers at: 4)! !
