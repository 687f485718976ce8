CliBridgeObject subclass: #CliBridgeRollback
	instanceVariableNames: 'set moves needsMethods spare keptMethods remarks isRefused needsSet'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeRollback comment: 'Takes back a change set whose code the application has been able to enter. It waits briefly for
code that the rollback would harm. If that stays, so do the variables that it needs. If even that is not possible, the
whole set stays.'!

!CliBridgeRollback class methodsFor: 'instance creation'!

of: aChangeSet moves: someMoves
	^self new setChangeSet: aChangeSet moves: someMoves! !

!CliBridgeRollback class methodsFor: 'describing'!

describeKept: sides
	"Each is an association of a behavior and the variables that it should have lost."
	^(CliBridgeText
		join: (CliBridgeText sort: (sides collect: [:each |
			(CliBridgeCatalog labelOf: each key), (each value isEmpty
				ifTrue: [' keeps its variables in another order']
				ifFalse: [' keeps the variable', (each value size > 1 ifTrue: ['s '] ifFalse: [' ']), (CliBridgeLeftovers list: each value)])]))
		with: ' and '), ', because running methods or stored blocks depend on the positions'! !

!CliBridgeRollback methodsFor: 'initialization'!

setChangeSet: aChangeSet moves: someMoves
	set := aChangeSet.
	moves := someMoves.
	keptMethods := IdentitySet new.
	remarks := OrderedCollection new.
	isRefused := false!

find: aCondition do: aBlock
	"Each stage of the set says it anew, for all that is installed."
	needsMethods := aCondition.
	spare := aBlock!

staysWhile: aCondition
	needsSet := aCondition! !

!CliBridgeRollback methodsFor: 'running'!

run
	self platform atPriority: self platform freezingPriority do: [self runAround: self remainingCode]!

isHarmless
	"Whether the set can simply be undone, as long as the application stays frozen."
	^self harmsNothing or: [(CliBridgeLiveCode existsWhere: self condition) not]! !

!CliBridgeRollback methodsFor: 'describing'!

left: aString for: codes
	remarks add: aString -> codes!

isRefused
	^isRefused!

describe
	"Nil if nothing was left. Holders are looked for in a job, so that the application runs meanwhile."
	| job |
	remarks isEmpty ifTrue: [^nil].
	job := CliBridgeJobRunner new allow: 2500; yourself.
	job run: [self describeWithCode: true] at: self platform jobPriority.
	^job outcome == #done ifTrue: [job result] ifFalse: [self describeWithCode: false]! !

!CliBridgeRollback methodsFor: 'private'!

describeWithCode: aBoolean
	^CliBridgeText
		join: (remarks collect: [:each | each key, ((aBoolean and: [each value size > 0]) ifTrue: [': ', (CliBridgeLiveCode describe: each value)] ifFalse: [''])])
		with: '. '!

remainingCode
	self harmsNothing ifTrue: [^#()].
	(CliBridgeGuard waitWhileAny: (Array with: self condition) until: (CliBridgeDeadline in: set transaction patience)) ifTrue: [^#()].
	^CliBridgeLiveCode where: self condition!

harmsNothing
	^moves isEmpty and: [needsMethods isNil]!

condition
	^[:code | (moves disturbs: code) or: [(needsMethods notNil and: [needsMethods value: code]) or: [needsSet notNil and: [needsSet value: code]]]]!

runAround: codes
	| disturbed sides plan reason needy |
	reason := set migration whyItStays.
	reason isNil ifFalse: [isRefused := true. ^self left: reason for: #()].
	needy := needsSet isNil ifTrue: [#()] ifFalse: [codes select: needsSet].
	needy isEmpty ifFalse: [isRefused := true. ^self left: 'Running methods or stored blocks need methods of the new superclass' for: needy].
	needsMethods isNil ifFalse: [keptMethods addAll: (spare value: (codes select: needsMethods))].
	disturbed := (keptMethods isEmpty ifTrue: [codes] ifFalse: [codes, self keptCode]) select: [:each | moves disturbs: each].
	disturbed isEmpty ifTrue: [^set transaction undoTo: 0].
	sides := moves behaviorsUnder: disturbed.
	plan := moves keeping: sides.
	(self canFollow: plan keeping: sides) ifFalse: [^self refuseFor: disturbed].
	set transaction undoTo: 0.
	self keep: sides as: plan.
	self left: (self class describeKept: (sides asArray collect: [:each | each -> (self surplusOf: each in: plan)])) for: disturbed!

keptCode
	^(set edits all asArray select: [:each | each method exists and: [keptMethods includes: each method compiled]])
		collect: [:each | CliBridgeLiveCode method: each method compiled in: each method behavior]!

canFollow: plan keeping: sides
	"The old methods that use a position which stays different are compiled again, so they need their source."
	plan isPossibleBefore ifFalse: [^false].
	sides do: [:each | (set isNew: (CliBridgeCatalog classOf: each)) ifTrue: [^false]].
	set edits all do: [:each |
		(each original compiled notNil and: [each original state inexact notNil
			and: [moves disturbs: (CliBridgeLiveCode method: each original compiled in: each method behavior)]]) ifTrue: [^false]].
	^(self keptCode, (CliBridgeLiveCode where: [:code | plan disturbs: code]) select: [:each | plan disturbs: each]) isEmpty!

refuseFor: codes
	isRefused := true.
	remarks := OrderedCollection new.
	self left: 'Running methods or stored blocks use variables whose positions would change' for: codes!

surplusOf: aBehavior in: plan
	^(plan variablesBefore: aBehavior) reject: [:each | (moves variablesBefore: aBehavior) includes: each]!

keep: sides as: plan
	"The set is undone by now. The values of the variables that it had added are still on offer, and come back."
	| edits class definition layouts |
	edits := CliBridgeEdits in: CliBridgeTransaction new.
	sides do: [:side |
		class := CliBridgeCatalog classOf: side.
		definition := (CliBridgeDefinition of: class) side: side variables: (plan variablesBefore: side); yourself.
		layouts := CliBridgeLayout allFor: class as: definition renaming: Dictionary new.
		layouts do: [:each | self noteStaleIn: each among: edits].
		(CliBridgeRedefinition of: class for: set changes first) move: layouts to: definition].
	edits all do: [:each | each check; install]!

noteStaleIn: aLayout among: edits
	(CliBridgeMethod all: aLayout usersOfMovedSlots in: aLayout behavior) do: [:each |
		(keptMethods includes: each compiled) ifFalse: [edits add: ((edits at: each) beStale; yourself)]]! !

!CliBridgeRefusal methodsFor: 'wording'!

without: aString
	| message start |
	message := reply at: 'message'.
	start := message indexOfSubCollection: aString startingAt: 1.
	start = 0 ifFalse: [
		reply at: 'message' replace: (message copyFrom: 1 to: start - 1), (message copyFrom: start + aString size to: message size)]! !
