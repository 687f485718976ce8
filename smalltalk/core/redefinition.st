CliBridgeObject subclass: #CliBridgeRedefinition
	instanceVariableNames: 'class change set addedNames'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeRedefinition comment: 'Gives a class another definition, in place. The dialect changes the class and its
instances. This sees to the rest: the values of variables that go, move or change their names, and the methods whose
compiled code no longer fits.'!

!CliBridgeRedefinition class methodsFor: 'instance creation'!

of: aClass for: aChange
	^self new setClass: aClass change: aChange! !

!CliBridgeRedefinition methodsFor: 'initialization'!

setClass: aClass change: aChange
	class := aClass.
	change := aChange.
	set := aChange set.
	addedNames := Set new! !

!CliBridgeRedefinition methodsFor: 'changing'!

changeTo: aDefinition renaming: newNames
	| old layouts isRescoped |
	old := CliBridgeDefinition of: class.
	newNames isEmpty ifTrue: [set guard keepSlotsOf: class in: aDefinition].
	((old isSameAs: aDefinition) and: [newNames isEmpty]) ifTrue: [^self].
	self check: newNames from: old to: aDefinition.
	layouts := CliBridgeLayout allFor: class as: aDefinition renaming: newNames.
	isRescoped := (old hasScopeOf: aDefinition) not.
	(isRescoped or: [(old hasIndexingOf: aDefinition) not or: [(layouts detect: [:each | each isChanged] ifNone: [nil]) notNil]])
		ifTrue: [
			self prepare: layouts from: old to: aDefinition.
			set guard redefining: class from: old to: aDefinition renaming: newNames layouts: layouts].
	set
		step: [
			self move: layouts to: aDefinition.
			set transaction onRollback: [self moveBackTo: old renaming: newNames]]
		orSay: 'Cannot change ', (CliBridgeCatalog labelOf: class)!

checkNames
	"A variable that moves is in two classes for a while, so this waits for the end of the set."
	(addedNames isEmpty or: [set isDeleted: class]) ifTrue: [^self].
	(self platform familyOf: class) do: [:each | (set isLive: each) ifTrue: [self checkNamesIn: each; checkNamesIn: each class]]!

refuseSystemClass
	self refuse: 'REFUSED' because: (CliBridgeCatalog labelOf: class), ' belongs to the system that the bridge itself runs on'! !

!CliBridgeRedefinition methodsFor: 'checking'!

check: newNames from: old to: aDefinition
	newNames keysDo: [:name |
		(#('instanceVariables' 'classVariables' 'classInstanceVariables')
			detect: [:kind | ((old variables: kind) includes: name) and: [(aDefinition variables: kind) includes: (newNames at: name)]]
			ifNone: [nil]) isNil
				ifTrue: [self badRequest: 'Cannot rename ', name, ' to ', (newNames at: name), ': the definitions lack one of them']]!

checkNamesIn: aBehavior
	| seen |
	seen := Set new.
	(CliBridgeLayout namesSeenBy: aBehavior) do: [:each |
		((seen includes: each) and: [addedNames includes: each])
			ifTrue: [self badRequest: 'The variable name ', each, ' is taken: ', (set catalog labelOf: aBehavior),
				' would have it twice, with those that it inherits'].
		seen add: each]!

checkElementsOf: layouts
	(self hasLive: [layouts inject: 0 into: [:sum :each | sum + (each instances select: [:one | (self platform indexedSizeOf: one) > 0]) size]]) = 0
		ifFalse: [self refuse: 'REFUSED' because: 'Live instances have indexed elements, which the new shape could not hold']!

checkNumberIn: layouts
	| most |
	most := self platform mostInstancesToMove ifNil: [^self].
	(self hasLive: [(layouts inject: 0 into: [:sum :each | sum + (self platform countInstancesOf: each behavior)]) - most max: 0]) = 0
		ifFalse: [self refuse: 'TOO_LARGE' because: 'More than ', most printString, ' live instances would have to change, which this virtual machine cannot bear']!

checkUnlistedBelow: layouts
	"Nothing would give them the new shape, and their instances would then end the virtual machine."
	(layouts isEmpty or: [(self hasLive: [self countUnlistedBelow: (layouts collect: [:each | each behavior])]) = 0])
		ifFalse: [self refuse: 'REFUSED' because: (CliBridgeCatalog labelOf: class),
			' has an anonymous subclass, such as the lightweight class of one object, which could not follow the change']!

countUnlistedBelow: behaviors
	"In a method of its own, so that nothing found here is kept from the garbage collector."
	^(self platform unlistedClasses select: [:each | (behaviors detect: [:one | each inheritsFrom: one] ifNone: [nil]) notNil]) size!

hasLive: aCountingBlock
	"Garbage is collected only when there is something that might be garbage."
	aCountingBlock value = 0 ifTrue: [^0].
	self platform collectGarbage.
	^aCountingBlock value! !

!CliBridgeRedefinition methodsFor: 'private'!

prepare: layouts from: old to: aDefinition
	(layouts detect: [:each | self platform isSystemClass: each owner] ifNone: [nil]) isNil ifFalse: [self refuseSystemClass].
	(old hasIndexingOf: aDefinition) ifFalse: [self checkElementsOf: layouts].
	self checkUnlistedBelow: ((old hasIndexingOf: aDefinition) ifTrue: [layouts select: [:each | each movesSlots]] ifFalse: [layouts]).
	self checkNumberIn: (layouts select: [:each | each movesSlots and: [each isClassSide not]]).
	layouts do: [:each |
		addedNames addAll: each gainedNames.
		set problems noteLost: each lostNames.
		self noteStale: each all: (old hasScopeOf: aDefinition) not].
	self notePoolUsersOf: ((old variables: 'classVariables') reject: [:each | (aDefinition variables: 'classVariables') includes: each]).
	self hasLive: [layouts inject: 0 into: [:sum :each | sum + (self valuesAtRiskIn: each)]]!

notePoolUsersOf: lostNames
	"Other classes may have this one as a pool."
	lostNames isEmpty ifTrue: [^self].
	((CliBridgeReferences in: set catalog) toVariablesOfPool: class) do: [:each |
		((self platform literalsOf: each key compiled) detect: [:literal | lostNames includes: (self keyOf: literal)] ifNone: [nil]) isNil
			ifFalse: [self noteStale: each key]]!

keyOf: aLiteral
	^((self platform variableIn: aLiteral) ifNil: [^nil]) key asString!

valuesAtRiskIn: aLayout
	^(aLayout takeValues select: [:each | each newName isNil and: [each isShared not]]) size!

noteStale: aLayout all: isRescoped
	| stale |
	(isRescoped or: [aLayout isChanged]) ifFalse: [^self].
	stale := isRescoped ifTrue: [aLayout behavior selectors] ifFalse: [aLayout usersOfMovedSlots addAll: aLayout usersOfChangedNames; yourself].
	(CliBridgeMethod all: stale in: aLayout behavior) do: [:each | self noteStale: each]!

noteStale: aMethod
	"A deleted class that nothing uses loses what no longer fits, and gets it back with a revert."
	| edit |
	edit := set edits at: aMethod.
	edit := edit keepsSource ifTrue: [edit nextFor: (edit change ifNil: [change])] ifFalse: [edit].
	edit beStale.
	((set isLive: aMethod owner) or: [set leftovers isStillUsed: aMethod owner]) ifFalse: [edit := (edit nextFor: nil) remove; yourself].
	(edit keepsSource and: [edit source notNil and: [self platform evaluatesWhileCompiling: edit source]])
		ifTrue: [set warn: aMethod label, ' is compiled again, so its compile-time constants are made anew.'].
	set edits add: edit!

move: layouts to: aDefinition
	| lots |
	lots := OrderedCollection new.
	layouts do: [:each | lots addAll: each takeValues].
	self platform inPackage: aDefinition package for: class selector: nil do: [
		lots do: [:each | each prepare].
		self platform redefine: class as: aDefinition].
	set values add: lots from: change andFill: layouts!

moveBackTo: old renaming: newNames
	| oldNames |
	oldNames := Dictionary new.
	newNames keysDo: [:each | oldNames at: (newNames at: each) put: each].
	self move: (CliBridgeLayout allFor: class as: old renaming: oldNames) to: old! !
