CliBridgeObject subclass: #CliBridgeInheritance
	instanceVariableNames: 'set formerParents'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeInheritance comment: 'The methods that classes lose with their superclasses, in a change set or in its rollback.
Nothing can keep those for live code, so the set is refused, or stays.'!

!CliBridgeInheritance class methodsFor: 'instance creation'!

of: aChangeSet
	^self new setChangeSet: aChangeSet! !

!CliBridgeInheritance methodsFor: 'initialization'!

setChangeSet: aChangeSet
	set := aChangeSet.
	formerParents := aChangeSet guard formerParents! !

!CliBridgeInheritance methodsFor: 'checking'!

check
	| lost departures codes |
	lost := OrderedCollection new.
	formerParents keysAndValuesDo: [:behavior :parent |
		(self selectorsOf: parent notOf: behavior superclass) do: [:each |
			(self isMissed: each in: behavior) ifTrue: [lost add: (CliBridgeMethod named: each asString in: behavior)]]].
	departures := CliBridgeDepartures of: set.
	codes := departures codeNeeding: lost.
	codes isEmpty ifFalse: [
		set guard
			refuse: 'Running methods or stored blocks still need ', (CliBridgeLeftovers list: (departures selectorsNeededBy: codes)), ' of the old superclass'
			for: codes].
	lost do: [:each | self warnOfSendersOf: each]!

guardRollbackOf: freshMethods
	"Older code has done without the new superclass, so only the set's code, and that superclass's own, can miss it."
	| gained departures |
	formerParents isEmpty ifTrue: [^self].
	gained := IdentityDictionary new.
	formerParents keysAndValuesDo: [:behavior :parent |
		gained at: behavior put: ((self selectorsOf: behavior superclass notOf: parent)
			select: [:each | (self originalOf: each in: behavior) isNil])].
	departures := CliBridgeDepartures of: set.
	set guard staysWhile: [:code |
		(gained keys detect: [:each |
			((freshMethods includes: code method) or: [self isInNewParent: code of: each])
				and: [departures does: code method sendAnyOf: (gained at: each)]] ifNone: [nil]) notNil]! !

!CliBridgeInheritance methodsFor: 'private'!

selectorsOf: aParent notOf: anotherParent
	| others found |
	others := CliBridgeCatalog lineOf: anotherParent.
	found := IdentitySet new.
	((CliBridgeCatalog lineOf: aParent) reject: [:each | others includes: each]) do: [:class |
		(set edits selectorsIn: class) do: [:each |
			(others detect: [:other | (set edits compiledAt: (CliBridgeMethod named: each in: other)) notNil] ifNone: [nil]) isNil
				ifTrue: [found add: each asSymbol]]].
	^found asArray!

isMissed: aSelector in: aBehavior
	"A method of the class's own may pass it on to super."
	| own |
	own := set edits at: (CliBridgeMethod named: aSelector asString in: aBehavior).
	own exists ifFalse: [^true].
	^((CliBridgeDepartures of: set) does: own compiled send: aSelector)
		and: [own source isNil or: [(CliBridgeScanner on: own source) words includes: 'super']]!

originalOf: aSelector in: aBehavior
	^(set edits at: (CliBridgeMethod named: aSelector asString in: aBehavior)) original compiled!

isInNewParent: aLiveCode of: aBehavior
	((CliBridgeCatalog lineOf: aLiveCode behavior) includes: aBehavior) ifFalse: [^false].
	^(aBehavior allSuperclasses asArray includes: aLiveCode owner) and: [((CliBridgeCatalog lineOf: (formerParents at: aBehavior)) includes: aLiveCode owner) not]!

warnOfSendersOf: aMethod
	| senders |
	senders := (CliBridgeDepartures of: set) sendersOf: aMethod selector asSymbol in: aMethod behavior.
	senders isEmpty ifTrue: [^self].
	set warn: (CliBridgeCatalog labelOf: aMethod behavior), ' no longer inherits #', aMethod selector, ', which it sends in ',
		(CliBridgeLeftovers list: (CliBridgeText sort: senders)), '.'! !
