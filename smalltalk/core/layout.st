CliBridgeObject subclass: #CliBridgeLayout
	instanceVariableNames: 'behavior oldSlots newSlots oldShared newShared ownShared renamed slotMap'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLayout comment: 'The variables that one side of a class sees before and after a redefinition of that class or of
a superclass: the slots of its instances, and the class variables. The only instance of a class side is the class.'!

!CliBridgeLayout class methodsFor: 'instance creation'!

allFor: aClass as: aDefinition renaming: newNames
	"Superclasses come before their subclasses, and instance sides before class sides."
	| family |
	family := self platform familyOf: aClass.
	^(family collect: [:each | self new setBehavior: each below: aClass as: aDefinition; rename: newNames]),
		(family collect: [:each | self new setBehavior: each class below: aClass as: aDefinition; rename: newNames])! !

!CliBridgeLayout class methodsFor: 'naming'!

slotsIn: aBehavior
	^aBehavior isNil ifTrue: [#()] ifFalse: [aBehavior allInstVarNames asArray collect: [:each | each asString]]!

sharedIn: aClass
	^aClass isNil ifTrue: [#()] ifFalse: [(self sharedIn: aClass superclass), (CliBridgeDefinition classVariablesOf: aClass)]!

does: aBehavior see: aName
	"Such a variable hides any class of that name."
	^(self namesSeenBy: aBehavior) includes: aName asString!

namesSeenBy: aBehavior
	^(self slotsIn: aBehavior), (self sharedIn: (CliBridgeCatalog classOf: aBehavior))! !

!CliBridgeLayout methodsFor: 'initialization'!

setBehavior: aBehavior below: root as: aDefinition
	| parent |
	behavior := aBehavior.
	parent := aDefinition parent.
	oldSlots := self class slotsIn: aBehavior.
	newSlots := self isClassSide
		ifTrue: [(self class slotsIn: (parent ifNil: [Object]) class), (aDefinition variables: 'classInstanceVariables'),
			(self in: oldSlots after: root class allInstVarNames size)]
		ifFalse: [(self class slotsIn: parent), (aDefinition variables: 'instanceVariables'),
			(self in: oldSlots after: root allInstVarNames size)].
	oldShared := self class sharedIn: self owner.
	newShared := (self class sharedIn: parent), (aDefinition variables: 'classVariables'),
		(self in: oldShared after: (self class sharedIn: root) size).
	aBehavior == root ifTrue: [ownShared := (CliBridgeDefinition classVariablesOf: root) -> (aDefinition variables: 'classVariables')]!

rename: newNames
	renamed := Dictionary new.
	newNames keysDo: [:each |
		((oldSlots, oldShared includes: each) and: [newSlots, newShared includes: (newNames at: each)])
			ifTrue: [renamed at: each put: (newNames at: each)]]! !

!CliBridgeLayout methodsFor: 'accessing'!

behavior
	^behavior!

owner
	^CliBridgeCatalog classOf: behavior!

newSlots
	^newSlots!

instances
	^self isClassSide ifTrue: [Array with: self owner] ifFalse: [self platform instancesOf: behavior]!

lostNames
	^self in: oldSlots, oldShared moreThanIn: newSlots, newShared!

gainedNames
	^self in: newSlots, newShared moreThanIn: oldSlots, oldShared!

emptySlots
	"The new slots that no old one fills."
	^self new: newSlots notFrom: oldSlots!

emptyShared
	^ownShared isNil ifTrue: [#()] ifFalse: [self new: ownShared value notFrom: ownShared key]! !

!CliBridgeLayout methodsFor: 'testing'!

isClassSide
	^CliBridgeCatalog isClassSide: behavior!

movesSlots
	^oldSlots ~= newSlots!

onlyAppends
	^oldSlots size <= newSlots size and: [oldSlots = (newSlots copyFrom: 1 to: oldSlots size)]!

isChanged
	^self movesSlots or: [renamed size > 0 or: [self lostNames size + self gainedNames size > 0]]! !

!CliBridgeLayout methodsFor: 'finding methods'!

usersOfMovedSlots
	"Their selectors."
	| users name |
	users := Set new.
	1 to: oldSlots size do: [:index |
		name := oldSlots at: index.
		((self count: name in: oldSlots) > 1 and: [self movesSlots]) ifTrue: [^behavior selectors asSet].
		(index > newSlots size or: [(newSlots at: index) ~= name or: [self isRenamed: name]]) ifTrue: [
			users addAll: (self platform readersOf: name in: behavior); addAll: (self platform writersOf: name in: behavior)]].
	^users!

usersOfChangedNames
	"A temporary that has the name of a new variable counts too, because some dialects refuse it."
	| gained changed |
	gained := self gainedNames.
	changed := gained, self lostNames, renamed keys asArray.
	^behavior selectors asArray select: [:each |
		self does: (behavior compiledMethodAt: each ifAbsent: [nil]) bind: changed orMention: gained]! !

!CliBridgeLayout methodsFor: 'moving values'!

takeValues
	"The values of the variables that go or change their names."
	| lots slots instances |
	lots := OrderedCollection new.
	slots := self old: oldSlots notIn: newSlots.
	slots isEmpty ifFalse: [instances := self instances].
	slots do: [:each | lots add: (CliBridgeSlotValues named: each in: behavior instances: instances)].
	ownShared isNil ifFalse: [
		(self old: ownShared key notIn: ownShared value) do: [:each | lots add: (CliBridgeSharedValue named: each in: behavior)]].
	lots do: [:each | each newName: (renamed at: each name ifAbsent: [nil])].
	^lots select: [:each | each size > 0 or: [each isShared]]!

copy: anInstance as: aBehavior withElements: keepsElements
	"For an adapter that moves instances itself. The behavior has the new shape. The instance has the old one, in a plain class."
	| copy size |
	size := keepsElements ifTrue: [anInstance basicSize] ifFalse: [0].
	copy := aBehavior isVariable ifTrue: [aBehavior basicNew: size] ifFalse: [aBehavior basicNew].
	slotMap isNil ifTrue: [slotMap := (1 to: newSlots size) collect: [:index | self oldIndexFor: index]].
	1 to: slotMap size do: [:index |
		(slotMap at: index) = 0 ifFalse: [copy instVarAt: index put: (anInstance instVarAt: (slotMap at: index))]].
	1 to: size do: [:index | copy basicAt: index put: (anInstance basicAt: index)].
	^copy! !

!CliBridgeLayout methodsFor: 'private'!

oldIndexFor: index
	"A variable that moves is there twice for a while. Equal names are paired from the end, and a spare one gets a copy."
	| name rank found |
	name := newSlots at: index.
	rank := self count: name in: (self in: newSlots after: index - 1).
	found := (1 to: oldSlots size) asArray select: [:each | (oldSlots at: each) = name].
	^found isEmpty ifTrue: [0] ifFalse: [found at: (found size - rank + 1 max: 1)]!

does: aMethod bind: changed orMention: gained
	| variable |
	(self platform literalsOf: aMethod) do: [:each |
		variable := self platform variableIn: each.
		(variable notNil and: [changed includes: variable key asString]) ifTrue: [^true]].
	gained isEmpty ifTrue: [^false].
	(CliBridgeScanner on: ((self platform sourceOf: aMethod) ifNil: [^false])) words
		do: [:each | (gained includes: each) ifTrue: [^true]].
	^false!

in: names after: count
	^names copyFrom: count + 1 to: names size!

count: aName in: names
	^(names select: [:each | each = aName]) size!

in: names moreThanIn: others
	^names select: [:each | (self count: each in: names) > (self count: each in: others)]!

isRenamed: aName
	^(renamed includesKey: aName) or: [renamed includes: aName]!

old: oldNames notIn: newNames
	^oldNames select: [:each | (self isRenamed: each) or: [(newNames includes: each) not]]!

new: newNames notFrom: oldNames
	^newNames select: [:each | (renamed includes: each) not and: [(oldNames includes: each) not or: [renamed includesKey: each]]]! !
