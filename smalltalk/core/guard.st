CliBridgeObject subclass: #CliBridgeGuard
	instanceVariableNames: 'set conditions patience restart moves needsCheck keptSides keptFor surplus rollback'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeGuard comment: 'Keeps a change set from harming code that can still run. The set asks for the code that is in its
way, with the application held. If there is some, the guard undoes the set, lets the application run until that code has
left or a short time has passed, and applies the set again.'!

!CliBridgeGuard class methodsFor: 'instance creation'!

of: aChangeSet
	^self new setChangeSet: aChangeSet! !

!CliBridgeGuard class methodsFor: 'waiting'!

waitWhileAny: conditions until: aDeadline
	"Sent with the application frozen, which it is again afterwards. Answers whether the code has left. The application
	gets at least three quarters of the time."
	| started |
	[started := Time millisecondClockValue.
	CliBridgeLiveCode existsWhere: [:code | self does: code meetAny: conditions]] whileTrue: [
		aDeadline hasPassed ifTrue: [^false].
		self platform runAt: self platform serverPriority.
		self platform sleep: (((Time millisecondClockValue - started) * 3 max: 3) min: aDeadline allowed).
		self platform runAt: self platform freezingPriority].
	^true!

does: aLiveCode meetAny: conditions
	conditions do: [:each | (each value: aLiveCode) ifTrue: [^true]].
	^false! !

!CliBridgeGuard methodsFor: 'initialization'!

setChangeSet: aChangeSet
	set := aChangeSet.
	conditions := OrderedCollection new.
	keptSides := IdentitySet new.
	self reset!

reset
	moves := CliBridgeSlotMoves new.
	needsCheck := false.
	surplus := OrderedCollection new.
	rollback := CliBridgeRollback of: set moves: moves.
	set transaction rollback: rollback! !

!CliBridgeGuard methodsFor: 'applying'!

run: aBlock
	"The block applies the set, and may be left and run again."
	| mark |
	mark := set transaction mark.
	[self attempt: aBlock] whileFalse: [
		set transaction undoTo: mark.
		set reset.
		self reset.
		self class waitWhileAny: conditions until: patience]!

find: aBlock
	"The live code that the block selects, and that a brief wait has not removed. The application is held from now until
	the set is installed. The block is also asked while the set is undone."
	set transaction freezeApplication.
	(patience notNil and: [patience hasPassed]) ifTrue: [^CliBridgeLiveCode where: aBlock].
	(CliBridgeLiveCode existsWhere: aBlock) ifFalse: [^#()].
	patience isNil ifTrue: [patience := CliBridgeDeadline in: set transaction patience].
	conditions add: aBlock.
	restart value!

refuse: aString for: codes
	"The set is undone first, so that the application runs while holders are looked for."
	set transaction undoTo: 0; releaseApplication.
	self refuse: 'REFUSED' because: aString, ': ', (CliBridgeLiveCode describe: codes),
		'. Let that code end, or drop the block, and try again; force does not override this'!

warnings
	surplus isEmpty ifTrue: [^#()].
	^Array with: (CliBridgeRollback describeKept: surplus), ': ',
		(CliBridgeLiveCode describe: keptFor), '. Remove what is unused once that code has ended.'! !

!CliBridgeGuard methodsFor: 'instance variables'!

keepSlotsOf: aClass in: aDefinition
	"A set that takes back another leaves the variables where they are if it must, and adds the missing ones."
	| now wanted |
	(Array with: aClass with: aClass class) do: [:each |
		(keptSides includes: each) ifTrue: [
			now := ((CliBridgeDefinition of: aClass) side: each) value.
			wanted := (aDefinition side: each) value.
			surplus add: each -> (now reject: [:name | wanted includes: name]).
			aDefinition side: each variables: now, (wanted reject: [:name | now includes: name])]]!

redefining: aClass from: old to: new renaming: newNames layouts: layouts
	"Sent before the class changes. Variables that are only added at the end are in nobody's way."
	set transaction freezeApplication.
	moves note: aClass from: old to: new renaming: newNames.
	(newNames isEmpty and: [(layouts detect: [:each | each onlyAppends not] ifNone: [nil]) isNil]) ifFalse: [needsCheck := true].
	set changesOneClass ifTrue: [self checkSlots]!

formerParents
	^moves formerParents!

checkSlots
	| codes |
	needsCheck ifFalse: [^self].
	needsCheck := false.
	codes := self findDisturbedBy: moves.
	codes isEmpty ifTrue: [^self].
	(set takesBack and: [set changes size > 1 and: [keptFor isNil]]) ifTrue: [
		keptSides := moves behaviorsUnder: codes.
		keptFor := codes.
		restart value].
	self refuse: 'Running methods or stored blocks use variables whose positions would change' for: codes! !

!CliBridgeGuard methodsFor: 'rolling back'!

onRollbackFind: aCondition do: aBlock
	"Before a rollback of the installed set undoes anything, and after a brief wait, the block gets the live code that
	meets the condition. It answers the compiled methods that will stay installed."
	rollback find: aCondition do: aBlock!

staysWhile: aCondition
	"Live code that meets it cannot do without the set."
	rollback staysWhile: aCondition!

canUndoAtOnce
	"For a set that has installed code, and may have let the application run since."
	set transaction freezeApplication.
	^rollback isHarmless!

left: aString for: codes
	"Adds to the reply of a set that has failed."
	rollback left: aString for: codes! !

!CliBridgeGuard methodsFor: 'private'!

attempt: aBlock
	restart := [^false].
	aBlock value.
	^true!

findDisturbedBy: someMoves
	^self find: [:code | someMoves disturbs: code]! !

!CliBridgePlatform methodsFor: 'live code'!

freezingPriority
	"Above every process of the application, and above the bridge's own."
	^Processor highestPriority - 1! !
