CliBridgeObject subclass: #CliBridgeInsertedFrame
	instanceVariableNames: 'context position action'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeInsertedFrame comment: 'A context that can be put into the stack of another process. It awaits the answer of a
message, gives that to a block, and returns what the block answers. It is a copy of an activation of the block in
enter, so no dialect has to make a context by hand. That of a method would alter where a return from an unwind block
leads, in a virtual machine that keeps the methods on the stack while it unwinds them.'!

!CliBridgeInsertedFrame class methodsFor: 'instance creation'!

above: aContext doing: aBlock
	^self new setSender: aContext action: aBlock!

contextRunning: aBlock from: aContext
	"Answers a new top of the stack, which runs the block and returns its value to the context."
	| context |
	context := (self above: aContext doing: [:ignored | aBlock value]) context.
	self platform giveResult: nil to: context.
	^context! !

!CliBridgeInsertedFrame methodsFor: 'initialization'!

setSender: aContext action: aBlock
	action := aBlock.
	self enter.
	position := self platform positionOf: context.
	self platform setSenderOf: context to: aContext! !

!CliBridgeInsertedFrame methodsFor: 'accessing'!

context
	^context!

hasRun
	^(self platform positionOf: context) ~= position! !

!CliBridgeInsertedFrame methodsFor: 'private'!

enter
	[self finish: self copySender] value!

finish: anObject
	^anObject == self ifTrue: [self] ifFalse: [action value: anObject]!

copySender
	context := (self platform senderOf: thisContext) copy! !

CliBridgeObject subclass: #CliBridgeTraps
	instanceVariableNames: 'process frames whenCaught'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTraps comment: 'Catches a process as it returns from a frame, or as it wakes. Until then it runs at full speed,
and keeps its place in any queue. A trap is an inserted frame. One lies under each frame, since a handler or the return
of a block can leave several at once. All methods but caught:in: are sent atomically.'!

!CliBridgeTraps class methodsFor: 'instance creation'!

in: aProcess whenCaught: aBlock
	"The block gets the value that was being returned, once the process is suspended in the frame that receives it."
	^self new setProcess: aProcess whenCaught: aBlock! !

!CliBridgeTraps methodsFor: 'initialization'!

setProcess: aProcess whenCaught: aBlock
	process := aProcess.
	whenCaught := aBlock.
	frames := IdentitySet new! !

!CliBridgeTraps methodsFor: 'setting'!

areSet
	^frames size > 0!

setUnder: aContext
	"And under its senders. A trap must not lead back into a frame that is being left."
	| context sender |
	context := aContext.
	100 timesRepeat: [
		sender := (self platform senderOf: context) ifNil: [^self].
		(self platform isBeingLeft: sender) ifFalse: [self platform setSenderOf: context to: (self trapAbove: sender)].
		context := sender]!

senderOf: aContext
	"As it will be once the traps are removed."
	| sender |
	sender := self platform senderOf: aContext.
	^(self isUnusedTrap: sender) ifTrue: [self senderOf: sender] ifFalse: [sender]!

setOnTop
	"For a process that waits. The virtual machine may write the answer of its wait into the top context."
	| trap |
	trap := self trapAbove: process suspendedContext.
	self platform giveResult: (self platform takeResultFrom: process suspendedContext) to: trap.
	process suspendedContext: trap!

remove
	"A trap stays, and lets the process pass, if the process has entered it or is unwinding to it."
	| context sender remaining targets |
	remaining := frames size.
	context := process suspendedContext.
	(self isUnusedTrap: context) ifTrue: [
		self continueIn: (self platform senderOf: context) with: (self platform takeResultFrom: context).
		context := process suspendedContext].
	context := process == Processor activeProcess ifTrue: [self platform senderOf: thisContext] ifFalse: [context].
	targets := OrderedCollection new.
	[context notNil and: [remaining > 0]] whileTrue: [
		targets addAll: ((self platform objectsIn: context) select: [:each | self platform isContextClass: each class]).
		[sender := self platform senderOf: context.
		(self isUnusedTrap: sender) and: [(targets includes: sender) not]] whileTrue: [
			self platform setSenderOf: context to: (self platform senderOf: sender).
			remaining := remaining - 1].
		context := sender].
	frames := IdentitySet new! !

!CliBridgeTraps methodsFor: 'private'!

trapAbove: aContext
	| frame |
	frame := CliBridgeInsertedFrame above: aContext doing: [:value | self caught: value in: frame].
	frames add: frame.
	^frame context!

isUnusedTrap: aContext
	| frame |
	frame := aContext isNil ifFalse: [self platform receiverOf: aContext].
	^frame class == CliBridgeInsertedFrame and: [(frames includes: frame) and: [frame context == aContext and: [frame hasRun not]]]!

continueIn: aContext with: anObject
	self platform giveResult: anObject to: aContext.
	process suspendedContext: aContext!

caught: anObject in: aFrame
	"Runs in the process. Another takes these frames off its stack, or lets it pass if the traps were removed meanwhile."
	| pass |
	pass := Semaphore new.
	self server
		fork: [self platform atomically: [(frames includes: aFrame) ifTrue: [self stopBelow: aFrame with: anObject] ifFalse: [pass signal]]]
		named: 'trap'
		at: self platform serverPriority.
	pass wait.
	^anObject!

stopBelow: aFrame with: anObject
	process suspend.
	self continueIn: (self platform senderOf: aFrame context) with: anObject; remove.
	whenCaught value: anObject! !
