CliBridgeObject subclass: #CliBridgeStepper
	instanceVariableNames: 'debuggee deadline stack frame line entersCalls returned'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeStepper comment: 'Steps a held process by lines. The instructions of the frame itself run one at a time. What
they call runs at full speed, until a trap catches its return.'!

!CliBridgeStepper class methodsFor: 'instance creation'!

on: aDebuggee until: aDeadline
	^self new setDebuggee: aDebuggee deadline: aDeadline! !

!CliBridgeStepper methodsFor: 'initialization'!

initialize
	stack := CliBridgeStack new.
	entersCalls := false!

setDebuggee: aDebuggee deadline: aDeadline
	debuggee := aDebuggee.
	deadline := aDeadline! !

!CliBridgeStepper methodsFor: 'stepping'!

into: aFrame
	entersCalls := true.
	self over: aFrame!

over: aFrame
	frame := aFrame context.
	line := (aFrame place findLineWith: debuggee sources; line) ifNil: [0].
	(debuggee isBetweenInstructions and: [self top == frame])
		ifTrue: [debuggee noteStep: (CliBridgeStop because: #step)]
		ifFalse: [self runUntilBackIn: frame].
	self stepToLine!

out: aFrame
	"Afterwards, returned is an array with the value that the frame answered, if it returned to its sender."
	| sender |
	frame := aFrame context.
	self platform atomically: [debuggee traps remove. sender := self platform senderOf: frame].
	self runUntilReturnOf: frame.
	(self canGoOn and: [self top == sender]) ifTrue: [returned := Array with: debuggee stop returned].
	self stepToLine!

restart: aFrame
	"The frame returns, with its unwind blocks run, and its sender calls the present method as if for the first time. A
	process that waits must not wake while that is prepared."
	| home method receiver arguments sender |
	self platform atPriority: self platform serverPriority do: [
		home := self homeOf: aFrame.
		receiver := self platform receiverOf: home.
		sender := debuggee traps senderOf: home.
		method := self presentMethodFor: home sentFrom: sender.
		arguments := (self platform valuesOf: home) copyFrom: 1 to: method numArgs.
		debuggee runUntil: deadline after: [debuggee traps setUnder: home. self unwindingTo: (self platform senderOf: home)]].
	(self canGoOn and: [self top == sender]) ifFalse: [^self].
	self platform atomically: [
		self platform takeResultFrom: sender.
		debuggee process suspendedContext: (self platform call: method on: receiver with: arguments from: sender)].
	[self top ~~ sender and: [self top method ~~ method and: [(stack isBridge: self top) and: [debuggee step]]]] whileTrue.
	frame := self top.
	entersCalls := self isExpressionItself: frame.
	line := nil.
	self stepToLine!

returned
	^returned! !

!CliBridgeStepper methodsFor: 'safe places'!

unsafeContextIn: aProcess
	"The outermost of its top contexts in which it should not be held, or nil."
	| context found |
	context := aProcess suspendedContext.
	12 timesRepeat: [
		context isNil ifTrue: [^found].
		(self platform mayHoldSystemLock: context) ifTrue: [found := context].
		context := self platform senderOf: context].
	^found! !

!CliBridgeStepper methodsFor: 'private'!

top
	^debuggee process suspendedContext!

canGoOn
	"Not after an error, a deadline or the end of the process."
	^debuggee isBetweenInstructions and: [debuggee stop reason == #step]!

stepToLine
	[self canGoOn and: [self hasArrived not]] whileTrue: [
		deadline hasPassed ifTrue: [^debuggee noteStep: (CliBridgeStop because: #deadline)].
		self advance]!

hasArrived
	"Having come to another frame, the process stops at the first line that it is about to run there."
	| top ahead |
	top := self top.
	(self isExpressionItself: top) ifTrue: [^false].
	top == frame ifFalse: [
		((self isWorthStoppingIn: top) and: [entersCalls or: [self isFrameGone]]) ifFalse: [^false].
		frame := top.
		line := nil.
		entersCalls := false].
	(debuggee sources tableAt: (CliBridgePlace of: top)) isEmpty ifTrue: [^line isNil or: [line := nil. false]].
	ahead := self lineAhead.
	^ahead notNil and: [ahead ~= line]!

lineAhead
	^(CliBridgePlace of: self top) nextLineWith: debuggee sources!

advance
	| top |
	top := self top.
	(self isEndOfJob: top) ifTrue: [^debuggee runUntil: deadline after: [nil]].
	(top == frame or: [entersCalls and: [self isFrameGone not and: [self leadsToBlock: top]]]) ifTrue: [
		^debuggee step ifFalse: [debuggee runUntil: deadline after: [debuggee traps setOnTop. nil]]].
	(entersCalls or: [self isFrameGone]) ifTrue: [self runUntilReturnOf: top] ifFalse: [self runUntilBackIn: frame]!

isEndOfJob: aContext
	"The expression has returned. A trap from here on would catch the process after its job has finished, and nothing
	would resume it."
	| receiver |
	receiver := self platform receiverOf: aContext.
	^receiver class == CliBridgeJobRunner and: [receiver process == debuggee process and: [(self platform selectorOf: aContext) = 'attempt:']]!

isFrameGone
	^self top ~~ frame and: [(self calleeOf: frame) isNil]!

calleeOf: aContext
	| context sender |
	context := self top.
	[context isNil or: [(sender := self platform senderOf: context) == aContext]] whileFalse: [context := sender].
	^context!

isWorthStoppingIn: aContext
	^((stack isHidden: aContext) or: [self isSystem: aContext]) not!

isSystem: aContext
	"A proxy counts too."
	| class |
	class := (self platform receiverOf: aContext) class.
	^(class == Object or: [class inheritsFrom: Object]) not or: [
		(stack isControlStructure: aContext) or: [(self platform mayHoldSystemLock: aContext) or: [self platform isScheduling: aContext]]]!

isExpressionItself: aContext
	^stack isExpressionItself: aContext!

leadsToBlock: aContext
	"Stepping into one of these goes on to the block that it was given."
	^(stack isSUnit: aContext) or: [
		(self isExpressionItself: aContext) or: [
			(self isSystem: aContext) and: [#('ensure:' 'ifCurtailed:' 'on:do:' 'critical:' 'repeat' 'whileTrue:' 'whileFalse:')
				includes: (self platform selectorOf: aContext)]]]!

runUntilReturnOf: aContext
	debuggee stop checkResumable.
	debuggee runUntil: deadline after: [debuggee traps setUnder: aContext. nil]!

runUntilBackIn: aContext
	debuggee stop checkResumable.
	debuggee runUntil: deadline after: [self trapReturnTo: aContext]!

trapReturnTo: aContext
	"Answers nil, for the process to go on as it would."
	| callee |
	callee := self calleeOf: aContext.
	callee isNil ifTrue: [debuggee traps setOnTop] ifFalse: [debuggee traps setUnder: callee].
	^nil!

unwindingTo: aContext
	^[self platform unwindTo: aContext]!

homeOf: aFrame
	| home |
	home := (self platform scopesOf: aFrame context) last.
	(home method == aFrame place method and: [home == self top or: [(self calleeOf: home) notNil]])
		ifFalse: [self refuse: 'REFUSED' because: 'The method of that block has returned; restart a frame below it'].
	(self platform senderOf: home) isNil ifTrue: [self refuse: 'REFUSED' because: 'That frame has no sender'].
	(self platform isBeingLeft: (self platform senderOf: home))
		ifTrue: [self refuse: 'REFUSED' because: 'The sender of that frame is returning already; restart a frame below it'].
	^home!

presentMethodFor: aContext sentFrom: aSender
	| place symbol class |
	place := CliBridgePlace of: aContext.
	place isExpression ifTrue: [^place method].
	symbol := place selector asSymbol.
	class := (self is: aSender sendingToSuper: aContext)
		ifTrue: [(self platform ownerOf: aSender) superclass]
		ifFalse: [(self platform receiverOf: aContext) class].
	^((class whichClassIncludesSelector: symbol) ifNil: [self refuse: 'NOT_FOUND' because: 'Method not found: ', symbol])
		compiledMethodAt: symbol ifAbsent: [nil]!

is: aSender sendingToSuper: aContext
	"The receiver's class may have gained a method since, which an ordinary message finds, and one to super must not."
	| text |
	(self platform receiverOf: aSender) == (self platform receiverOf: aContext) ifFalse: [^false].
	text := (debuggee sources textAt: (CliBridgePlace of: aSender))
		ifNil: [^(self platform selectorOf: aSender) = (self platform selectorOf: aContext)].
	^CliBridgeText
		does: (CliBridgeText join: (CliBridgeText words: (text collect: [:each | (CliBridgeText isBlank: each) ifTrue: [Character space] ifFalse: [each]])) with: ' ')
		contain: 'super ', (CliBridgeText split: (self platform selectorOf: aContext) at: $:) first! !
