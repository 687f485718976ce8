!CliBridgeSqueakPlatform methodsFor: 'class variables'!

bind: aBinding as: aSymbol in: aClass
	aClass classPool removeKey: aSymbol; add: ((aBinding ifNil: [Association new]) key: aSymbol; yourself).
	^true! !
