CliBridgeObject subclass: #CliBridgeCatalog
	instanceVariableNames: 'classes sharedNames names'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCatalog comment: 'The classes of the image and their names on the wire, for the length of one request.'!

!CliBridgeCatalog class methodsFor: 'testing'!

isBridge: aBehavior
	| class |
	class := self classOf: aBehavior.
	^self isBridgeName: ((self platform symbolOf: class) ifNil: ['']) category: [self platform categoryOf: class]!

isBridgeName: aName category: aBlock
	^(CliBridgeText does: aName startWith: 'CliBridge') and: [aBlock value = 'CliBridge']! !

!CliBridgeCatalog class methodsFor: 'naming'!

classOf: aBehavior
	^(self isClassSide: aBehavior) ifTrue: [self platform classDescribedBy: aBehavior] ifFalse: [aBehavior]!

lineOf: aBehavior
	"Its superclasses, from the top, and itself. Empty for nil."
	^aBehavior isNil ifTrue: [#()] ifFalse: [(self lineOf: aBehavior superclass) copyWith: aBehavior]!

isClassSide: aBehavior
	^self platform isClassSide: aBehavior!

labelOf: aBehavior
	| name |
	name := ((self platform symbolOf: (self classOf: aBehavior)) ifNil: ['UndefinedObject']) asString.
	^(self isClassSide: aBehavior) ifTrue: [name, ' class'] ifFalse: [name]!

pathIn: aName
	"The parts of a qualified name, from below Smalltalk."
	| parts |
	parts := CliBridgeText split: aName asString at: $..
	#('Root' 'Smalltalk') do: [:each | (parts size > 1 and: [parts first = each]) ifTrue: [parts removeFirst]].
	^parts asArray! !

!CliBridgeCatalog methodsFor: 'finding'!

classes
	^classes ifNil: [classes := self platform allClasses asArray]!

classNamed: aName
	^(self classNamedOrNil: aName) ifNil: [self refuse: 'NOT_FOUND' because: 'Class not found: ', aName]!

classNamedOrNil: aName
	| found |
	found := self classesNamed: aName.
	found size > 1 ifTrue: [
		self refuse: 'AMBIGUOUS' because: 'Ambiguous class name: ', aName, ' may be ',
			(CliBridgeText join: (CliBridgeText sort: (found collect: [:each | self fullNameOf: each])) with: ', ')].
	^found isEmpty ifTrue: [nil] ifFalse: [found first]!

classesNamed: aName
	| path found |
	aName size > 1000 ifTrue: [^#()].
	path := self class pathIn: aName.
	found := (self platform classesNamed: path last) asArray.
	^(aName includes: $.) ifTrue: [found select: [:each | (self pathOf: each) = path]] ifFalse: [found]!

subclassesOf: aClass
	^self classes select: [:each | each superclass == aClass]!

classesIn: aPackagePattern
	^(CliBridgePackages matching: aPackagePattern in: self) classes!

packageSizes
	"The number of classes in each package, by its name."
	| sizes |
	sizes := Dictionary new.
	self platform packageNames do: [:each | sizes at: each put: 0].
	self classes do: [:class |
		(self platform packagesOf: class) asSet do: [:each | sizes at: each put: (sizes at: each ifAbsent: [0]) + 1]].
	sizes removeKey: '' ifAbsent: [nil].
	^sizes!

classesMatching: aPattern
	^self classes select: [:each | aPattern matches: (self nameOf: each)]!

methodsIn: someClasses selectedBy: aBlock
	"The block answers selectors for a behavior. The result is sorted by class, side and selector."
	| found selectors methods platform |
	found := OrderedCollection new.
	someClasses do: [:class |
		(selectors := aBlock value: class) isEmpty ifFalse: [found add: (self entryFor: class selectors: selectors)].
		(selectors := aBlock value: class class) isEmpty
			ifFalse: [found add: (self entryFor: class class selectors: selectors)]].
	methods := OrderedCollection new.
	platform := self platform.
	(found asSortedCollection: [:a :b | platform does: a key precede: b key]) do: [:each | methods addAll: each value].
	^methods! !

!CliBridgeCatalog methodsFor: 'naming'!

nameOf: aClass
	| name |
	name := self platform symbolOf: aClass.
	^(self isShared: name) ifTrue: [self fullNameOf: aClass] ifFalse: [name asString]!

labelOf: aBehavior
	| name |
	name := self nameOf: (self class classOf: aBehavior).
	^(self class isClassSide: aBehavior) ifTrue: [name, ' class'] ifFalse: [name]!

fullNameOf: aClass
	| path |
	path := self pathOf: aClass.
	path size > 1 ifTrue: [^CliBridgeText join: path with: '.'].
	^self platform hasNameSpaces ifTrue: ['Smalltalk.', path first] ifFalse: [path first]!

sortedNamesOf: someClasses
	^CliBridgeText sort: (someClasses asArray collect: [:each | self nameOf: each])! !

!CliBridgeCatalog methodsFor: 'private'!

pathOf: aClass
	^self class pathIn: (self platform qualifiedNameOf: aClass)!

entryFor: aBehavior selectors: selectors
	^(self labelOf: aBehavior) -> (CliBridgeMethod all: selectors in: aBehavior)!

isShared: aSymbol
	"A request about one class need not list them all."
	self platform hasNameSpaces ifFalse: [^false].
	classes isNil ifFalse: [^self sharedNames includes: aSymbol].
	names isNil ifTrue: [names := Dictionary new].
	^names at: aSymbol ifAbsent: [names at: aSymbol put: (self platform classesNamed: aSymbol asString) size > 1]!

sharedNames
	| seen name |
	sharedNames isNil ifFalse: [^sharedNames].
	sharedNames := IdentitySet new.
	seen := IdentitySet new: self classes size * 2.
	self classes do: [:each |
		name := self platform symbolOf: each.
		(seen includes: name) ifTrue: [sharedNames add: name] ifFalse: [seen add: name]].
	^sharedNames! !
