!CliBridgeGnuPlatform methodsFor: 'live code'!

allBlocks
	^(self instancesOf: BlockClosure) select: [:each | each block notNil and: [each block method notNil]]!

storedFrames
	| frames context |
	frames := OrderedCollection new.
	Continuation withAllSubclassesDo: [:class |
		(self instancesOf: class) do: [:each |
			context := self slot: 1 of: each.
			[context isKindOf: ContextPart] whileTrue: [frames add: context. context := context parentContext]]].
	^frames asArray!

isLiteralBlock: aBlock
	^aBlock block flags = 0!

receiverOfBlock: aBlock
	^(self isLiteralBlock: aBlock) ifTrue: [nil] ifFalse: [aBlock receiver]!

selectorOfBlock: aBlock
	^(aBlock method selector ifNil: ['doIt']) asString!

codeOfBlock: aBlock
	^aBlock block!

codeOfFrame: aContext
	^aContext method!

does: code useAnySlotOf: indices
	"Bytecode 35 reads a variable, 39 writes one, and 46 pushes a literal. A plain accessor has no bytecodes."
	(code class == CompiledMethod and: [code flags = 2]) ifTrue: [^indices includes: code primitive + 1].
	code allByteCodeIndicesDo: [:index :bytecode :operand | | literal |
		((bytecode = 35 or: [bytecode = 39]) and: [indices includes: operand + 1]) ifTrue: [^true].
		literal := bytecode = 46 ifTrue: [code literalAt: operand + 1].
		(literal class == CompiledBlock and: [self does: literal useAnySlotOf: indices]) ifTrue: [^true]].
	^false!

processesSince: aMark
	"Every process that is forked awaits finalization. That set has no lock, so its size is wrong while another process
	is in the middle of changing it."
	| found |
	found := OrderedCollection new.
	self atomically: [Object finalizableObjects do: [:each | found add: each key]].
	^found! !

!CliBridgeGnuPlatform methodsFor: 'limits'!

mostInstancesToMove
	^1000000! !
