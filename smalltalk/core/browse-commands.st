CliBridgeCommands subclass: #CliBridgeBrowseCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeBrowseCommands comment: 'Commands that show one class or method.'!

!CliBridgeBrowseCommands class methodsFor: 'tables'!

plainCommands
	^#(#('CLASS' #outline #read #('class'))
		#('METHODS' #selectorNames #read #('class' 'side'))
		#('SOURCE' #sourceText #read #('class' 'selector' 'side'))
		#('FULLSOURCE' #fullSource #read #('class'))
		#('HIERARCHY' #hierarchy #read #('class'))
		#('MESSAGES' #plainMessages #read #('class' 'selector' 'side')))!

namedCommands
	^#(#('CLASS' #definition #read) #('METHODS' #protocols #read) #('SOURCE' #source #read) #('SOURCES' #sources #read)
		#('FULLSOURCE' #fullSource #read) #('HIERARCHY' #hierarchy #read) #('MESSAGES' #namedMessages #read))! !

!CliBridgeBrowseCommands methodsFor: 'classes'!

outline
	^CliBridgeDefinition outline: self targetClass in: catalog!

definition
	| class definition |
	class := self targetClass.
	definition := CliBridgeDefinition describe: class in: catalog.
	(arguments flag: 'withMethods') ifTrue: [
		definition at: 'methods' put: ((CliBridgeMethod allIn: class), (CliBridgeMethod allIn: class class)
			collect: [:each | each describeIn: catalog])].
	(arguments flag: 'withInherited') ifTrue: [definition at: 'inherited' put: (self variablesAbove: class)].
	(arguments flag: 'withHash') ifTrue: [request beside: 'hash' put: (self digest ofClass: class)].
	^definition!

hierarchy
	| class tree |
	class := self targetClass.
	tree := self object
		at: 'class' put: (catalog nameOf: class);
		at: 'superclasses' put: (class allSuperclasses asArray collect: [:each | catalog nameOf: each]);
		at: 'subclasses' put: (catalog sortedNamesOf: (catalog subclassesOf: class));
		yourself.
	(arguments has: 'depth') ifTrue: [tree at: 'descendants' put: (self descendantsOf: class)].
	^tree!

fullSource
	| class lines |
	class := self targetClass.
	lines := OrderedCollection new.
	lines
		add: '"== ', (catalog nameOf: class), ' =="'; add: '';
		add: 'Superclass: ', (CliBridgeDefinition superclassOf: class in: catalog);
		add: 'Instance variables: ', (CliBridgeText join: class instVarNames with: ' ');
		add: 'Class variables: ', (CliBridgeText join: (CliBridgeDefinition classVariablesOf: class) with: ' '); add: ''.
	self addMethodsOf: class titled: 'Instance' to: lines.
	self addMethodsOf: class class titled: 'Class' to: lines.
	^CliBridgeText join: lines with: CliBridgeText lf! !

!CliBridgeBrowseCommands methodsFor: 'methods'!

selectorNames
	^CliBridgeText sort: self targetSide selectors!

protocols
	"An inherited method names its class, unless a nearer one overrides it."
	| side entries seen entry |
	side := self targetSide.
	entries := OrderedCollection new.
	seen := Set new.
	(Array with: side), ((arguments flag: 'inherited') ifTrue: [side allSuperclasses asArray] ifFalse: [#()]) do: [:behavior |
		(CliBridgeMethod allIn: behavior) do: [:each |
			(seen includes: each selector) ifFalse: [
				seen add: each selector.
				entry := entries add: (self object at: 'selector' put: each selector; at: 'protocol' put: each protocol; yourself).
				behavior == side ifFalse: [entry at: 'from' put: (catalog labelOf: behavior)]]]].
	^entries!

sourceText
	| version |
	version := self targetMethod mustExist version.
	version isDecompiled ifTrue: [request beside: 'decompiled' put: true].
	^version text!

source
	| method |
	method := self targetMethod.
	(arguments flag: 'optional') ifFalse: [method mustExist].
	^self describe: method!

sources
	| writer |
	writer := CliBridgeJsonWriter new.
	^self object
		at: 'methods' put: ((arguments objects: 'methods') collect: [:each | writer part: (self methodOrNil: each)]);
		at: 'classes' put: ((arguments texts: 'classes') collect: [:each | writer part: (self definitionOrNil: each)]);
		yourself!

plainMessages
	| method compiled |
	method := self targetMethod mustExist.
	compiled := method compiled.
	^self object
		at: 'class' put: (catalog nameOf: method owner);
		at: 'selector' put: method selector;
		at: 'messages' put: (CliBridgeText sort: (self platform messagesOf: compiled) asSet);
		at: 'literals' put: ((self platform literalsOf: compiled) asArray collect: [:each | self describeLiteral: each]);
		yourself!

namedMessages
	^self plainMessages at: 'side' put: self targetMethod side; yourself! !

!CliBridgeCommands methodsFor: 'arguments'!

targetSide
	^arguments side = 'class' ifTrue: [self targetClass class] ifFalse: [self targetClass]! !

!CliBridgeBrowseCommands methodsFor: 'private'!

variablesAbove: aClass
	^aClass allSuperclasses asArray collect: [:each |
		self object
			at: 'name' put: (catalog nameOf: each);
			at: 'instanceVariables' put: each instVarNames asArray;
			at: 'classVariables' put: (CliBridgeDefinition classVariablesOf: each);
			at: 'classInstanceVariables' put: each class instVarNames asArray;
			yourself]!

descendantsOf: aClass
	"Each with its superclass, level by level."
	| found level depth |
	found := OrderedCollection new.
	level := IdentitySet with: aClass.
	depth := arguments count: 'depth' ifAbsent: 1.
	[level isEmpty or: [(depth := depth - 1) < 0]] whileFalse: [
		level := IdentitySet new addAll: (catalog classes select: [:each | level includes: each superclass]); yourself.
		level do: [:each |
			found add: (self object at: 'name' put: (catalog nameOf: each); at: 'superclass' put: (catalog nameOf: each superclass); yourself)]].
	^found!

targetMethod
	^self methodOf: self targetClass with: arguments!

methodOf: aClass with: someArguments
	"With no side, the instance side and then the class side."
	| method other |
	method := CliBridgeMethod named: (someArguments word: 'selector') side: someArguments side of: aClass.
	(someArguments side notNil or: [method exists]) ifTrue: [^method].
	other := CliBridgeMethod named: method selector in: aClass class.
	^other exists ifTrue: [other] ifFalse: [method]!

methodOrNil: someArguments
	| method |
	method := self methodOf: ((catalog classNamedOrNil: (someArguments word: 'class')) ifNil: [^nil]) with: someArguments.
	^method exists ifTrue: [self describe: method] ifFalse: [nil]!

describe: aMethod
	| described |
	described := aMethod describeIn: catalog.
	^(arguments flag: 'withAuthor') ifTrue: [self server log authors addAuthorTo: described] ifFalse: [described]!

definitionOrNil: aName
	^CliBridgeDefinition describe: ((catalog classNamedOrNil: aName) ifNil: [^nil]) in: catalog!

describeLiteral: aLiteral
	| variable |
	variable := self platform variableIn: aLiteral.
	^(CliBridgePrinter classNameOf: aLiteral), ': ',
		(variable isNil ifTrue: [self printer brief: aLiteral] ifFalse: [variable key asString])!

addMethodsOf: aBehavior titled: aString to: lines
	| version |
	lines add: '"== ', aString, ' Methods =="'; add: ''.
	(CliBridgeMethod allIn: aBehavior) do: [:each |
		version := each version.
		lines add: '--- ', (catalog labelOf: aBehavior), ' >> ', each selector, ' ---'.
		version isDecompiled ifTrue: [lines add: '"Decompiled: this image has no source for the method."'].
		lines add: (version text ifNil: ['']); add: '']! !
