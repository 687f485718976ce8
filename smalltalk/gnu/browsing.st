!CliBridgeGnuPlatform methodsFor: 'browsing'!

usersOf: aSymbol in: aBehavior
	"The compiler keeps nothing of what it runs in ##( ), nor of the class in Class.Variable, so this reads the source.
	The kernel and the bridge hide nothing that could be renamed."
	| found name |
	found := super usersOf: aSymbol in: aBehavior.
	(CliBridgeCatalog isBridge: aBehavior) ifTrue: [^found].
	name := (CliBridgeText split: aSymbol asString at: $:) first.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		((self isKernelMethod: method) not and: [self does: (self uncheckedSourceOf: method) hide: name])
			ifTrue: [found add: selector]].
	^found!

does: aSource hide: aName
	^(aName first isUppercase or: [aSource includes: $#]) and: [CliBridgeText does: aSource contain: aName]!

does: aMethod as: aSelector in: aBehavior mention: lowercaseText
	"Checking that a source is still the method's takes a compilation, so only a likely one is checked."
	| words |
	words := CliBridgeText words: lowercaseText.
	^(words isEmpty or: [CliBridgeText does: (self uncheckedSourceOf: aMethod) asLowercase contain: words first])
		and: [super does: aMethod as: aSelector in: aBehavior mention: lowercaseText]!

uncheckedSourceOf: aMethod
	^(self atomically: [[aMethod methodSourceString] on: Error do: [:error | error return: nil]]) ifNil: ['']!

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
