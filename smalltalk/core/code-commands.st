CliBridgeCommands subclass: #CliBridgeCodeCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCodeCommands comment: 'Commands that read code in bulk, from which the connector works out a file-in, a
file-out or a rename.'!

!CliBridgeCodeCommands class methodsFor: 'tables'!

namedCommands
	^#(#('LOOKUP' #lookUp #read) #('PACKAGE' #packageContents #read) #('USES' #uses #read))! !

!CliBridgeCodeCommands methodsFor: 'commands'!

lookUp
	"The definitions of all classes that have one of some short names."
	| found |
	found := OrderedCollection new.
	(arguments texts: 'names') do: [:each | found addAll: (catalog classesNamed: each)].
	^found collect: [:each | CliBridgeDefinition describe: each in: catalog]!

packageContents
	"A reply has whole classes, up to about 2000 methods. The last one has the extensions."
	| packages rest classes count class |
	packages := self packagesOrNil ifNil: [self badRequest: 'Missing argument: package'].
	rest := OrderedCollection new.
	(CliBridgeText sort: (packages classes collect: [:each | catalog fullNameOf: each])) do: [:each |
		(self platform does: each precede: (arguments text: 'after' ifAbsent: '')) ifFalse: [rest add: each]].
	classes := OrderedCollection new.
	count := 0.
	[rest isEmpty or: [count > 2000]] whileFalse: [
		class := catalog classNamed: rest removeFirst.
		classes add: (self describe: class in: packages).
		count := count + class selectors size + class class selectors size + 1].
	^self object
		at: 'packages' put: packages names;
		at: 'classes' put: classes;
		at: 'extensions' put: (rest isEmpty ifTrue: [packages extensions collect: [:each | each describeIn: catalog]] ifFalse: [#()]);
		at: 'more' put: rest isEmpty not;
		yourself!

uses
	"The methods that a rename may have to change, or to mention."
	| kind |
	kind := arguments word: 'kind'.
	kind = 'selector' ifTrue: [^self usesOfSelector].
	kind = 'class' ifTrue: [^self usesOfClass].
	kind = 'variable' ifTrue: [^self usesOfVariable].
	^self badRequest: 'The argument kind must be selector, class or variable'! !

!CliBridgeCodeCommands methodsFor: 'uses'!

usesOfSelector
	| symbol packages methods |
	packages := self packagesOrNil.
	symbol := self platform symbolFor: (arguments word: 'name').
	methods := symbol isNil ifTrue: [#()] ifFalse: [self holdersOf: symbol].
	^(self describeUses: methods in: nil outside: [:each | packages notNil and: [(packages includesMethod: each) not]])
		at: 'proxies' put: (catalog sortedNamesOf: (catalog classes select: [:each | CliBridgeNames isProxy: each]));
		yourself!

usesOfClass
	| class methods |
	class := catalog classNamed: (arguments word: 'name').
	methods := self union: ((CliBridgeReferences in: catalog) toClass: class) with: (self holdersOf: (self platform symbolOf: class)).
	^(self describeUses: methods in: class outside: [:each | false])
		at: 'hidingName' put: (self classesOf: methods hiding: (CliBridgeCatalog labelOf: class));
		at: 'hidingNewName' put: (self classesOf: methods hiding: (CliBridgeCatalog pathIn: (arguments word: 'newName')) last);
		yourself!

usesOfVariable
	"Also what may name the variable in a string, or has a temporary with the new name."
	| name finder definer family methods |
	name := arguments word: 'name'.
	finder := CliBridgeReferences in: catalog.
	definer := CliBridgeCatalog classOf: (finder definerOf: name in: self targetSide).
	family := finder familyOf: definer.
	methods := self
		union: ((finder toVariable: name of: self targetSide) collect: [:each | each key])
		with: (catalog methodsIn: family selectedBy: [:behavior | self selectorsIn: behavior mentioning: name]).
	name first isUppercase ifTrue: [
		methods := self union: (self union: methods with: (finder toGlobal: name asSymbol)) with: (self holdersOf: name asSymbol)].
	^(self describeUses: methods in: definer outside: [:each | (family includes: each owner) not])
		at: 'newNameIsGlobal' put: (self isGlobal: (arguments word: 'newName'));
		yourself! !

!CliBridgeCodeCommands methodsFor: 'private'!

describe: aClass in: packages
	^(CliBridgeDefinition describe: aClass in: catalog)
		at: 'methods' put: (((CliBridgeMethod allIn: aClass), (CliBridgeMethod allIn: aClass class)
			select: [:each | packages includesMethod: each]) collect: [:each | each describeIn: catalog]);
		yourself!

describeUses: methods in: aClass outside: aBlock
	methods size > 10000 ifTrue: [self refuse: 'REFUSED' because: 'More than 10000 methods use ', (arguments word: 'name')].
	^self object
		at: 'class' put: (aClass isNil ifTrue: [nil] ifFalse: [CliBridgeDefinition describe: aClass in: catalog]);
		at: 'inside' put: ((methods reject: aBlock) collect: [:each | each describeIn: catalog]);
		at: 'outside' put: ((methods select: aBlock) collect: [:each | each describeIn: catalog]);
		at: 'system' put: ((methods select: [:each | self platform isBaseMethod: each]) collect: [:each | each referenceIn: catalog]);
		at: 'isSystemClass' put: (aClass notNil and: [self platform isBaseClass: aClass]);
		yourself!

classesOf: methods hiding: aName
	^(methods select: [:each | CliBridgeLayout does: each behavior see: aName])
		collect: [:each | catalog fullNameOf: each owner]!

isGlobal: aName
	^self platform globals includesKey: ((self platform symbolFor: aName) ifNil: [^false])!

holdersOf: aSymbol
	^catalog methodsIn: catalog classes selectedBy: [:behavior | self platform usersOf: aSymbol in: behavior]!

selectorsIn: aBehavior mentioning: aName
	| texts |
	texts := Array with: aName asLowercase with: (arguments word: 'newName') asLowercase.
	^aBehavior selectors select: [:selector |
		(texts detect: [:each | self platform does: (aBehavior compiledMethodAt: selector) as: selector in: aBehavior mention: each]
			ifNone: [nil]) notNil]!

union: methods with: others
	| seen |
	seen := Set new.
	^methods asArray, others asArray select: [:each | | key |
		key := (catalog labelOf: each behavior), '>>', each selector.
		(seen includes: key) not and: [seen add: key. true]]! !

!CliBridgePlatform methodsFor: 'uses'!

usersOf: aSymbol in: aBehavior
	"The selectors of the methods that have the symbol as their selector, send it, or hold it, even inside an array."
	| found |
	found := Set new addAll: (self sendersOf: aSymbol in: aBehavior); yourself.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		(selector == aSymbol or: [self does: (self literalsOf: method) hold: aSymbol depth: 50]) ifTrue: [found add: selector]].
	^found!

does: literals hold: aSymbol depth: aDepth
	"An array among the literals may have been made to contain itself."
	literals do: [:each |
		(each == aSymbol or: [each class == Array and: [aDepth > 0 and: [self does: each hold: aSymbol depth: aDepth - 1]]])
			ifTrue: [^true]].
	^false! !
