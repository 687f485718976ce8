Object subclass: #CliBridgeTrialInstaller
	instanceVariableNames: 'finishing switching failure earlierClasses earlierMethods earlierState takeOver entryPoints transcriptTarget files failedCapabilities'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTrialInstaller class instanceVariableNames: 'current'!

CliBridgeTrialInstaller comment: 'Does the work of "clibridge upgrade" inside the image. That loads a trial copy of the
new server, whose class names begin with CliBridgeTrial, and verifies it. This class then loads the real one, takes it
back if it fails, and removes the trial and itself. It is loaded first and finds other classes by name, so that it can
also remove a trial that has loaded only in part.'!

!CliBridgeTrialInstaller class methodsFor: 'accessing'!

current
	current isNil ifTrue: [current := self basicNew. current noteSystem].
	^current! !

!CliBridgeTrialInstaller methodsFor: 'steps'!

startBuild: aString key: aKey
	"Answers the trial's port. A trial that its connector has lost removes itself after half an hour."
	| server |
	server := self serverNamed: #CliBridgeTrialServer build: aString.
	server keys key: aKey.
	server listenOn: server loopback port: 0 requiringKey: true.
	server fork: [self awaitExpiry] named: 'trial'.
	^server listener port!

turnOff: capabilities
	"In the server that the switch loads."
	failedCapabilities := capabilities!

switchToBuild: aString load: loadBlock entryPoints: entryBlock
	"Runs in a process of its own, which neither a deadline nor a lost link stops half way. Its priority keeps the
	old server's requests from running on a mixture of old and new methods."
	| done |
	done := Semaphore new.
	switching := true.
	(self currentOf: #CliBridgeTrialServer)
		fork: [
			[failure := self failureOfBuild: aString load: loadBlock.
			failure isNil ifTrue: [entryPoints := entryBlock] ifFalse: [self rollBack]]
				ensure: [switching := false. done signal]]
		named: 'upgrade'
		at: self platform jobPriority + 1.
	done wait.
	failure isNil ifFalse: [self error: failure]!

rollBack
	"Puts the old server back as it was before the switch."
	| classes |
	classes := earlierClasses ifNil: [^self].
	earlierClasses := entryPoints := nil.
	takeOver isNil ifFalse: [takeOver giveBack].
	earlierState isNil ifFalse: [^self restoreOlderServer].
	self stop: #CliBridgeServer platform: #CliBridgePlatform.
	self removeClasses: (self bridgeClasses reject: [:each | classes includes: each])!

finish
	"Completes a switch that has worked, and removes the trial, with what an interrupted verify has left. The entry
	points come last because they replace the original server's class, which cannot be taken back."
	| load |
	finishing := true.
	self stop: #CliBridgeTrialServer platform: #CliBridgeTrialPlatform.
	self await: [switching ~~ true] for: 'the switch'.
	load := entryPoints.
	earlierClasses := entryPoints := nil.
	load isNil ifFalse: [load value].
	self removeFiles.
	self removeClasses: (self classesFrom: 'VerifyScratch' in: 'CliBridge-Scratch').
	self removeClasses: (self classesFrom: 'CliBridgeTrial')! !

!CliBridgeTrialInstaller methodsFor: 'switching'!

failureOfBuild: aString load: aBlock
	self platform
		guard: [
			self noteOldServer.
			aBlock value.
			self serverNamed: #CliBridgeServer build: aString.
			(self globals at: #CliBridgeCapabilities) turnOff: failedCapabilities.
			takeOver := (self globals at: #CliBridgeUpgrade) new.
			takeOver stopOriginal; listen]
		onFailure: [:exception | ^(self platform messageOf: exception) asString].
	^nil!

noteOldServer
	| server |
	earlierClasses := self bridgeClasses.
	server := (self currentOf: #CliBridgeServer) ifNil: [^self].
	earlierState := (1 to: server class instSize) collect: [:index | server instVarAt: index].
	earlierMethods := IdentityDictionary new.
	earlierClasses do: [:each | self noteMethodsOf: each; noteMethodsOf: each class]!

noteMethodsOf: aBehavior
	| methods |
	methods := earlierMethods at: aBehavior put: IdentityDictionary new.
	aBehavior selectors do: [:each |
		methods at: each put: (aBehavior compiledMethodAt: each) -> (self platform protocolOf: each in: aBehavior)]!

restoreOlderServer
	"The earlier methods still fit, because the classes have only gained variables at the end. New classes stay, unused."
	| server reload |
	earlierMethods keysAndValuesDo: [:behavior :methods | self restore: methods in: behavior].
	server := self currentOf: #CliBridgeServer.
	1 to: earlierState size do: [:index | server instVarAt: index put: (earlierState at: index)].
	reload := self globals at: #CliBridgeReload ifAbsent: [^self].
	"Lets the requests go on that wait for the load. Their deadline is the last variable, and its setter may be gone."
	reload instVarAt: reload class instSize put: nil!

restore: methods in: aBehavior
	methods keysAndValuesDo: [:selector :each | self platform reinstall: each key as: selector in: aBehavior protocol: each value].
	aBehavior selectors asArray do: [:each | (methods includesKey: each) ifFalse: [aBehavior removeSelector: each]]! !

!CliBridgeTrialInstaller methodsFor: 'removing'!

awaitExpiry
	"The removal runs in a process that is not the trial's, as the trial's classes are gone before it ends."
	| deadline |
	deadline := (self globals at: #CliBridgeTrialDeadline) inSeconds: 1800.
	[finishing == true or: [deadline hasPassed]] whileFalse: [(Delay forMilliseconds: 200) wait].
	finishing == true ifFalse: [[[self finish] on: Error do: [:error | error return: nil]] forkAt: self platform jobPriority]!

noteFile: aPath
	files isNil ifTrue: [files := Set new].
	files add: aPath!

removeFiles
	"The trial's state folder, which has the shortest path, goes last."
	((files ifNil: [^self]) asSortedCollection: [:a :b | a size >= b size])
		do: [:each | [self platform removeFile: each] on: Error do: [:error | error return: nil]]!

stop: serverName platform: platformName
	"Waits for the server's processes, which would fail without their classes. A listener may take half a second to end."
	| server platform |
	server := self currentOf: serverName.
	(server notNil and: [server listener notNil]) ifTrue: [
		server listener stop.
		self await: [server jobs clients isEmpty and: [server connections clients isEmpty]] for: 'a request'.
		(Delay forMilliseconds: 700) wait].
	platform := (self currentOf: platformName) ifNil: [^self].
	[platform watchUnhandledErrors: false] on: Error do: [:error | error return: nil].
	self detach: platform!

await: aBlock for: aString
	1200 timesRepeat: [aBlock value ifTrue: [^self]. (Delay forMilliseconds: 100) wait].
	self error: 'After two minutes, ', aString, ' is still running'!

removeClasses: classes
	"Subclasses go first, and this class last."
	((classes reject: [:each | each == self class]) asSortedCollection: [:a :b | a allSuperclasses size >= b allSuperclasses size])
		do: [:each | self removeClass: each].
	(classes includes: self class) ifTrue: [self removeClass: self class]! !

!CliBridgeTrialInstaller methodsFor: 'private'!

platform
	^self currentOf: #CliBridgeTrialPlatform!

currentOf: aName
	| class |
	class := self globals at: aName ifAbsent: [^nil].
	^(class class includesSelector: #current) ifTrue: [class current] ifFalse: [nil]!

serverNamed: aName build: aString
	| server |
	server := self currentOf: aName.
	((server respondsTo: #build) and: [server build = aString]) ifFalse: [self error: 'The file-in did not load to its end'].
	^server!

bridgeClasses
	| trial |
	trial := self classesFrom: 'CliBridgeTrial'.
	^(self classesFrom: 'CliBridge') reject: [:each | trial includes: each]!

classesFrom: aPrefix
	^self classesFrom: aPrefix in: 'CliBridge'!

classesFrom: aPrefix in: aCategory
	| found value |
	found := OrderedCollection new.
	self globals keys asArray do: [:name |
		(name isSymbol and: [aPrefix, '*' match: name]) ifTrue: [
			value := self globals at: name.
			(value isBehavior and: [value category asString = aCategory]) ifTrue: [found add: value]]].
	^found! !
