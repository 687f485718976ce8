CliBridgeObject subclass: #CliBridgeProcessNumbers
	instanceVariableNames: 'processes numbers last'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeProcessNumbers comment: 'Gives each process that a reply names a number of its own, which no other gets later. It
keeps no process alive.'!

!CliBridgeProcessNumbers methodsFor: 'initialization'!

initialize
	processes := numbers := #().
	last := 0! !

!CliBridgeProcessNumbers methodsFor: 'accessing'!

of: aProcess
	^(self ofAll: (Array with: aProcess)) at: aProcess!

ofAll: someProcesses
	"Answers a dictionary from process to number."
	| known before |
	^self platform atomically: [
		known := self living.
		before := last.
		someProcesses do: [:each | (known includesKey: each) ifFalse: [known at: each put: (last := last + 1)]].
		last = before ifFalse: [self keep: known].
		known]!

processAt: aNumber
	(self platform atomically: [self living]) keysAndValuesDo: [:process :number | number = aNumber ifTrue: [^process]].
	^nil! !

!CliBridgeProcessNumbers methodsFor: 'private'!

living
	| known each |
	known := IdentityDictionary new.
	1 to: numbers size do: [:index |
		each := processes at: index.
		(each isKindOf: Process) ifTrue: [known at: each put: (numbers at: index)]].
	^known!

keep: aDictionary
	processes := WeakArray new: aDictionary size.
	numbers := OrderedCollection new.
	aDictionary keysAndValuesDo: [:process :number |
		numbers add: number.
		processes at: numbers size put: process]! !

CliBridgeObject subclass: #CliBridgeProcesses
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeProcesses comment: 'Questions about the processes of the image.'!

!CliBridgeProcesses methodsFor: 'naming'!

nameOf: aProcess
	^CliBridgeRedactor new hide: (CliBridgeText cut: (self platform nameOfProcess: aProcess) to: 200)!

titleOf: aProcess
	| name |
	name := self nameOf: aProcess.
	^'process ', (self server processNumbers of: aProcess) printString, (name isEmpty ifTrue: [''] ifFalse: [' "', name, '"'])! !

!CliBridgeProcesses methodsFor: 'testing'!

isBridge: aProcess
	^CliBridgeText does: (self platform nameOfProcess: aProcess) startWith: 'CliBridge '! !

!CliBridgeProcesses methodsFor: 'finding'!

busiest
	"The process of the application that would be running if the bridge were not, or nil."
	| found |
	self platform readyProcesses do: [:each |
		((found isNil or: [each priority >= found priority]) and: [self wasRunning: each])
			ifTrue: [found := each]].
	^found!

describeBusiest
	"Nil unless a process keeps the processor from requests."
	| process contexts |
	process := self busiest ifNil: [^nil].
	process priority > self platform jobPriority ifFalse: [^nil].
	contexts := CliBridgeStack new contextsFrom: process suspendedContext limit: 4.
	^(self titleOf: process), ' has the processor at priority ', process priority printString, ', in ',
		(CliBridgeText join: (contexts collect: [:each | self platform labelOf: each]) with: ' < ')!

listMatching: aPattern withBridge: aBoolean
	"By falling priority. The pattern is looked for in the name of each process, and in the methods on its stack."
	| all numbers holders |
	all := CliBridgeKnownProcesses search select: [:each | aBoolean or: [(self isBridge: each) not]].
	numbers := self server processNumbers ofAll: all.
	all := all collect: [:each | CliBridgeProcessEntry on: each number: (numbers at: each) in: self].
	holders := IdentityDictionary new.
	all do: [:entry | entry locks do: [:each | holders at: each put: entry number]].
	all do: [:each | each findHolderIn: holders].
	^((all select: [:each | each matches: aPattern]) asSortedCollection: [:a :b | a precedes: b]) asArray! !

!CliBridgeProcesses methodsFor: 'private'!

wasRunning: aProcess
	"One that is ready in the middle of a wait has only just been woken, perhaps by the same timer as the bridge."
	| class |
	class := self platform receiverClassOf: (aProcess suspendedContext ifNil: [^false]).
	^class ~~ Delay and: [class ~~ Semaphore and: [(self isBridge: aProcess) not and: [(self platform isVital: aProcess) not]]]! !

CliBridgeObject subclass: #CliBridgeProcessEntry
	instanceVariableNames: 'process number name priority state isBridge labels places semaphore locks waitsFor holder'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeProcessEntry comment: 'One process in a list, as it was when the list was made.'!

!CliBridgeProcessEntry class methodsFor: 'instance creation'!

on: aProcess number: anInteger in: someProcesses
	^self new setProcess: aProcess number: anInteger in: someProcesses! !

!CliBridgeProcessEntry methodsFor: 'initialization'!

setProcess: aProcess number: anInteger in: someProcesses
	| top debuggee |
	process := aProcess.
	number := anInteger.
	name := someProcesses nameOf: aProcess.
	isBridge := someProcesses isBridge: aProcess.
	priority := aProcess priority.
	state := aProcess == Processor activeProcess ifTrue: ['active'] ifFalse: [self platform stateOf: aProcess].
	top := state = 'active' ifTrue: [thisContext] ifFalse: [aProcess suspendedContext].
	self readWaitFrom: (self contextsFrom: top limit: 300).
	debuggee := self server debugger for: aProcess.
	(debuggee notNil and: [debuggee isHeld]) ifTrue: [
		top := debuggee topContext.
		state := 'held'.
		waitsFor := nil].
	isBridge ifTrue: [^self setBridgeStack: top].
	self setStack: top.
	(places size > 0 and: [state = 'ready' or: [debuggee notNil and: [debuggee isBetweenInstructions]]])
		ifTrue: [places first beAheadIf: top]!

setBridgeStack: aContext
	labels := (self contextsFrom: aContext limit: 30) asArray collect: [:each | self platform labelOf: each].
	places := #()!

setStack: aContext
	"Finding lines is slow, so only the first frames get one."
	| frames |
	frames := (CliBridgeStack new framesFrom: aContext limit: 30) asArray.
	labels := frames collect: [:each | each label].
	places := (frames copyFrom: 1 to: (frames size min: 10)) collect: [:each | each place]! !

!CliBridgeProcessEntry methodsFor: 'accessing'!

number
	^number!

priority
	^priority!

locks
	"The semaphores in whose critical section it is."
	^locks!

findHolderIn: aDictionary
	waitsFor = 'lock' ifTrue: [holder := aDictionary at: semaphore ifAbsent: [nil]]! !

!CliBridgeProcessEntry methodsFor: 'testing'!

matches: aPattern
	^(aPattern matches: name) or: [(labels detect: [:each | aPattern matches: each] ifNone: [nil]) notNil]!

precedes: another
	^priority = another priority ifTrue: [number <= another number] ifFalse: [priority > another priority]! !

!CliBridgeProcessEntry methodsFor: 'describing'!

describeWith: someSources
	| description |
	description := CliBridgeJsonObject new
		at: 'process' put: number;
		at: 'name' put: name;
		at: 'priority' put: priority;
		at: 'state' put: state;
		at: 'frames' put: ((1 to: labels size) asArray collect: [:index | self frameAt: index with: someSources]);
		yourself.
	(isBridge or: [self platform isVital: process])
		ifTrue: [description at: 'owner' put: (isBridge ifTrue: ['bridge'] ifFalse: ['system'])].
	waitsFor isNil ifFalse: [description at: 'waitsFor' put: waitsFor].
	holder isNil ifFalse: [description at: 'heldBy' put: holder].
	^description! !

!CliBridgeProcessEntry methodsFor: 'private'!

frameAt: index with: someSources
	| frame |
	frame := CliBridgeJsonObject new at: 'method' put: (labels at: index); yourself.
	^index > places size ifTrue: [frame] ifFalse: [(places at: index) findLineWith: someSources; addTo: frame]!

contextsFrom: aContext limit: count
	| contexts context |
	contexts := OrderedCollection new.
	context := aContext.
	[context isNil or: [contexts size >= count]] whileFalse: [
		contexts add: context.
		context := self platform senderOf: context].
	^contexts!

readWaitFrom: contexts
	"It has a lock if it is inside critical: and has gone on from there into code that is not the semaphore's own."
	| isPastLock owner |
	locks := OrderedCollection new.
	state = 'waiting' ifTrue: [
		semaphore := self platform semaphoreOf: process.
		waitsFor := 'semaphore'].
	isPastLock := state ~= 'waiting'.
	contexts do: [:each |
		owner := self platform ownerOf: each.
		(owner == Semaphore and: [(self platform selectorOf: each) = 'critical:'])
			ifTrue: [isPastLock ifTrue: [locks add: ((self platform receiverOf: each) ifNil: [each])] ifFalse: [waitsFor := 'lock']]
			ifFalse: [
				(isPastLock not and: [owner == Delay]) ifTrue: [waitsFor := 'delay'].
				(owner == Semaphore or: [owner == Processor class or: [self platform isBlockClass: owner]]) ifFalse: [isPastLock := true]]]! !
