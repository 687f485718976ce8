!CliBridgeVisualWorksPlatform methodsFor: 'stacks'!

receiverOf: aContext
	^self optionally: [aContext homeReceiver]!

ownerOf: aContext
	^(self optionally: [aContext method homeMethod mclass]) ifNil: [aContext receiver class]!

labelOf: aContext
	^(self optionally: [aContext method nameString]) ifNil: [aContext printString]!

valuesOf: aContext
	^(self optionally: [
		(1 to: (aContext method numArgs + aContext method numTemps min: aContext localSize))
			collect: [:index | aContext localAt: index]]) ifNil: [#()]!

namedMethodOf: aContext
	^(aContext method isKindOf: CompiledMethod) ifTrue: [aContext method] ifFalse: [nil]!

variableNamesOf: aMethod
	"The compiler moves temporaries that blocks share, so only arguments are sure to be where the source has them."
	| names |
	names := super variableNamesOf: aMethod.
	^names copyFrom: 1 to: (aMethod numArgs min: names size)! !
