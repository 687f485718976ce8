CliBridgeObject subclass: #CliBridgeChangeSet
	instanceVariableNames: 'request transaction options changes catalog edits values problems leftovers created deleted namesTargets number guard restored hasInstalled repairs migration'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeChangeSet comment: 'A list of changes that is applied whole or not at all. Every command that changes code makes
one. Classes and comments change in the order given; methods are then checked all together, and installed last.
A repair divides the list into stages, each of which is installed before the next begins.'!

!CliBridgeChangeSet class methodsFor: 'instance creation'!

for: aRequest options: someArguments
	"Waits until no other request is changing code."
	^self new setRequest: aRequest options: someArguments! !

!CliBridgeChangeSet methodsFor: 'initialization'!

setRequest: aRequest options: someArguments
	request := aRequest.
	transaction := aRequest transaction.
	options := someArguments.
	changes := OrderedCollection new.
	namesTargets := false.
	self reset.
	guard := CliBridgeGuard of: self.
	self isDryRun ifTrue: [transaction beDryRun]!

reset
	"Forgets all that applying has found out. The guard may undo the set, and have it applied again."
	catalog := CliBridgeCatalog new.
	edits := CliBridgeEdits in: transaction.
	values := CliBridgeValues new.
	problems := CliBridgeProblems new.
	leftovers := CliBridgeLeftovers of: self.
	created := IdentitySet new.
	restored := IdentitySet new.
	hasInstalled := false.
	repairs := Dictionary new.
	migration := CliBridgeMigration in: request job.
	deleted := IdentitySet new!

identifyAs: anId
	self server history admit: anId.
	transaction onCommit: [self server history finish: anId]!

nameTargets
	"Where there can be several changes, an error says which one it is about."
	namesTargets := true!

add: someArguments
	^changes add: (CliBridgeChange in: self from: someArguments index: changes size)! !

!CliBridgeChangeSet methodsFor: 'accessing'!

request
	^request!

transaction
	^transaction!

changes
	^changes!

catalog
	^catalog!

edits
	^edits!

values
	^values!

problems
	^problems!

leftovers
	^leftovers!

guard
	^guard!

migration
	^migration!

number
	^number ifNil: [number := self server history newKey]!

isDryRun
	^options flag: 'dryRun'!

takesBack
	"A revert does what it safely can, where another set is refused."
	^options flag: 'takesBack'!

changesOneClass
	^(changes select: [:each | each isKindOf: CliBridgeClassChange]) size = 1!

isBrief
	^options flag: 'brief'!

allowsUndeclaredGlobals
	^options flag: 'allowUndeclaredGlobals'! !

!CliBridgeChangeSet methodsFor: 'finding classes'!

classNamedOrNil: aName
	"A dialect that cannot take a deletion back keeps the class until the set is committed."
	| class |
	class := catalog classNamedOrNil: aName.
	^(self isDeleted: class) ifTrue: [nil] ifFalse: [class]!

editableClassNamed: aName
	| class |
	class := (self classNamedOrNil: aName) ifNil: [self refuse: 'NOT_FOUND' because: 'Class not found: ', aName].
	(CliBridgeCatalog isBridge: class) ifTrue: [self refuse: 'REFUSED' because: (CliBridgeCatalog labelOf: class), ' is part of the bridge'].
	^class!

isDeleted: aClass
	^aClass notNil and: [deleted includes: aClass]!

isNew: aClass
	^(created includes: aClass) or: [restored includes: aClass]!

isLive: aClass
	"A class that was deleted, in this set or earlier, may still have instances."
	^(self isDeleted: aClass) not and: [(self platform classesNamed: (CliBridgeCatalog labelOf: aClass)) includes: aClass]! !

!CliBridgeChangeSet methodsFor: 'changing'!

step: aBlock
	transaction checkDeadline.
	^request job uninterruptibly: aBlock!

step: aBlock orSay: aString
	"What is left for the dialect to refuse is a fault of the definition, such as variables in a class of bytes."
	| result failure |
	failure := request job failureOf: [result := self step: aBlock].
	catalog := CliBridgeCatalog new.
	failure isNil ifTrue: [^result].
	failure isRefusal ifTrue: [(failure exception prefixedBy: '') throw].
	^self badRequest: aString, ': ', ((failure describeAt: Processor activePriority) at: 'message')!

comment: aClass with: aString
	| before |
	before := (self platform commentOf: aClass) asString.
	before = aString ifTrue: [^self].
	transaction onRollback: [self setComment: before of: aClass].
	self step: [self setComment: aString of: aClass]!

noteCreated: aClass
	created add: aClass!

noteDeleted: aClass
	deleted add: aClass.
	catalog := CliBridgeCatalog new!

noteRestored: aClass
	restored add: aClass.
	deleted remove: aClass ifAbsent: [nil].
	catalog := CliBridgeCatalog new!

warn: aString
	leftovers warn: aString! !

!CliBridgeChangeSet methodsFor: 'applying'!

apply
	guard run: [self applyOnce]!

applyOnce
	| stage |
	self isDryRun ifTrue: [transaction holdApplication].
	self forgetUndeclaredOnRollback.
	stage := OrderedCollection new.
	changes do: [:each |
		each isRepair
			ifTrue: [
				self applyStage: stage installing: true.
				stage := OrderedCollection new.
				self blame: each do: [each apply. self checkUnenteredAfter: each]]
			ifFalse: [stage add: each]].
	self applyStage: stage installing: self isDryRun not.
	self isDryRun ifFalse: [
		(CliBridgeDepartures of: self) guardRollback.
		migration keepAhead.
		transaction releaseApplication; onCommit: [self keepUndoCopies]].
	leftovers releaseNames!

applyTesting: names reporting: aBoolean
	"Answers the result of the tests, or nil when none ran."
	| run |
	run := CliBridgeTestRun for: request reporting: aBoolean.
	run check: names in: catalog.
	self apply.
	self isDryRun ifFalse: [changes do: [:each | self blame: each do: [each runFor: request]]].
	(names isEmpty or: [self isDryRun]) ifTrue: [^nil].
	run add: names in: catalog.
	^run run; mustPass; result!

describe
	^changes collect: [:each | each describe]! !

!CliBridgeChangeSet methodsFor: 'private'!

applyStage: someChanges installing: installs
	| earlier |
	someChanges isEmpty ifTrue: [^self].
	hasInstalled ifTrue: [
		earlier := edits.
		edits := edits next.
		leftovers beginStage].
	someChanges do: [:each | self blame: each do: [self applyChange: each]].
	someChanges do: [:each | self blame: each do: [each checkAtEnd]].
	guard checkSlots.
	edits all do: [:each | transaction checkDeadline. problems check: each].
	problems refuseIfAny: namesTargets.
	someChanges do: [:each | self blame: each do: [each checkUsers]].
	(CliBridgeDepartures of: self) check.
	problems refuseIfAny: namesTargets.
	installs ifTrue: [self install].
	earlier isNil ifFalse: [edits addEarlier: earlier]!

applyChange: aChange
	"A method with no proper signature is one more compile error, and the others are still checked."
	[aChange apply] on: CliBridgeRefusal do: [:refusal |
		(refusal reply at: 'code') = 'COMPILE_ERROR' ifFalse: [refusal pass].
		problems add: refusal target: aChange target source: aChange sentText change: aChange]!

blame: aChange do: aBlock
	(namesTargets and: [aChange notNil]) ifFalse: [^aBlock value].
	^aBlock on: CliBridgeRefusal do: [:refusal |
		refusal at: 'index' put: aChange index.
		(refusal prefixedBy: aChange target, ': ') throw]!

install
	"Nothing of the application uses a class that this set has made, so it may run while such a class is filled."
	| all |
	all := edits all.
	all do: [:each | (created includes: each method owner) ifTrue: [self install: each]].
	(all size > 1 or: [self hasRepairs]) ifTrue: [transaction freezeApplication].
	all do: [:each | (created includes: each method owner) ifFalse: [self install: each]].
	hasInstalled := true!

install: anEdit
	self blame: anEdit change do: [self step: [anEdit install]]!

keepUndoCopies
	self server undoCopies
		forgetWhere: [:method | (self isDeleted: method owner) or: [self isEdited: method]];
		keep: ((edits all select: [:each | each change notNil and: [each change keepsUndoCopy]]) collect: [:each | each original])!

isEdited: aMethod
	^(edits existingAt: aMethod) notNil and: [((edits existingAt: aMethod) change ifNil: [^false]) editsMethod]!

setComment: aString of: aClass
	self platform inPackage: nil for: aClass selector: nil do: [self platform comment: aClass with: aString]!

forgetUndeclaredOnRollback
	| known |
	known := self platform undeclaredNames.
	transaction onRollback: [self platform forgetUndeclaredExcept: known]! !
