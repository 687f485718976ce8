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
	| users certain |
	users := self in: catalog classes toShared: aClass name where: [:value | value isNil or: [value == aClass]].
	^users select: [:each |
		(CliBridgeLayout does: each behavior see: aClass name) not or: [
			certain := self in: each behavior usersOf: aClass name where: [:value | value == aClass].
			certain includes: each selector asSymbol]]!

toGlobal: aSymbol
	^self in: catalog classes toShared: aSymbol where: [:value | true]!

toVariable: aName of: aBehavior
	"Associations of a method and its kind of access, which is nil where unknown."
	| definer |
	definer := self definerOf: aName in: aBehavior.
	(self list: definer instVarNames has: aName) ifTrue: [^self toSlot: aName below: definer].
	^(self in: (self familyOf: definer) toShared: aName asSymbol where: [:value | true]) collect: [:each | each -> nil]!

definerOf: aName in: aBehavior
	"A class, or the class side for a variable of that. The class side does not see instance variables."
	| class definer |
	class := CliBridgeCatalog classOf: aBehavior.
	definer := self above: class detect: [:each | self list: each instVarNames has: aName].
	(definer notNil and: [class == aBehavior]) ifTrue: [^definer].
	definer := self above: class detect: [:each | self list: each class instVarNames has: aName].
	definer isNil ifFalse: [^definer class].
	^(self above: class detect: [:each | self list: (self platform classVariablesOf: each) has: aName])
		ifNil: [self refuse: 'NOT_FOUND' because: 'Variable not found: ', aName]!

familyOf: aClass
	^catalog classes select: [:each | each == aClass or: [each inheritsFrom: aClass]]! !

!CliBridgeReferences methodsFor: 'private'!

above: aClass detect: aBlock
	(aClass isNil or: [aBlock value: aClass]) ifTrue: [^aClass].
	^self above: aClass superclass detect: aBlock!

list: names has: aString
	^(names detect: [:each | each asString = aString] ifNone: [nil]) notNil!

in: classes toShared: aSymbol where: aBlock
	^catalog methodsIn: classes selectedBy: [:behavior | self in: behavior usersOf: aSymbol where: aBlock]!

in: aBehavior usersOf: aSymbol where: aBlock
	| users variable platform |
	platform := self platform.
	users := Set new.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		(platform literalsOf: method) do: [:literal |
			variable := platform variableIn: literal.
			(variable notNil and: [variable key == aSymbol and: [aBlock value: variable value]]) ifTrue: [users add: selector]]].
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
