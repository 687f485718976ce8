CliBridgeObject subclass: #CliBridgeStack
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeStack comment: 'Picks from a stack the frames that tell about the application. It leaves out those of the
bridge and of SUnit, those that only start a process or signal an error, and all below where the bridge called it.'!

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
	"Innermost first. The contexts are judged from the outside in, since some are hidden because their caller is."
	| all visible isCallerHidden |
	all := self allContextsFrom: aContext limit: count + 40.
	isCallerHidden := all size < (count + 40).
	visible := OrderedCollection new.
	all size to: 1 by: -1 do: [:index |
		isCallerHidden := (self isHidden: (all at: index)) or: [isCallerHidden and: [self isControlStructure: (all at: index)]].
		isCallerHidden ifFalse: [visible addFirst: (all at: index)]].
	^visible copyFrom: 1 to: (count min: visible size)! !

!CliBridgeStack methodsFor: 'testing'!

isHidden: aContext
	^(self isBridge: aContext) or: [(self isSUnit: aContext) or: [self isSignalling: aContext]]!

isBridge: aContext
	^CliBridgeCatalog isBridge: (self platform ownerOf: aContext)!

isSUnit: aContext
	^(#(#TestCase #TestAsserter #TestResult #TestSuite) includes: (CliBridgeCatalog classOf: (self platform ownerOf: aContext)) name)
		or: [CliBridgeText does: (self platform selectorOf: aContext) startWith: 'sunit']!

isSignalling: aContext
	| owner |
	owner := self platform ownerOf: aContext.
	^(owner == Object or: [owner == Number])
		and: [#('halt' 'halt:' 'error:' 'zeroDivide') includes: (self platform selectorOf: aContext)]!

isControlStructure: aContext
	"Such as ensure:, or what a new process starts in."
	| owner |
	owner := self platform ownerOf: aContext.
	^owner == [nil] class or: [owner == Process]! !

!CliBridgeStack methodsFor: 'private'!

allContextsFrom: aContext limit: count
	| contexts context |
	contexts := OrderedCollection new.
	context := aContext.
	[context isNil or: [contexts size >= count or: [self isEntry: context]]] whileFalse: [
		(self isCallback: context) ifTrue: [contexts := OrderedCollection new].
		context receiver class == CliBridgeInsertedFrame ifFalse: [contexts add: context].
		context := self platform senderOf: context].
	^contexts!

isCallback: aContext
	"The application called the bridge here, so the frames above are not its own."
	^aContext receiver == CliBridgeFailure or: [aContext receiver class == CliBridgeLimitedStream]!

isEntry: aContext
	| class |
	class := aContext receiver class.
	^class == CliBridgePrinter or: [
		class == CliBridgeTestRun or: [class == CliBridgeJobRunner or: [class inheritsFrom: CliBridgeCommands]]]!

is: aContext bodyOfExpression: another
	"An expression is compiled as a block inside a method, which should not read as two frames."
	^(self platform homeMethodOf: aContext) == another method
		and: [(self platform selectorOf: another) = 'doIt' and: [(self platform scopesOf: another) last == another]]! !
