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
	^self plainCommands, #(#('REFERENCES' #references #read))! !

!CliBridgeSearchCommands methodsFor: 'commands'!

classNames
	| package pattern classes |
	package := arguments text: 'package' ifAbsent: nil.
	pattern := arguments pattern.
	classes := package isNil ifTrue: [catalog classes] ifFalse: [catalog classesIn: package].
	^self
		page: (catalog sortedNamesOf: (classes select: [:each | pattern matches: (catalog nameOf: each)]))
		collect: [:each | each]!

nameSpaces
	^CliBridgeText sort: self platform nameSpaceNames!

search
	| pattern found |
	(arguments flag: 'inSource') ifTrue: [^self searchSource].
	pattern := CliBridgePattern on: (arguments word: 'pattern').
	found := OrderedCollection new.
	found addAll: (catalog sortedNamesOf: (catalog classesMatching: pattern)).
	found addAll: (self methodsSelectedBy: [:behavior | behavior selectors select: [:each | pattern matches: each]]).
	^self page: found collect: [:hit |
		hit isString
			ifTrue: [self object at: 'type' put: 'class'; at: 'name' put: hit; yourself]
			ifFalse: [self describeHit: hit]]!

senders
	| selector platform |
	platform := self platform.
	selector := self targetSelector ifNil: [^self nothing].
	^self
		page: (self methodsSelectedBy: [:behavior | platform sendersOf: selector in: behavior])
		collect: [:each |
			self object at: 'class' put: (catalog labelOf: each behavior); at: 'selector' put: each selector; yourself]!

implementors
	| selector found |
	selector := self targetSelector ifNil: [^self nothing].
	found := Array with: selector.
	^self
		page: (self methodsSelectedBy: [:behavior | (behavior includesSelector: selector) ifTrue: [found] ifFalse: [#()]])
		collect: [:each | self object at: 'class' put: (catalog nameOf: each owner); at: 'side' put: each side; yourself]!

references
	| name finder |
	name := arguments word: 'name'.
	finder := CliBridgeReferences in: catalog.
	^self
		page: ((arguments text: 'class' ifAbsent: nil) isNil
			ifTrue: [(self usersOf: name with: finder) collect: [:method | method -> nil]]
			ifFalse: [finder toVariable: name of: self targetClass])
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
	| text |
	text := (CliBridgeText imageLines: (arguments word: 'pattern')) asLowercase.
	^self
		page: (catalog methodsIn: self classesInFileOrder selectedBy: [:behavior | self selectorsIn: behavior mentioning: text])
		collect: [:each | (self describeHit: each) at: 'line' put: (self lineOf: each mentioning: text); yourself]!

classesInFileOrder
	"Sources files tend to be in order of name, and reading them in order is much faster."
	^catalog classes asSortedCollection: [:a :b | self platform does: a name precede: b name]!

selectorsIn: aBehavior mentioning: aString
	| found |
	found := OrderedCollection new.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		(self platform does: method as: selector in: aBehavior mention: aString) ifTrue: [found add: selector]].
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

nothing
	^self page: #() collect: [:each | each]!

methodsSelectedBy: aBlock
	^catalog methodsIn: catalog classes selectedBy: aBlock!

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
	| value item |
	value := self platform globals at: aName asSymbol ifAbsent: [nil].
	item := self object at: 'name' put: aName; at: 'class' put: (CliBridgePrinter classNameOf: value); yourself.
	(value == nil or: [value == true or: [value == false]]) ifTrue: [item at: 'value' put: value].
	(value class inheritsFrom: Number) ifTrue: [item at: 'value' put: (self previewOfNumber: value)].
	(value class == String or: [value class inheritsFrom: String])
		ifTrue: [item at: 'value' put: (CliBridgeText cut: value to: 100)].
	^item!

previewOfNumber: aNumber
	"A JSON number where the print string is one, and a string otherwise."
	| text digits |
	text := self printer brief: aNumber.
	digits := CliBridgeText split: (text first = $- ifTrue: [text copyFrom: 2 to: text size] ifFalse: [text]) at: $..
	(digits size <= 2 and: [(digits reject: [:each | CliBridgeText isDigits: each]) isEmpty]) ifFalse: [^text].
	^self platform bytesFrom: text! !
