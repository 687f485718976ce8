!Probe methodsFor: 'dialect'!

commentOf: aClass
	^aClass organization classComment asString!

protocolOf: aSelector in: aBehavior
	^(aBehavior organization categoryOfElement: aSelector) asString!

instructions: aMethod
	aMethod initialPC to: aMethod endPC do: [:index | self word: (aMethod at: index)].
	1 to: aMethod numLiterals - 2 do: [:index | self literal: (aMethod literalAt: index)].
	self word: aMethod methodClass name! !
