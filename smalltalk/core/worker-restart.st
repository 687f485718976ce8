CliBridgeStepper subclass: #CliBridgeWorkerRestart
	instanceVariableNames: 'home loop loopEnd'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeWorkerRestart comment: 'Puts a running process of the application onto the present code of a method that it
loops in. To leave the method at any moment could leave a piece of work half done. So the process first comes to the end
of a turn of its loop, or is found waiting for the next one. Whatever happens, it is the application''s again afterwards.'!

!CliBridgeWorkerRestart methodsFor: 'restarting'!

restartAt: aBlock
	"The block answers a frame, or nil for the outermost that runs old code. Answers the label of the method."
	| target |
	[self platform atPriority: self platform serverPriority do: [
		debuggee suspend.
		target := aBlock value ifNil: [self outdatedFrame].
		home := self homeOf: target.
		self findLoop].
	self awaitRestThen: [self restart: target].
	self canGoOn ifFalse: [
		self refuse: 'REFUSED' because: self title, ' has left ', (self platform labelOf: home), ', but has not begun it again yet']]
			ensure: [debuggee state == #released ifFalse: [debuggee release]].
	^self platform labelOf: home! !

!CliBridgeWorkerRestart methodsFor: 'private'!

title
	^'Process ', debuggee number printString!

outdatedFrame
	| outdated methods |
	outdated := (stack framesFrom: debuggee topContext limit: 1000) select: [:each | each place isOutdated].
	outdated isEmpty ifTrue: [
		self refuse: 'REFUSED' because: self title, ' runs no old code. To begin a method again all the same, give its frame'].
	methods := outdated select: [:each | self platform isMethodFrame: each context].
	methods isEmpty ifTrue: [
		self refuse: 'REFUSED' because: self title, ' runs old code only in ', (self platform labelOf: outdated last context),
			', whose method has returned. Only a new block gets the new code: end the process, and have the application start another'].
	^methods last!

contextsAbove: aContext
	| contexts context |
	contexts := OrderedCollection new.
	context := self top.
	[context isNil or: [context == aContext]] whileFalse: [
		contexts add: context.
		context := self platform senderOf: context].
	^contexts!

findLoop
	"The outermost, at or above the method. It may be in a block, or in the system's method that repeats a block."
	| ends |
	((self contextsAbove: home) add: home; yourself) do: [:each |
		((self isOwn: each) or: [stack isControlStructure: each]) ifTrue: [
			ends := (self platform backwardJumpsIn: each) select: [:end | end >= (self platform positionOf: each)].
			ends isEmpty ifFalse: [loop := each. loopEnd := ends last]]].
	loop isNil ifTrue: [
		self refuse: 'REFUSED' because: self title, ' is in no loop of ', (self platform labelOf: home),
			'. To begin that again in the middle of its work, suspend the process first']!

isOwn: aContext
	^(self platform homeMethodOf: aContext) == home method or: [
		(self isWorthStoppingIn: aContext) and: [((self platform receiverOf: aContext) class inheritsFrom: Collection) not]]!

awaitRestThen: aBlock
	[deadline hasPassed] whileFalse: [
		self finishesTurn ifTrue: [^aBlock value].
		(debuggee isHeld and: [self top == loop or: [(self calleeOf: loop) notNil]])
			ifFalse: [self refuse: 'REFUSED' because: self title, ' has left its loop by itself, and was not restarted'].
		self platform atPriority: self platform serverPriority do: [self isIdle ifTrue: [^aBlock value]]].
	self refuse: 'REFUSED' because: self title, ' did not finish a turn of its loop in time, and runs on in the old code. ',
		'Give it longer or, to restart it in the middle of its work, suspend it first'!

finishesTurn
	"Runs one instruction of the loop, or what that has called for up to a second."
	| before |
	(debuggee isBetweenInstructions and: [self top == loop]) ifTrue: [
		debuggee noteStep: (CliBridgeStop because: #step).
		before := self platform positionOf: loop.
		debuggee step ifTrue: [^before >= loopEnd and: [self top == loop and: [(self platform positionOf: loop) < before]]]].
	debuggee runUntil: (CliBridgeDeadline in: 1000) after: [self trapReturnTo: loop].
	^false!

isIdle
	"It waits for its next piece of work: at a queue, at a semaphore of the loop's own, or in a pause that ends the turn."
	| contexts own |
	(debuggee stop reason == #deadline and: [(self platform stateOf: debuggee process) = 'waiting']) ifFalse: [^false].
	contexts := (self contextsAbove: loop) add: loop; yourself.
	(self any: contexts is: [:each | (self platform selectorOf: each) = 'critical:']) ifTrue: [^false].
	(self any: contexts is: [:each | (self platform ownerOf: each) == SharedQueue and: [(self platform selectorOf: each) = 'next']])
		ifTrue: [^true].
	own := contexts select: [:each | self isOwn: each].
	own size = 1 ifFalse: [^false].
	^(self any: contexts is: [:each | (self platform ownerOf: each) == Delay]) not or: [self endsTurn: own first]!

endsTurn: aContext
	"Whether it has nothing more to send. After a block, there is its return or the message that repeats it."
	| ahead |
	ahead := (debuggee sources tableAt: (CliBridgePlace of: aContext))
		select: [:each | each value notNil and: [each key >= (self platform positionOf: aContext)]].
	^aContext == loop ifTrue: [(ahead select: [:each | each key < loopEnd]) isEmpty] ifFalse: [ahead size = 1]!

any: contexts is: aBlock
	^(contexts detect: aBlock ifNone: [nil]) notNil! !
