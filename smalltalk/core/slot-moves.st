CliBridgeObject subclass: #CliBridgeSlotMoves
	instanceVariableNames: 'before after formerNames moved'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSlotMoves comment: 'Which positions mean another instance variable after a change set than before it. Code that
uses such a position is right on only one side of the set, so the same answer serves the set and its rollback.

For each side of a class that the set redefines, it keeps an association of the superclass and the own variables. A
variable that is renamed goes by its former name.'!

!CliBridgeSlotMoves methodsFor: 'initialization'!

initialize
	before := IdentityDictionary new.
	after := IdentityDictionary new.
	formerNames := IdentityDictionary new.
	moved := IdentityDictionary new!

setBefore: oldSides after: newSides
	before := oldSides.
	after := newSides! !

!CliBridgeSlotMoves methodsFor: 'noting'!

note: aClass from: old to: new renaming: newNames
	| names side |
	names := self rename: newNames in: aClass.
	(Array with: aClass with: aClass class) do: [:each |
		(before includesKey: each) ifFalse: [before at: each put: (old side: each)].
		side := new side: each.
		after at: each put: side key -> (side value collect: [:name | names at: name ifAbsent: [name]])].
	moved := IdentityDictionary new! !

!CliBridgeSlotMoves methodsFor: 'accessing'!

isEmpty
	^before isEmpty!

disturbs: aLiveCode
	^self isEmpty not and: [aLiveCode usesAnySlotOf: (self movedIn: aLiveCode behavior)]!

behaviorsUnder: codes
	"The redefined ones whose variables that code sees, as far as those differ."
	| found |
	found := IdentitySet new.
	codes do: [:code |
		(CliBridgeCatalog lineOf: code behavior) do: [:each |
			((before includesKey: each) and: [(before at: each) value ~= (after at: each) value]) ifTrue: [found add: each]]].
	^found!

formerParents
	"Each side of a class that has got another superclass, with the one that it had."
	| parents |
	parents := IdentityDictionary new.
	before keysAndValuesDo: [:behavior :side | side key == (after at: behavior) key ifFalse: [parents at: behavior put: side key]].
	^parents!

variablesBefore: aBehavior
	^(before at: aBehavior) value!

keeping: behaviors
	"The moves of a rollback that leaves the variables of those behaviors where they are, and adds the missing ones."
	| kept now |
	kept := IdentityDictionary new.
	before keysAndValuesDo: [:behavior :side |
		now := (after at: behavior) value.
		kept at: behavior put: ((behaviors includes: behavior)
			ifTrue: [side key -> (now, (side value reject: [:each | now includes: each]))]
			ifFalse: [side])].
	^self class new setBefore: kept after: after!

isPossibleBefore
	"A variable that has moved between classes would be there twice, and so would one whose name has been taken over."
	| names |
	before keysDo: [:behavior |
		names := self slotsOf: behavior in: before.
		(names asSet size = names size and: [(names detect: [:each | each includes: $*] ifNone: [nil]) isNil]) ifFalse: [^false]].
	^true! !

!CliBridgeSlotMoves methodsFor: 'private'!

rename: newNames in: aClass
	"A name that is given up may be taken by a new variable, which a star tells from the old one."
	| old new |
	old := formerNames at: aClass ifAbsent: [Dictionary new].
	new := Dictionary new.
	old keysAndValuesDo: [:name :former | new at: name put: former].
	newNames keysDo: [:each | new at: each put: each, '*'].
	newNames keysAndValuesDo: [:name :newName | new at: newName put: (old at: name ifAbsent: [name])].
	^formerNames at: aClass put: new!

movedIn: aBehavior
	^moved at: aBehavior ifAbsent: [moved at: aBehavior put: (self findMovedIn: aBehavior)]!

findMovedIn: aBehavior
	| old new |
	((CliBridgeCatalog lineOf: aBehavior) detect: [:each | before includesKey: each] ifNone: [nil]) isNil ifTrue: [^#()].
	old := self slotsOf: aBehavior in: before.
	new := self slotsOf: aBehavior in: after.
	^(1 to: (old size max: new size)) asArray select: [:index | index > (old size min: new size) or: [(old at: index) ~= (new at: index)]]!

slotsOf: aBehavior in: sides
	| side |
	aBehavior isNil ifTrue: [^#()].
	side := sides at: aBehavior ifAbsent: [aBehavior superclass -> (aBehavior instVarNames asArray collect: [:each | each asString])].
	^(self slotsOf: side key in: sides), side value! !

!CliBridgeDefinition methodsFor: 'sides'!

side: aBehavior
	"The superclass and the own instance variables that this gives to one side of the class."
	^(CliBridgeCatalog isClassSide: aBehavior)
		ifTrue: [(superclass ifNil: [Object]) class -> (self variables: 'classInstanceVariables')]
		ifFalse: [superclass -> (self variables: 'instanceVariables')]!

side: aBehavior variables: names
	variables at: ((CliBridgeCatalog isClassSide: aBehavior) ifTrue: ['classInstanceVariables'] ifFalse: ['instanceVariables']) put: names! !
