!CliBridgeSqueakPlatform methodsFor: 'browsing'!

mayHaveExtensions: aBehavior where: aBlock
	^aBehavior organization categories anySatisfy: [:each | aBlock value: each asString]!

usersOf: aSymbol in: aBehavior
	"One pass, for speed. A method has its own selector among its literals. Special selectors are in no literal."
	| found |
	(Smalltalk specialSelectors identityIncludes: aSymbol) ifTrue: [^super usersOf: aSymbol in: aBehavior].
	found := #().
	aBehavior methodDict keysAndValuesDo: [:selector :method |
		(selector == aSymbol or: [method hasLiteralThorough: aSymbol]) ifTrue: [found := found copyWith: selector]].
	^found! !
