!CliBridgeGnuPlatform methodsFor: 'tests'!

runTest: aBlock
	"A warning is a notification here, which SUnit does not handle."
	^aBlock on: Warning do: [:warning | warning resume: nil]! !

!CliBridgeGnuPlatform methodsFor: 'frames'!

objectsIn: aContext
	| objects |
	objects := OrderedCollection with: (self receiverSlotOf: aContext).
	aContext isBlock ifTrue: [objects add: aContext outerContext].
	1 to: aContext size do: [:index | objects add: (aContext at: index)].
	^objects!

homeMethodOf: aContext
	^aContext method method!

selectorOf: aContext
	^(aContext selector ifNil: ['doIt']) asString!

startsProcess: aContext
	^(self receiverSlotOf: aContext) == BlockContext!

receiverOf: aContext
	"A block that uses neither self nor the variables around it has no receiver, but the machine puts a class there."
	^(aContext isBlock and: [aContext method flags = 0]) ifTrue: [nil] ifFalse: [self receiverSlotOf: aContext]!

isMethodFrame: aContext
	^aContext isBlock not!

scopesOf: aContext
	"A block that uses nothing of its method has no link to it. The nearest activation of that method stands in."
	| scopes context |
	scopes := OrderedCollection with: aContext.
	[scopes last isBlock and: [scopes last outerContext notNil]] whileTrue: [scopes add: scopes last outerContext].
	scopes last isBlock ifFalse: [^scopes].
	context := aContext.
	50 timesRepeat: [
		context := context parentContext ifNil: [^scopes].
		context method == aContext method method ifTrue: [^scopes add: context; yourself]].
	^scopes!

variableNamesOf: code
	^(CliBridgeGnuVariables new in: code method text: ((self sourceOf: code method) ifNil: [^#()])) namesOf: code!

setValue: anObject at: index in: aContext
	aContext at: index put: anObject!

positionOf: aContext
	^aContext ip + 1!

linesOf: code text: aString in: aBehavior
	"Bytecode 54 gives a line; the first in a method is that in its file. Below 32 are sends, 36 to 39 store, 40 and 41
	jump, 42 and 43 branch, 46 pushes a literal, 48 pops, and 50 and 51 return. A statement that begins with a block gets
	no line from the compiler, and takes the block's."
	| table line isFirst lines previous |
	table := OrderedCollection new.
	lines := CliBridgeGnuLines new method: code method text: aString.
	line := 1.
	isFirst := code == code method.
	code allByteCodeIndicesDo: [:index :bytecode :operand |
		bytecode = 54 ifTrue: [
			isFirst ifFalse: [line := operand].
			isFirst := false].
		(bytecode = 46 and: [previous isNil or: [#(40 41 42 43 48 54) includes: previous]])
			ifTrue: [line := (self firstLineOf: (code literalAt: operand + 1)) ifNil: [line]].
		previous := bytecode.
		(bytecode = 40 or: [bytecode = 41]) ifTrue: [table add: index -> nil].
		(bytecode < 32 or: [#(36 37 38 39 42 43 50 51) includes: bytecode]) ifTrue: [table add: index -> (lines inText: line)]].
	^table!

firstLineOf: aLiteral
	"Nil unless it is a block."
	| block |
	block := aLiteral class == BlockClosure ifTrue: [aLiteral block] ifFalse: [aLiteral].
	block class == CompiledBlock ifFalse: [^nil].
	block allByteCodeIndicesDo: [:index :bytecode :operand | bytecode = 54 ifTrue: [^operand]].
	^nil!

canEvaluateInFrames
	^true!

run: aMethod on: aReceiver with: arguments
	^aReceiver perform: aMethod withArguments: arguments! !

!CliBridgeGnuPlatform methodsFor: 'process control'!

readyProcesses
	| ready |
	ready := OrderedCollection new.
	self atomically: [
		Processor lowestPriority to: Processor highestPriority do: [:priority |
			(Processor processesAt: priority) do: [:each | each == Processor activeProcess ifFalse: [ready add: each]]]].
	^ready!

semaphoreOf: aProcess
	^aProcess instVarAt: (Process allInstVarNames indexOf: #myList)!

isVital: aProcess
	^#('idle' 'delay process' 'finalization listener' 'finalization process') includes: aProcess name!

isMain: aProcess
	"When the process of a script ends, the virtual machine goes on to the next statement, or quits."
	^aProcess class == CallinProcess!

liveProcesses
	^super liveProcesses, (CallinProcess allInstances asArray select: [:each | each notNil and: [each isTerminated not]])!

endActiveProcess
	"A handler could stop ProcessBeingTerminated. This is how an unhandled error ends a process."
	thisContext environment continue: nil!

resume: anException
	"An exception that nobody handled has come to the guard inside another, whose handler would stay switched off."
	anException context isNil ifTrue: [Exception resetAllHandlers].
	anException resume: nil! !

!CliBridgeGnuPlatform methodsFor: 'stepping'!

canStep
	^true!

step: aProcess
	"A process that has suspended itself could not be told from one that is held. It does so again when it goes on."
	aProcess singleStep.
	(self stateOf: aProcess) = 'suspended'
		ifTrue: [aProcess suspendedContext: (CliBridgeInsertedFrame contextRunning: [aProcess suspend] from: aProcess suspendedContext)].
	aProcess isReady ifTrue: [aProcess suspend]!

backwardJumpsIn: aContext
	| positions |
	positions := OrderedCollection new.
	aContext method allByteCodeIndicesDo: [:index :bytecode :operand | bytecode = 40 ifTrue: [positions add: index]].
	^positions!

setSenderOf: aContext to: another
	aContext parentContext: another!

isBeingLeft: aContext
	^aContext isDisabled!

giveResult: anObject to: aContext
	"The answer of a message takes the place of its receiver. As in a return by the virtual machine, a method loses the
	two marks by which unwinding would stop at it or pass it."
	| flags |
	aContext at: aContext size put: anObject.
	aContext isBlock ifTrue: [^self].
	flags := MethodContext instSize.
	aContext instVarAt: flags put: ((aContext instVarAt: flags) bitAnd: -4)!

takeResultFrom: aContext
	^aContext at: aContext size!

unwindTo: aContext
	Exception resetAllHandlers.
	aContext continue: nil!

call: aMethod on: aReceiver with: arguments from: aContext
	^CliBridgeInsertedFrame contextRunning: [self run: aMethod on: aReceiver with: arguments] from: aContext! !

!CliBridgeGnuPlatform methodsFor: 'triage'!

canWatchUnhandledErrors
	^true!

watchUnhandledErrors: aBoolean
	"The system's method moves to another selector, so it also survives a new file-in."
	| methods hook |
	methods := SystemExceptions.UnhandledException methodDictionary.
	hook := self
		compileScript: 'defaultAction CliBridge record: self originalException. ^self defaultActionWithoutCliBridge'
		in: SystemExceptions.UnhandledException.
	self atomically: [
		aBoolean = (methods includesKey: #defaultActionWithoutCliBridge) ifTrue: [^self].
		aBoolean
			ifTrue: [methods at: #defaultActionWithoutCliBridge put: (methods at: #defaultAction); at: #defaultAction put: hook]
			ifFalse: [methods at: #defaultAction put: (methods at: #defaultActionWithoutCliBridge); removeKey: #defaultActionWithoutCliBridge]]!

holdsObjects: aClass
	^aClass isPointers and: [((self nameOfClass: (self namedClassOf: aClass)) startsWith: 'Weak') not]!

classPoolOf: aClass
	^aClass classPool associations!

globalsDo: aBlock
	Smalltalk withAllSubspacesDo: [:space |
		space keysAndValuesDo: [:name :value |
			aBlock value: (space == Smalltalk ifTrue: [name asString] ifFalse: [(self nameOfSpace: space), '.', name]) value: value]]! !
