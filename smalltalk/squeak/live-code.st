!CliBridgeSqueakPlatform methodsFor: 'live code'!

allBlocks
	^BlockContext allInstances select: [:each | each home notNil]!

receiverOfBlock: aBlock
	^aBlock receiver!

codeOfBlock: aBlock
	^aBlock!

codeOfFrame: aContext
	^aContext class == BlockContext ifTrue: [aContext] ifFalse: [aContext method]!

does: code useAnySlotOf: indices
	"A block is a stretch of its method, after a jump of two bytes that leads past it."
	| method start |
	code class == BlockContext ifFalse: [
		code isReturnField ifTrue: [^indices includes: code returnField + 1].
		^code isQuick not and: [self does: code from: code initialPC to: code endPC useAnySlotOf: indices]].
	method := code method.
	start := code startpc.
	^self does: method from: start to: (method at: start - 2) \\ 16 - 4 * 256 + (method at: start - 1) + start - 1 useAnySlotOf: indices!

does: aMethod from: start to: end useAnySlotOf: indices
	| scanner |
	scanner := InstructionStream new method: aMethod pc: start.
	^scanner scanFor: [:byte |
		scanner pc > end ifTrue: [^false].
		indices includes: (self slotUsedAt: scanner pc in: aMethod)]!

slotUsedAt: pc in: aMethod
	"Zero for none. Each form of instruction that reads or writes an instance variable has its index in another place."
	| byte |
	byte := aMethod at: pc.
	byte < 16 ifTrue: [^byte + 1].
	(byte between: 96 and: 103) ifTrue: [^byte - 95].
	((byte between: 128 and: 130) and: [(aMethod at: pc + 1) < 64]) ifTrue: [^(aMethod at: pc + 1) + 1].
	(byte = 132 and: [#(2 5 6) includes: (aMethod at: pc + 1) // 32]) ifTrue: [^(aMethod at: pc + 2) + 1].
	^0!

newProcessMark
	^Process basicNew!

processesSince: aMark
	"Objects lie in the order in which they were made, so this passes only over those that are newer than the mark."
	| found each |
	found := OrderedCollection new.
	each := aMark.
	[(each := each nextInstance) isNil] whileFalse: [found add: each].
	^found! !
