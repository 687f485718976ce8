!CliBridgeVisualWorksPlatform methodsFor: 'live code'!

isLiteralBlock: aBlock
	^aBlock outerContext isNil and: [aBlock method numCopiedValues = 0]! !
