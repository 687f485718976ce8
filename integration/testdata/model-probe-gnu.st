!Probe methodsFor: 'dialect'!

commentOf: aClass
	^aClass comment ifNil: ['']!

protocolOf: aSelector in: aBehavior
	^(aBehavior compiledMethodAt: aSelector) methodCategory!

instructions: aMethod
	self bytecodes: aMethod.
	aMethod allBlocksDo: [:each | self bytecodes: each].
	aMethod literals do: [:each | (each class == CompiledBlock or: [each class == BlockClosure]) ifFalse: [self literal: each]]!

bytecodes: aCode
	"Bytecode 54 is a line number, which is that of the file in a method that was filed in."
	aCode allByteCodeIndicesDo: [:index :bytecode :operand | bytecode = 54 ifFalse: [self word: bytecode; word: operand]]! !
