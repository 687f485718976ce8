CliBridgeObject subclass: #CliBridgeSqueakStep
	instanceVariableNames: 'process context receiver'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakStep comment: 'Runs one instruction of a suspended process. Squeak''s own simulation does most of that, but
it must not try a primitive: the virtual machine now and then takes one that has failed there for a success, and loses
its stack. So the process runs a primitive itself, in a frame of the bridge''s, which is never stepped through.

The simulation runs in the debugger''s process. Code learns which process it is in only from the scheduler, so the
stepped process runs the scheduler''s accessors itself too.'!

!CliBridgeSqueakStep class methodsFor: 'instance creation'!

in: aProcess
	^self new setProcess: aProcess! !

!CliBridgeSqueakStep methodsFor: 'initialization'!

setProcess: aProcess
	process := aProcess.
	context := aProcess suspendedContext! !

!CliBridgeSqueakStep methodsFor: 'stepping'!

run
	"The simulation reads a variable by a message, which a proxy would pass on."
	| instruction class arguments |
	(context receiver class includesBehavior: Object)
		ifFalse: [self refuse: 'UNSUPPORTED' because: 'This image cannot step through the methods of a proxy; step out'].
	instruction := context peekInstruction.
	instruction selector == #send:super:numArgs: ifFalse: [^self simulate: instruction].
	context nextInstruction.
	arguments := ((1 to: instruction arguments last) collect: [:each | context pop]) reversed.
	receiver := context pop.
	class := instruction arguments second ifTrue: [context method methodClass superclass] ifFalse: [receiver class].
	process suspendedContext: (self send: instruction arguments first with: arguments from: class).
	self storeBlockArguments! !

!CliBridgeSqueakStep methodsFor: 'private'!

simulate: anInstruction
	"A process may be held inside a method of the scheduler."
	process step.
	(anInstruction selector == #pushReceiverVariable: and: [context receiver == Processor and: [context top == Processor activeProcess]])
		ifTrue: [context pop; push: process]!

send: aSelector with: arguments from: aClass
	"Answers the new top of the stack. The virtual machine never looks up these two selectors."
	| method |
	aSelector == #== ifTrue: [^self answer: receiver == arguments first].
	aSelector == #class ifTrue: [^self answer: receiver class].
	method := (aClass lookupSelector: aSelector) ifNil: [
		^self send: #doesNotUnderstand: with: (Array with: (Message selector: aSelector arguments: arguments)) from: aClass].
	(#(0 198 199) includes: method primitive)
		ifTrue: [^MethodContext sender: context receiver: receiver method: method arguments: arguments].
	^self send: aSelector with: arguments from: aClass primitive: method primitive!

send: aSelector with: arguments from: aClass primitive: number
	"Primitive 80 makes a block, 81 and 82 run one, and 83 and 84 perform a selector. Those above 255 and below 520 only
	answer a constant or a variable."
	| passed send |
	passed := (number = 82 or: [number = 84]) ifTrue: [arguments last] ifFalse: [number = 83 ifTrue: [arguments allButFirst] ifFalse: [arguments]].
	((number between: 81 and: 82) and: [self canEnterBlockWith: passed]) ifTrue: [^receiver pushArgs: passed from: context].
	((number between: 83 and: 84) and: [self canPerform: arguments first with: passed])
		ifTrue: [^self send: arguments first with: passed from: receiver class].
	(number = 80 or: [(receiver class includesBehavior: Object) not])
		ifTrue: [^context send: aSelector to: receiver with: arguments super: false].
	send := [receiver perform: aSelector withArguments: arguments inSuperclass: aClass].
	(((number between: 256 and: 519) and: [receiver ~~ Processor]) or: [self isArithmetic: number with: arguments])
		ifTrue: [^self answer: send value].
	^CliBridgeInsertedFrame contextRunning: send from: context!

canEnterBlockWith: arguments
	^arguments class == Array and: [receiver numArgs = arguments size and: [receiver sender isNil]]!

canPerform: aSelector with: arguments
	^aSelector isSymbol and: [arguments class == Array and: [aSelector numArgs = arguments size]]!

isArithmetic: aPrimitiveNumber with: arguments
	"Adding, comparing and multiplying small integers raises no error. Loops would step slowly without this."
	^(aPrimitiveNumber between: 1 and: 9) and: [arguments first class == SmallInteger]!

answer: anObject
	^context push: anObject; yourself!

storeBlockArguments
	"A block has its arguments only once its first instructions have stored them."
	| top |
	top := process suspendedContext.
	(top class == BlockContext and: [top pc = top startpc]) ifTrue: [top numArgs timesRepeat: [process step]]! !
