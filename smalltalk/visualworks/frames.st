CliBridgeVariable subclass: #CliBridgeVisualWorksVariable
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeVisualWorksVariable comment: 'A variable of a frame as the debugger of VisualWorks knows it. In place of an index it
has the compiler''s description of the variable.'!

!CliBridgeVisualWorksVariable methodsFor: 'accessing'!

assign: anObject
	context put: anObject intoTempVar: index!

findNameWith: someSources
	^self! !

!CliBridgeVisualWorksPlatform methodsFor: 'frames'!

receiverOf: aContext
	"The frame of a block has the closure there. Most blocks do not know their method's context, and the debugger looks
	for it further down the stack."
	| home |
	(aContext method isKindOf: CompiledBlock) ifFalse: [^aContext receiver].
	^self optionally: [
		home := (aContext respondsTo: #supposedHome) ifTrue: [aContext supposedHome] ifFalse: [nil].
		home isNil ifTrue: [aContext homeReceiver] ifFalse: [home receiver]]!

homeMethodOf: aContext
	^aContext method homeMethod!

ownerOf: aContext
	^(self optionally: [aContext method homeMethod mclass]) ifNil: [aContext receiver class]!

selectorOf: aContext
	"A method finds its selector in its class, so one that is not installed has that of an expression. It is one only if
	it was compiled for nil."
	| method selector |
	method := aContext method homeMethod.
	selector := (self optionally: [method selector]) ifNil: [#unboundMethod].
	selector == #unboundMethod ifFalse: [^selector asString].
	replaced do: [:each | each key == method ifTrue: [^each value asString]].
	^(self ownerOf: aContext) == nil class ifTrue: [selector asString] ifFalse: ['?']!

isMethodFrame: aContext
	^(aContext method isKindOf: CompiledBlock) not!

noteReplacing: aSelector in: aBehavior
	| method |
	method := aBehavior compiledMethodAt: aSelector ifAbsent: [^self].
	replaced := (replaced copyFrom: (replaced size - 498 max: 1) to: replaced size) copyWith: method -> aSelector!

labelOf: aContext
	^((aContext method isKindOf: CompiledBlock) ifTrue: ['[] in '] ifFalse: ['']),
		(CliBridgeCatalog labelOf: (self ownerOf: aContext)), '>>', (self selectorOf: aContext)!

valuesOf: aContext
	"numTemps counts the arguments too."
	^(self optionally: [
		(1 to: (aContext method numTemps min: aContext localSize)) collect: [:index | aContext localAt: index]]) ifNil: [#()]!

namedMethodOf: aContext
	^(aContext method isKindOf: CompiledBlock) ifTrue: [nil] ifFalse: [aContext method]!

variableNamesOf: aMethod
	"The compiler moves temporaries that blocks share, so only arguments are sure to be where the source has them."
	| names |
	names := super variableNamesOf: aMethod.
	^names copyFrom: 1 to: (aMethod numArgs min: names size)!

complete: variables of: aContext
	"The debugger's parcels know every name. They read the context as it is now, and one that has ended may be empty."
	| found name |
	((aContext respondsTo: #pdpSlotAccessors) and: [self does: aContext stillHave: variables]) ifFalse: [^variables].
	found := OrderedCollection new.
	aContext pdpSlotAccessors do: [:pair |
		name := pair first reject: [:each | each = $.].
		name = 'self' ifFalse: [
			found add: ((CliBridgeVisualWorksVariable named: name value: (aContext getTempVar: pair last))
				setContext: aContext index: pair last)]].
	^found!

does: aContext stillHave: variables
	| values |
	values := self valuesOf: aContext.
	values size = variables size ifFalse: [^false].
	1 to: values size do: [:index | (values at: index) == (variables at: index) value ifFalse: [^false]].
	^true!

positionOf: aContext
	"The map from instructions to source comes with the debugger's parcels."
	^(aContext respondsTo: #visibleSourceMap) ifTrue: [aContext pc] ifFalse: [nil]!

linesOf: code text: aString in: aBehavior
	"The map is made from the method's own source, so there is none for decompiled text."
	(self sourceOf: code homeMethod) isNil ifTrue: [^#()].
	^code sourceInfo: [:holder :index |
		((holder visibleSourceMap at: index) asSortedCollection: [:a :b | a key <= b key]) asArray
			collect: [:each | each key -> (self lineAt: each value first in: aString)]]!

lineAt: position in: aString
	| before |
	before := CliBridgeText wireLines: (aString copyFrom: 1 to: ((position - 1 max: 0) min: aString size)).
	^(CliBridgeText split: before at: (Character value: 10)) size!

canEvaluateInFrames
	^true!

run: aMethod on: aReceiver with: arguments
	aMethod isNil ifTrue: [self compileError: 'The compiler gave no method'].
	replaced := (replaced reject: [:each | self isScriptSelector: each value]) copyWith: aMethod -> self scriptSelector.
	^[aMethod valueWithReceiver: aReceiver arguments: arguments] ensure: [self forgetNameSpaces]! !
