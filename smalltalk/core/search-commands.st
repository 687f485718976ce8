CliBridgeCommands subclass: #CliBridgeSearchCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSearchCommands comment: 'Commands that look through the whole image. Like all that is not urgent they run below
the application''s priority.'!

!CliBridgeSearchCommands class methodsFor: 'tables'!

plainCommands
	^#(#('CLASSES' #classNames #read #('pattern' 'limit' 'offset'))
		#('NAMESPACES' #nameSpaces #read)
		#('SEARCH' #search #read #('pattern' 'limit' 'offset'))
		#('SENDERS' #senders #read #('selector' 'limit' 'offset'))
		#('IMPLEMENTORS' #implementors #read #('selector' 'limit' 'offset'))
		#('GLOBALS' #globals #read #('pattern' 'limit' 'offset')))!

namedCommands
	^self plainCommands, #(#('REFERENCES' #references #read) #('PACKAGES' #packages #read))! !

!CliBridgeSearchCommands methodsFor: 'commands'!

classNames
	| package pattern classes |
	package := arguments text: 'package' ifAbsent: nil.
	pattern := arguments pattern.
	classes := package isNil ifTrue: [catalog classes] ifFalse: [catalog classesIn: package].
	^self
		page: (catalog sortedNamesOf: (classes select: [:each | pattern matches: (catalog nameOf: each)]))
		collect: [:each | each]!

packages
	| sizes pattern names |
	sizes := catalog packageSizes.
	pattern := arguments pattern.
	names := self platform hasPackages ifTrue: [self platform packageNames] ifFalse: [sizes keys].
	^self page: (CliBridgeText sort: (names asSet select: [:each | pattern matches: each])) collect: [:each |
		self object
			at: 'name' put: each;
			at: 'classes' put: (sizes at: each);
			at: 'modified' put: (self platform isPackageModified: each);
			yourself]!

nameSpaces
	^CliBridgeText sort: self platform nameSpaceNames!

search
	| pattern packages found |
	(arguments flag: 'inSource') ifTrue: [^self searchSource].
	pattern := CliBridgePattern on: (arguments word: 'pattern').
	found := OrderedCollection new.
	packages := self packagesOrNil.
	found addAll: (catalog sortedNamesOf:
		((catalog classesMatching: pattern) select: [:each | packages isNil or: [packages includesClass: each]])).
	found addAll: (self methodsSelectedBy: [:behavior | behavior selectors select: [:each | pattern matches: each]]).
	^self page: found collect: [:hit |
		hit isString
			ifTrue: [self object at: 'type' put: 'class'; at: 'name' put: hit; yourself]
			ifFalse: [self describeHit: hit]]!

senders
	"The first few may come with their source, in which the connector finds the calling line."
	| selector platform sources sender |
	platform := self platform.
	selector := self targetSelector ifNil: [^self nothing].
	sources := arguments count: 'sources' ifAbsent: 0.
	^self
		page: (self methodsSelectedBy: [:behavior | platform sendersOf: selector in: behavior])
		collect: [:each |
			sender := self object at: 'class' put: (catalog labelOf: each behavior); at: 'selector' put: each selector; yourself.
			(sources := sources - 1) >= 0 ifTrue: [sender at: 'source' put: (self textOf: each)].
			sender]!

implementors
	| selector found |
	selector := self targetSelector ifNil: [^self nothing].
	found := Array with: selector.
	^self
		page: (self methodsSelectedBy: [:behavior | (behavior includesSelector: selector) ifTrue: [found] ifFalse: [#()]])
		collect: [:each | self object at: 'class' put: (catalog nameOf: each owner); at: 'side' put: each side; yourself]!

references
	| name finder packages found |
	name := arguments word: 'name'.
	finder := CliBridgeReferences in: catalog.
	packages := self packagesOrNil.
	found := (arguments text: 'class' ifAbsent: nil) isNil
		ifTrue: [self referencesTo: name with: finder]
		ifFalse: [finder toVariable: name of: self targetSide].
	^self
		page: (found select: [:each | packages isNil or: [packages includesMethod: each key]])
		collect: [:each | self describeReference: each]!

globals
	| pattern names |
	pattern := arguments pattern.
	names := CliBridgeText
		sort: (self platform globals keys asArray select: [:each | each isSymbol and: [pattern matches: each]]).
	^self object
		at: 'items' put: ((arguments pageOf: names size limit: 50) collect: [:index | self describeGlobal: (names at: index)]);
		at: 'total' put: names size;
		at: 'offset' put: arguments offset;
		at: 'limit' put: (arguments count: 'limit' ifAbsent: 50);
		yourself! !

!CliBridgeSearchCommands methodsFor: 'searching source'!

searchSource
	| text packages found |
	text := (CliBridgeText imageLines: (arguments word: 'pattern')) asLowercase.
	packages := self packagesOrNil.
	found := OrderedCollection new.
	self sliceOf: catalog classes do: [:class |
		found addAll: (catalog
			methodsIn: (Array with: class)
			selectedBy: [:behavior | self selectorsIn: behavior of: packages mentioning: text])].
	^self page: found collect: [:each | (self describeHit: each) at: 'line' put: (self lineOf: each mentioning: text); yourself]!

selectorsIn: aBehavior of: packages mentioning: aString
	| found |
	found := OrderedCollection new.
	(packages isNil or: [packages mayHaveMethodsOf: aBehavior]) ifFalse: [^found].
	aBehavior selectorsAndMethodsDo: [:selector :method |
		((packages isNil or: [packages includesMethod: (CliBridgeMethod named: selector asString in: aBehavior)])
			and: [self platform does: method as: selector in: aBehavior mention: aString]) ifTrue: [found add: selector]].
	^found!

lineOf: aMethod mentioning: aString
	| text index lines |
	text := aMethod version text ifNil: [^''].
	index := text asLowercase indexOfSubCollection: (CliBridgeText wireLines: aString) startingAt: 1.
	lines := self linesOf: (text copyFrom: 1 to: (index - 1 max: 0)).
	^CliBridgeText cut: (CliBridgeText trim: ((self linesOf: text) at: lines size)) to: 200!

linesOf: aString
	^CliBridgeText split: aString at: (Character value: 10)! !

!CliBridgeSearchCommands methodsFor: 'private'!

targetSelector
	^self platform symbolFor: (arguments word: 'selector')!

textOf: aMethod
	| source |
	source := self platform textOf: aMethod compiled as: aMethod selector asSymbol in: aMethod behavior.
	^source isNil ifTrue: [''] ifFalse: [(CliBridgeSource ofCode: source) text]!

nothing
	self packagesOrNil.
	^self page: #() collect: [:each | each]!

methodsSelectedBy: aBlock
	| packages methods |
	packages := self packagesOrNil.
	methods := catalog methodsIn: catalog classes selectedBy: aBlock.
	^packages isNil ifTrue: [methods] ifFalse: [methods select: [:each | packages includesMethod: each]]!

referencesTo: aName with: aFinder
	"Code uses a pool without naming it."
	| named pool |
	named := self usersOf: aName with: aFinder.
	pool := (catalog classNamedOrNil: aName) ifNil: [
		(self platform nameSpaceAt: (CliBridgeCatalog pathIn: aName))
			ifNil: [self platform globals at: (CliBridgeCatalog pathIn: aName) last asSymbol ifAbsent: [nil]]].
	^(named asArray collect: [:each | each -> nil]), ((aFinder toVariablesOfPool: pool) asArray reject: [:use |
		(named detect: [:each | each behavior == use key behavior and: [each selector = use key selector]] ifNone: [nil]) notNil])!

usersOf: aName with: aFinder
	"A name that nothing defines may still be used, as that of a deleted class is."
	| class symbol users |
	class := catalog classNamedOrNil: aName.
	class isNil ifFalse: [^aFinder toClass: class].
	symbol := self platform symbolFor: (CliBridgeCatalog pathIn: aName) last.
	users := symbol isNil ifTrue: [#()] ifFalse: [aFinder toGlobal: symbol].
	(users isEmpty and: [symbol isNil or: [(self platform globals includesKey: symbol) not]])
		ifTrue: [self refuse: 'NOT_FOUND' because: 'Class or global not found: ', aName].
	^users!

describeHit: aMethod
	^self object
		at: 'type' put: 'method';
		at: 'class' put: (catalog labelOf: aMethod behavior);
		at: 'selector' put: aMethod selector;
		yourself!

describeReference: anAssociation
	| reference |
	reference := anAssociation key referenceIn: catalog.
	anAssociation value isNil ifFalse: [reference at: 'access' put: anAssociation value].
	^reference!

describeGlobal: aName
	| value class item |
	value := self platform globals at: aName asSymbol ifAbsent: [nil].
	class := self platform classOfObject: value.
	item := self object at: 'name' put: aName; at: 'class' put: (CliBridgePrinter classNameOf: value); yourself.
	(value == nil or: [value == true or: [value == false]]) ifTrue: [item at: 'value' put: value].
	(class inheritsFrom: Number) ifTrue: [item at: 'value' put: (self previewOfNumber: value)].
	(CliBridgePrinter isPlainText: class)
		ifTrue: [item at: 'value' put: (CliBridgeText cut: value to: 100)].
	^item!

previewOfNumber: aNumber
	"A JSON number where the print string is one, and a string otherwise."
	| text digits |
	text := self printer brief: aNumber.
	digits := CliBridgeText split: (text first = $- ifTrue: [text copyFrom: 2 to: text size] ifFalse: [text]) at: $..
	(digits size <= 2 and: [(digits reject: [:each | CliBridgeText isDigits: each]) isEmpty]) ifFalse: [^text].
	^self platform bytesFrom: text! !
