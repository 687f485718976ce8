!CliBridgeSqueakPlatform methodsFor: 'browsing'!

mayHaveExtensions: aBehavior where: aBlock
	^aBehavior organization categories anySatisfy: [:each | aBlock value: each asString]!

sendersOf: aSelector in: aBehavior
	"Like the image's thorough query, it looks into literal arrays. The loop sends few messages, since it runs for every
	literal of the image. The first word of a method has their number; the last two are its own selector and class."
	| found methods method literal |
	(Smalltalk specialSelectors pointsTo: aSelector) ifTrue: [^self sendersOfSpecial: aSelector in: aBehavior].
	found := #().
	methods := aBehavior methodDict instVarAt: 2.
	1 to: methods size do: [:slot |
		(method := methods at: slot) == nil ifFalse: [
			2 to: (((method objectAt: 1) bitShift: -9) bitAnd: 255) - 1 do: [:index |
				((literal := method objectAt: index) == aSelector
					or: [literal class == Array and: [self does: literal hold: aSelector depth: 50]])
						ifTrue: [found := found copyWith: method]]]].
	found isEmpty ifTrue: [^found].
	^aBehavior selectors select: [:each | found pointsTo: (aBehavior compiledMethodAt: each ifAbsent: [nil])]!

sendersOfSpecial: aSelector in: aBehavior
	"These have instructions of their own."
	| byte found |
	Smalltalk hasSpecialSelector: aSelector ifTrueSetByte: [:each | byte := each].
	found := Set new.
	aBehavior methodDict keysAndValuesDo: [:selector :method |
		((self does: (self literalsOf: method) hold: aSelector depth: 50) or: [method scanFor: byte]) ifTrue: [found add: selector]].
	^found!

bindingOf: aSymbol in: aClass
	^aClass bindingOf: aSymbol!

poolsOf: aClass
	^aClass sharedPools!

bindingsIn: aPool
	^(aPool isBehavior ifTrue: [aPool classPool] ifFalse: [aPool]) associations!

usersOf: aSymbol in: aBehavior
	"One pass, for speed. A method has its own selector among its literals. Special selectors are in no literal."
	| found |
	(Smalltalk specialSelectors identityIncludes: aSymbol) ifTrue: [^super usersOf: aSymbol in: aBehavior].
	found := #().
	aBehavior methodDict keysAndValuesDo: [:selector :method |
		(selector == aSymbol or: [method hasLiteralThorough: aSymbol]) ifTrue: [found := found copyWith: selector]].
	^found! !
