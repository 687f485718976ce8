CliBridgeObject subclass: #CliBridgeReferences
	instanceVariableNames: 'catalog'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeReferences comment: 'Finds the methods that use a class, a global or a variable.'!

!CliBridgeReferences class methodsFor: 'instance creation'!

in: aCatalog
	^self new setCatalog: aCatalog! !

!CliBridgeReferences class methodsFor: 'testing'!

existTo: aClass
	"From other classes. Those work again once there is a new class, if the binding is kept."
	| users |
	users := (self in: CliBridgeCatalog new) toClass: aClass.
	^(users detect: [:each | each owner ~~ aClass] ifNone: [nil]) notNil! !

!CliBridgeReferences methodsFor: 'initialization'!

setCatalog: aCatalog
	catalog := aCatalog! !

!CliBridgeReferences methodsFor: 'finding'!

toClass: aClass
	"A binding with no value may be waiting for the class, unless it is a class variable's."
	| name users certain |
	name := self platform symbolOf: aClass.
	users := self in: catalog classes toShared: name where: [:value | value isNil or: [value == aClass]].
	^users select: [:each |
		(CliBridgeLayout does: each behavior see: name) not or: [
			certain := self in: each behavior usersOf: name where: [:value | value == aClass].
			certain includes: each selector asSymbol]]!

toGlobal: aSymbol
	^self in: catalog classes toShared: aSymbol where: [:value | true]!

toVariable: aName of: aBehavior
	"Associations of a method and its kind of access, which is nil where unknown."
	| definer symbol binding |
	definer := self slotDefinerOf: aName in: aBehavior.
	definer isNil ifFalse: [^self toSlot: aName below: definer].
	symbol := (self platform symbolFor: aName) ifNil: [self noVariable: aName].
	binding := (self platform bindingOf: symbol in: (CliBridgeCatalog classOf: aBehavior)) ifNil: [self noVariable: aName].
	^(catalog methodsIn: catalog classes selectedBy: [:behavior | self in: behavior usersOfBinding: binding]) collect: [:each | each -> nil]!

toVariablesOfPool: anObject
	"Like toVariable:of:, for all that classes get from the object as a pool. Empty if no class has it as one."
	| importers classes names |
	anObject == nil ifTrue: [^#()].
	importers := catalog classes select: [:class | ((self platform poolsOf: class) detect: [:each | each == anObject] ifNone: [nil]) notNil].
	importers isEmpty ifTrue: [^#()].
	classes := catalog classes select: [:class | (self above: class detect: [:each | importers includes: each]) notNil].
	names := IdentityDictionary new.
	(self platform bindingsIn: anObject) do: [:each | names at: each key put: each].
	^(catalog methodsIn: classes selectedBy: [:behavior |
		behavior selectors select: [:each | (self among: names usedBy: (behavior compiledMethodAt: each) in: behavior) size > 0]])
			collect: [:each |
				each -> ('uses ', (CliBridgeText join: (CliBridgeText sort: (self among: names usedBy: each compiled in: each behavior)) with: ', '))]!

definerOf: aName in: aBehavior
	"A class, or the class side for a variable of that."
	^(self slotDefinerOf: aName in: aBehavior) ifNil: [
		(self above: (CliBridgeCatalog classOf: aBehavior) detect: [:each | self list: (self platform classVariablesOf: each) has: aName])
			ifNil: [self noVariable: aName]]!

familyOf: aClass
	^catalog classes select: [:each | each == aClass or: [each inheritsFrom: aClass]]! !

!CliBridgeReferences methodsFor: 'private'!

slotDefinerOf: aName in: aBehavior
	"The class side does not see instance variables."
	| class definer |
	class := CliBridgeCatalog classOf: aBehavior.
	definer := self above: class detect: [:each | self list: each instVarNames has: aName].
	(definer notNil and: [class == aBehavior]) ifTrue: [^definer].
	^((self above: class detect: [:each | self list: each class instVarNames has: aName]) ifNil: [^nil]) class!

noVariable: aName
	^self refuse: 'NOT_FOUND' because: 'Variable not found: ', aName!

in: aBehavior usersOfBinding: aBinding
	^self in: aBehavior usersOf: aBinding key that: [:variable | self is: variable in: aBehavior sameAs: aBinding]!

among: bindings usedBy: aMethod in: aBehavior
	| names variable binding |
	names := Set new.
	(self platform literalsOf: aMethod) do: [:literal |
		variable := self platform variableIn: literal.
		binding := variable isNil ifFalse: [bindings at: variable key ifAbsent: [nil]].
		(binding notNil and: [self is: variable in: aBehavior sameAs: binding]) ifTrue: [names add: binding key]].
	^names!

is: aVariable in: aBehavior sameAs: aBinding
	"The literal may stand for a binding without being it. A name that its class does not see was written with a path."
	^aVariable == aBinding or: [
		((self platform bindingOf: aBinding key in: (CliBridgeCatalog classOf: aBehavior))
			ifNil: [^aVariable value isNil or: [aVariable value == aBinding value]]) == aBinding]!

above: aClass detect: aBlock
	(aClass isNil or: [aBlock value: aClass]) ifTrue: [^aClass].
	^self above: aClass superclass detect: aBlock!

list: names has: aString
	^(names detect: [:each | each asString = aString] ifNone: [nil]) notNil!

in: classes toShared: aSymbol where: aBlock
	^catalog methodsIn: classes selectedBy: [:behavior | self in: behavior usersOf: aSymbol where: aBlock]!

in: aBehavior usersOf: aSymbol where: aBlock
	^self in: aBehavior usersOf: aSymbol that: [:variable | aBlock value: variable value]!

in: aBehavior usersOf: aSymbol that: aBlock
	| users variable platform |
	platform := self platform.
	users := Set new.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		(platform literalsOf: method) do: [:literal |
			variable := platform variableIn: literal.
			(variable notNil and: [variable key == aSymbol and: [aBlock value: variable]]) ifTrue: [users add: selector]]].
	^users!

toSlot: aName below: aBehavior
	| found |
	found := OrderedCollection new.
	(CliBridgeText sort: ((self familyOf: (CliBridgeCatalog classOf: aBehavior)) collect: [:each | catalog fullNameOf: each]))
		do: [:name |
			found addAll: (self toSlot: aName in: ((CliBridgeCatalog isClassSide: aBehavior)
				ifTrue: [(catalog classNamed: name) class]
				ifFalse: [catalog classNamed: name]))].
	^found!

toSlot: aName in: aBehavior
	| readers writers |
	readers := self platform readersOf: aName in: aBehavior.
	writers := self platform writersOf: aName in: aBehavior.
	^(CliBridgeMethod all: (Set new addAll: readers; addAll: writers; yourself) in: aBehavior) collect: [:each |
		each -> ((writers includes: each selector asSymbol)
			ifTrue: [(readers includes: each selector asSymbol) ifTrue: ['read/write'] ifFalse: ['write']]
			ifFalse: ['read'])]! !

!CliBridgePlatform methodsFor: 'references'!

bindingOf: aSymbol in: aClass
	"The shared variable that the name means in the methods of the class, or nil. It must make no variable."
	^self subclassResponsibility!

poolsOf: aClass
	"The dictionaries, name spaces and classes whose variables the class's own definition imports."
	^self subclassResponsibility!

bindingsIn: aPool
	^self subclassResponsibility!

filterFor: selectors
	"What mayName:in: takes in their place."
	^selectors!

mayName: aFilter in: aMethod
	"False only if symbolsOf: has none of them. A dialect overrides this where it can tell without making a collection."
	^true!

symbolsOf: aMethod
	"Its literals, and those in its literal arrays."
	| symbols |
	symbols := OrderedCollection new.
	self addSymbolsIn: (self literalsOf: aMethod) to: symbols depth: 50.
	^symbols!

addSymbolsIn: literals to: symbols depth: aDepth
	"An array among the literals may have been made to contain itself."
	literals do: [:each |
		each class == Array
			ifTrue: [(aDepth > 0 and: [symbols size < 100000]) ifTrue: [self addSymbolsIn: each to: symbols depth: aDepth - 1]]
			ifFalse: [each isSymbol ifTrue: [symbols add: each]]]! !
