!CliBridgeGnuPlatform methodsFor: 'browsing'!

usersOf: aSymbol in: aBehavior
	"The compiler keeps nothing of what it runs in ##( ), nor of the class in Class.Variable, so this reads the source."
	| found name |
	found := super usersOf: aSymbol in: aBehavior.
	name := (CliBridgeText split: aSymbol asString at: $:) first.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		((self mayHideNames: method) and: [CliBridgeText does: ((self sourceOf: method) ifNil: ['']) contain: name])
			ifTrue: [found add: selector]].
	^found!

mayHideNames: aMethod
	"Reading all source takes a second or more, and the kernel's own methods hide nothing that could be renamed."
	| segment |
	segment := aMethod methodSourceCode.
	^(segment class == FileSegment and: [CliBridgeText does: segment fileName startWith: Directory kernel asString]) not!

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
