!CliBridgeGnuPlatform methodsFor: 'browsing'!

usersOf: aSymbol in: aBehavior
	"The compiler keeps nothing of what it runs in ##( ), nor of the class in Class.Variable, so this reads the source.
	The kernel and the bridge hide nothing that could be renamed."
	| found name |
	found := super usersOf: aSymbol in: aBehavior.
	(CliBridgeCatalog isBridge: aBehavior) ifTrue: [^found].
	name := (CliBridgeText split: aSymbol asString at: $:) first.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		((self isKernelMethod: method) not and: [self does: ((self rawSourceOf: method) ifNil: ['']) hide: name])
			ifTrue: [found add: selector]].
	^found!

bindingOf: aSymbol in: aClass
	"The system's own search fails at a class that stands as a pool."
	| scopes |
	scopes := OrderedCollection new.
	aClass withAllSuperclassesDo: [:each | scopes add: each; addAll: (self poolsOf: each)].
	scopes do: [:each | ((self variablesOfPool: each) hereAssociationAt: aSymbol ifAbsent: [nil]) ifNotNil: [:binding | ^binding]].
	^(self spaceOf: aClass) associationAt: aSymbol ifAbsent: [nil]!

poolsOf: aClass
	"A class stands for its variables."
	^aClass sharedPoolDictionaries collect: [:each |
		(each class == BindingDictionary and: [each environment isClass]) ifTrue: [each environment] ifFalse: [each]]!

variablesOfPool: aPool
	^aPool isClass ifTrue: [aPool classPool] ifFalse: [aPool]!

bindingsIn: aPool
	"The associations of a name space include those of the spaces around it."
	aPool isNamespace ifTrue: [^aPool definedKeys asArray collect: [:each | aPool hereAssociationAt: each]].
	^(self variablesOfPool: aPool) associations!

does: aSource hide: aName
	^(aName first isUppercase or: [aSource includes: $#]) and: [CliBridgeText does: aSource contain: aName]!

evaluate: aString inNameSpace: aPath
	"Runs statements as the loader does inside a name space. They are compiled into a copy of a class that is put there."
	| space scope scanner method outer |
	space := (CliBridgeCatalog pathIn: aPath) inject: Smalltalk into: [:parent :name | parent addSubspace: name asSymbol].
	scope := UndefinedObject shallowCopy methodDictionary: MethodDictionary new; yourself.
	scope instVarAt: (Class allInstVarNames indexOf: #environment) put: space.
	scanner := (CliBridgeScanner on: aString) readTemporaries; yourself.
	method := self compile: 'doIt ', scanner before, ' ^[', scanner rest, CliBridgeText lf, '] value' in: scope.
	outer := Namespace current.
	Namespace current: space.
	^[nil perform: method] ensure: [Namespace current: outer]! !
