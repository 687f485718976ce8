CliBridgeObject subclass: #CliBridgeStack
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeStack comment: 'Picks from a stack the frames that tell about the application. It leaves out those of the
bridge and of SUnit, those that only run a block or signal an error, and all below where the bridge called it.'!

!CliBridgeStack methodsFor: 'accessing'!

framesFrom: aContext limit: count
	| frames previous |
	frames := OrderedCollection new.
	(self contextsFrom: aContext limit: count + 1) do: [:each |
		(previous notNil and: [self is: previous bodyOfExpression: each])
			ifTrue: [frames last beExpression: each]
			ifFalse: [frames add: (CliBridgeStackFrame new setContext: each)].
		previous := each].
	^frames copyFrom: 1 to: (count min: frames size)!

contextsFrom: aContext limit: count
	"Innermost first. A control structure shows only on top, where it may be what failed."
	| all visible |
	all := self allContextsFrom: aContext limit: count * 3 + 40.
	visible := all reject: [:each | (self isHidden: each) or: [self isControlStructure: each]].
	(visible size > 0 and: [visible first ~~ all first and: [(self isHidden: all first) not]]) ifTrue: [visible addFirst: all first].
	^visible copyFrom: 1 to: (count min: visible size)! !

!CliBridgeStack methodsFor: 'testing'!

isNearCommand: aContext
	"Whether a command is a short way below it, and neither a test nor the printing of an object comes between."
	| context class |
	context := aContext.
	100 timesRepeat: [
		context isNil ifTrue: [^false].
		(self isEntry: context) ifTrue: [
			class := self platform receiverClassOf: context.
			^class ~~ CliBridgePrinter and: [class ~~ CliBridgeTestRun]].
		context := self platform senderOf: context].
	^false!

isHidden: aContext
	^(self isBridge: aContext) or: [(self isSUnit: aContext) or: [self platform isSignalling: aContext]]!

isBridge: aContext
	^CliBridgeCatalog isBridge: (self platform ownerOf: aContext)!

isSUnit: aContext
	^self platform isTestMachinery: aContext!

isExpressionItself: aContext
	"The method that the bridge puts around an expression."
	^(self platform isScriptSelector: (self platform selectorOf: aContext)) and: [self platform isMethodFrame: aContext]!

isControlStructure: aContext
	"Such as ensure:, or what a new process starts in."
	| owner |
	owner := self platform ownerOf: aContext.
	^(self platform isBlockClass: owner) or: [owner == Process or: [
		(owner == Semaphore and: [(self platform selectorOf: aContext) = 'critical:']) or: [self platform startsProcess: aContext]]]! !

!CliBridgeStack methodsFor: 'private'!

allContextsFrom: aContext limit: count
	"A process that has stopped in the image's own debugger should still show where it failed."
	| contexts context |
	contexts := OrderedCollection new.
	context := aContext.
	[context isNil or: [contexts size >= count or: [self isEntry: context]]] whileFalse: [
		(self isCallback: context) ifTrue: [contexts := OrderedCollection new].
		(self platform isUnhandledError: context) ifTrue: [
			contexts := OrderedCollection new.
			context := self signallerBelow: context].
		(self isEvaluating: context) ifTrue: [self dropCompilerFrom: contexts].
		(self platform receiverClassOf: context) == CliBridgeInsertedFrame ifFalse: [contexts add: context].
		context := self platform senderOf: context].
	^contexts!

isEvaluating: aContext
	^(self platform receiverOf: aContext) == self platform and: [(self platform selectorOf: aContext) = 'evaluate:compiled:']!

dropCompilerFrom: contexts
	"A dialect may run an expression from within its compiler."
	(contexts detect: [:each | self isExpressionItself: each] ifNone: [nil]) isNil
		ifFalse: [[self isExpressionItself: contexts last] whileFalse: [contexts removeLast]]!

isCallback: aContext
	"The application called the bridge here, so the frames above are not its own."
	| receiver |
	receiver := self platform receiverOf: aContext.
	^receiver == CliBridgeFailure or: [(self platform classOfObject: receiver) == CliBridgeLimitedStream and: [self isBridge: aContext]]!

signallerBelow: aContext
	| context sender |
	context := aContext.
	[(sender := self platform senderOf: context) notNil and: [self platform isRaising: context]] whileTrue: [context := sender].
	^context!

isEntry: aContext
	| class |
	class := self platform receiverClassOf: aContext.
	^class == CliBridgePrinter or: [
		class == CliBridgeTestRun or: [class == CliBridgeJobRunner or: [class inheritsFrom: CliBridgeCommands]]]!

is: aContext bodyOfExpression: another
	"An expression is compiled as a block inside a method, which should not read as two frames."
	^(self platform homeMethodOf: aContext) == another method and: [self isExpressionItself: another]! !
