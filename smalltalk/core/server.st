CliBridgeObject subclass: #CliBridgeServer
	instanceVariableNames: 'limits keys listener commands jobs connections editors undoCopies errors cancelledIds imageId memory memoryExpiry build nextBoost processNumbers debugger transcript history staging fingerprints'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeServer class instanceVariableNames: 'current'!

CliBridgeServer comment: 'The state of the bridge in this image. It outlasts listeners, snapshots and further
file-ins.'!

!CliBridgeServer class methodsFor: 'accessing'!

current
	^current!

installBuild: aString
	current isNil ifTrue: [current := self new].
	current installBuild: aString! !

!CliBridgeServer methodsFor: 'initialization'!

initialize
	limits := CliBridgeLimits new.
	keys := CliBridgeKeys new.
	jobs := CliBridgeTicker every: 20.
	connections := CliBridgeTicker every: 250.
	editors := OrderedCollection new.
	undoCopies := CliBridgeUndoCopies new.
	history := CliBridgeHistory new.
	staging := CliBridgeStaging new.
	fingerprints := CliBridgeFingerprints new.
	errors := CliBridgeErrorLog new.
	cancelledIds := OrderedCollection new.
	nextBoost := CliBridgeDeadline in: 0.
	processNumbers := CliBridgeProcessNumbers new.
	debugger := CliBridgeDebugger new.
	transcript := CliBridgeTranscriptLog new!

installBuild: aString
	"The build is set last, so a file-in that fails does not pass for the new one."
	CliBridgeReload new update: self.
	keys changing: [nil].
	commands := CliBridgeCommandTable new.
	imageId isNil ifTrue: [imageId := self newImageId].
	(self shield: [self platform watchSnapshots]) ifFalse: [self platform log: 'cannot follow snapshots in this image'].
	(listener notNil and: [listener isRunning]) ifTrue: [self tapTranscript].
	self shield: [CliBridgeKnownProcesses search].
	build := aString.
	CliBridgeReload end! !

!CliBridgeServer methodsFor: 'accessing'!

limits
	^limits!

keys
	^keys!

listener
	^listener!

folder
	^CliBridgeStateFolder forPort: (listener isNil ifTrue: [nil] ifFalse: [listener port])!

commands
	^commands!

jobs
	^jobs!

connections
	^connections!

editors
	"The transactions that hold or await the right to change code, in that order."
	^editors!

undoCopies
	^undoCopies!

history
	^history!

staging
	^staging!

fingerprints
	^fingerprints!

errors
	^errors!

imageId
	^imageId!

build
	^build!

processNumbers
	^processNumbers!

debugger
	^debugger!

transcript
	^transcript! !

!CliBridgeServer methodsFor: 'starting'!

loopback
	^ByteArray with: 127 with: 0 with: 0 with: 1!

listenOn: fourBytes port: aPort requiringKey: aBoolean
	"The running listener is stopped only once the new one has started, unless both want the same port."
	| folder fresh |
	(aPort isInteger and: [aPort between: 0 and: 65535]) ifFalse: [^self error: 'A port is a number from 0 to 65535'].
	folder := CliBridgeStateFolder forPort: aPort.
	aBoolean ifTrue: [keys requireKeyIn: folder].
	(listener notNil and: [listener port = aPort]) ifTrue: [listener stop].
	fresh := CliBridgeListener new listenOn: fourBytes port: aPort requiringKey: (aBoolean or: [keys areGivenOrRotatedIn: folder]).
	listener isNil ifFalse: [listener stop].
	listener := fresh.
	keys renew.
	fresh start.
	self tapTranscript.
	self platform log: 'listening on ', (CliBridgeText join: (fourBytes asArray collect: [:each | each printString]) with: '.'),
		':', fresh port printString, (fresh requiresKey ifTrue: [' with a key'] ifFalse: [' without a key']).
	^fresh!

keysChanged
	(listener notNil and: [keys areGiven]) ifTrue: [listener requireKey]! !

!CliBridgeServer methodsFor: 'snapshots'!

aboutToSave
	keys forget.
	self log aboutToSave!

saved
	keys remember; needsSave: false.
	self log saved!

restarted
	"Requests that were running at the snapshot have run on in the old process, and must not run twice."
	| wasRunning |
	keys forget; remember; needsSave: false.
	self log restarted.
	wasRunning := listener notNil and: [listener isRunning].
	wasRunning ifTrue: [self shield: [listener abandon]].
	connections clients do: [:each | self shield: [each abandon]].
	self platform
		atPriority: self platform serverPriority
		do: [jobs clients do: [:each | each isActive ifFalse: [each cancelAtOnce]].
			debugger releaseAll].
	self report: [self resume: wasRunning]! !

!CliBridgeServer methodsFor: 'jobs'!

identify: aJob as: anId
	(self platform atomically: [aJob id: anId. cancelledIds includes: anId])
		ifTrue: [self refuse: 'CANCELLED' because: 'Cancelled before it ran']!

cancel: anId
	| stopped |
	self platform atomically: [
		cancelledIds add: anId.
		cancelledIds size > 1000 ifTrue: [cancelledIds removeFirst]].
	stopped := false.
	jobs clients do: [:each | (each id = anId and: [each cancel]) ifTrue: [stopped := true]].
	^stopped!

bytesInUse
	"Measured once for all the jobs of a tick. Nil where it cannot be."
	(memoryExpiry isNil or: [memoryExpiry hasPassed]) ifTrue: [
		self shield: [memory := self platform bytesInUse].
		memoryExpiry := CliBridgeDeadline in: 15].
	^memory!

grantBoost
	^nextBoost hasPassed and: [nextBoost := CliBridgeDeadline in: 55. true]!

activeJob
	jobs isEmpty ifTrue: [^nil].
	^jobs clients detect: [:each | each isActive] ifNone: [nil]!

noteTranscript: aString
	"The log is nil only while a file-in is loaded over a release that has none."
	transcript isNil ifFalse: [transcript add: aString].
	(self activeJob ifNil: [^self]) noteTranscript: aString! !

!CliBridgeServer methodsFor: 'processes'!

fork: aBlock named: aString
	self fork: aBlock named: aString at: self platform serverPriority!

fork: aBlock named: aString at: aPriority
	(self platform newProcess: [self shield: aBlock] at: aPriority named: 'CliBridge ', aString) resume!

shield: aBlock
	"Answers whether the block ran to its end. An unhandled exception would end some headless images."
	self platform guard: aBlock onFailure: [:exception | CliBridgeFaultLog noteHandled: exception. ^false].
	^true!

report: aBlock
	"Logs why the bridge did not start, for a start that nobody attends."
	self platform guard: aBlock onFailure: [:exception |
		^self shield: [self platform log: 'not started: ', (self platform messageOf: exception) asString]]! !

!CliBridgeServer methodsFor: 'private'!

tapTranscript
	self shield: [self platform hasTranscriptTap ifTrue: [self platform tapTranscript]]!

resume: wasRunning
	| port |
	port := self commandLinePort.
	wasRunning ifTrue: [
		^self
			listenOn: listener address
			port: (port ifNil: [listener port])
			requiringKey: (listener requiresKey or: [port notNil and: [keys areConfigured]])].
	port isNil ifTrue: [^self].
	self listenOn: self loopback port: port requiringKey: (keys areConfigured or: [listener notNil and: [listener requiresKey]])!

commandLinePort
	| parts |
	self platform commandLine do: [:each |
		parts := CliBridgeText split: each asString asLowercase at: $:.
		parts first = '-clibridge' ifTrue: [
			parts size = 1 ifTrue: [^9999].
			(parts size = 2 and: [CliBridgeText isDigits: parts last]) ifFalse: [^self error: 'Expected -clibridge:PORT'].
			^CliBridgeText integerFrom: parts last]].
	^nil!

newImageId
	"It is no secret, so the clocks will do where there is no random source."
	| id |
	self shield: [id := CliBridgeText hex: (self platform randomBytes: 16)].
	id isNil ifFalse: [^id].
	id := Time millisecondClockValue printString.
	self shield: [id := id, '-', self platform unixSeconds printString].
	self shield: [id := id, '-', (self platform hashOf: self platform commandLine printString) printString].
	^id! !
