!CliBridgeGnuPlatform methodsFor: 'class variables'!

bind: aBinding as: aSymbol in: aClass
	| pool |
	pool := aClass classPool.
	pool removeKey: aSymbol.
	pool add: ((aBinding ifNil: [VariableBinding new]) key: aSymbol; environment: pool; yourself).
	^true! !
