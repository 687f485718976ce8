!CliBridgeGnuPlatform methodsFor: 'class variables'!

bind: aBinding as: aSymbol in: aClass
	| pool |
	pool := aClass classPool makeBindingsMovable.
	pool removeKey: aSymbol.
	pool add: ((aBinding ifNil: [VariableBinding new]) key: aSymbol; environment: pool; yourself).
	^true! !

!CliBridgeGnuPlatform methodsFor: 'the base system'!

isBaseClass: aClass
	((self spaceOf: aClass) notNil and: [#(#Sockets #Kernel #SystemExceptions) includes: (self spaceOf: aClass) name]) ifTrue: [^true].
	^(Array with: aClass with: aClass class) anySatisfy: [:side |
		side methodDictionary notNil and: [side methodDictionary anySatisfy: [:each | self isFromKernelFile: each]]]!

isBaseMethod: aMethod
	"An application's files extend the system's classes under any protocol."
	| compiled |
	compiled := aMethod compiled.
	(self isFromKernelFile: compiled) ifTrue: [^true].
	^(compiled methodSourceCode class ~~ FileSegment or: [(self spaceOf: aMethod owner) name == #Sockets]) and: [super isBaseMethod: aMethod]!

isFromKernelFile: aMethod
	"The files inside a package have no folder in their names either."
	^(self isKernelMethod: aMethod) and: [(aMethod methodSourceCode instVarAt: 1) isString]! !

!CliBridgeGnuPlatform methodsFor: 'deleting classes'!

lend: aSymbol to: aClassOrNil
	(Undeclared associationAt: aSymbol ifAbsent: [^self]) value: aClassOrNil! !
