!CliBridgeSqueakPlatform methodsFor: 'class variables'!

bind: aBinding as: aSymbol in: aClass
	aClass classPool removeKey: aSymbol; add: ((aBinding ifNil: [Association new]) key: aSymbol; yourself).
	^true! !

!CliBridgeSqueakPlatform methodsFor: 'the base system'!

isBaseClass: aClass
	^#('Balloon' 'Collections' 'Compiler' 'Compression' 'Etoys' 'EToys' 'Exceptions' 'Files' 'GetText' 'Graphics' 'Kernel' 'Monticello'
		'Morphic' 'MorphicExtras' 'Multilingual' 'Network' 'PackageInfo' 'Sound' 'ST80' 'System' 'ToolBuilder' 'Tools' 'TrueType')
		includes: ((self categoryOf: aClass) copyUpTo: $-)! !

!CliBridgeSqueakPlatform methodsFor: 'deleting classes'!

lend: aSymbol to: aClassOrNil
	self set: (Undeclared associationAt: aSymbol ifAbsent: [^self]) to: aClassOrNil! !
