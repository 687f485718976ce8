CliBridgeChange subclass: #CliBridgeRepair
	instanceVariableNames: 'request assignments count sample isSkipped isKept'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeRepair comment: 'A step of a change set that sets one variable in many objects or, without a value, puts back what
the repair of the same id has replaced. It sees the changes before it installed, and none of those after it. The image
remembers which repairs it has, so that none is made twice.'!

!CliBridgeRepair methodsFor: 'accessing'!

target
	^'the repair of ', (arguments text: 'selector' ifAbsent: '?')!

sentText
	^(self sent: 'after') text: 'text' ifAbsent: ''!

isRepair
	^true!

variable
	^arguments word: 'selector'! !

!CliBridgeRepair methodsFor: 'applying'!

apply
	(self sent: 'after') isNil ifTrue: [self badRequest: 'Missing argument: after'].
	self isUndo ifFalse: [CliBridgeCapabilities require: #repair].
	request := set request.
	count := 0.
	isKept := true.
	assignments := sample := nil.
	isSkipped := (set hasRepair: self id) ~= self isUndo.
	isSkipped ifTrue: [
		^set warn: 'This image ', (self isUndo ifTrue: ['does not have '] ifFalse: ['already has ']), self target, ', so no object was touched.'].
	[self isUndo ifTrue: [self putBack] ifFalse: [self repair]] ifCurtailed: [set repairFailed]! !

!CliBridgeRepair methodsFor: 'describing'!

describe
	"Only a dry run shows values: what is done goes into journals that anybody may read."
	| reply |
	reply := CliBridgeJsonObject new
		at: 'kind' put: 'repair';
		at: 'class' put: '';
		at: 'selector' put: self variable;
		at: 'before' put: (self describeState: (isSkipped ifTrue: ['after'] ifFalse: ['before']));
		at: 'after' put: (self describeState: 'after');
		yourself.
	isKept ifFalse: [reply at: 'irreversible' put: 'the image keeps the old values of at most ', (self limit: #undoValues) printString, ' objects'].
	sample isNil ifFalse: [reply at: 'sample' put: sample].
	^reply!

describeWhole
	^self describe!

describeState: aName
	| state |
	state := (self sent: aName) ifNil: [CliBridgeArguments on: Dictionary new].
	^CliBridgeJsonObject new
		at: 'text' putUnlessEmpty: (state text: 'text' ifAbsent: '');
		at: 'repair' put: (CliBridgeJsonObject new
			at: 'id' put: self id;
			at: 'objects' put: (self details text: 'objects' ifAbsent: '');
			at: 'count' put: count;
			yourself);
		yourself! !

!CliBridgeRepair methodsFor: 'private'!

details
	^CliBridgeArguments on: ((self sent: 'after') at: 'repair')!

id
	^self details id!

isUndo
	^self sentText isEmpty!

repair
	| most |
	assignments := CliBridgeAssignments of: self variable.
	(CliBridgeRepairEvaluation for: self request: request) fill: assignments selecting: (self details word: 'objects').
	self hold.
	assignments changedCount > 0 ifTrue: [
		self refuse: 'CONFLICT' because: (CliBridgeLeftovers count: assignments changedCount of: 'object' plural: 'objects'),
			' changed while the values were computed, so none was set. Try again, or select fewer at a time. The value itself must change nothing'].
	(set hasCodeAfter: self) ifTrue: [assignments keepSources].
	set step: [assignments dropRepeats].
	count := assignments size.
	most := self details count: 'atMost' ifAbsent: count.
	(count > most and: [(set fillsNewVariable: assignments) not]) ifTrue: [
		self refuse: 'CONFLICT' because: 'It now selects ', count printString, ' objects, and ', most printString, ' were approved, so none was set'].
	set isDryRun ifTrue: [sample := assignments sample].
	(set hasCodeAfter: self) ifTrue: [assignments countHolders].
	self write: assignments.
	isKept := count <= (self limit: #undoValues).
	set noteRepair: self id assignments: assignments keeping: isKept.
	set checkRepairsAreCurrent!

putBack
	| kept left |
	kept := set valuesOfRepair: self id.
	kept isNil ifTrue: [
		self isForced ifFalse: [(CliBridgeRefusal code: 'REFUSED' message: 'This image no longer has the old values') at: 'needsForce' put: true; throw].
		^set warn: self target, ' stays: this image no longer has the old values.'].
	self hold.
	assignments := kept reversed.
	count := assignments size.
	left := kept livingCount - count.
	self write: assignments.
	set forgetRepair: self id.
	left > 0 ifTrue: [
		set warn: self variable, ' was left as it is in ', (CliBridgeLeftovers count: left of: 'object' plural: 'objects'),
			', where it has changed since the repair.']!

hold
	set transaction freezeApplication!

write: someAssignments
	"Rehashing sends the application's own messages, so a deadline has to be able to end it. No hash depends on a new variable
	that no method reads, so then the application stays frozen."
	| collections failure |
	set transaction onRollback: [someAssignments takeBack].
	(self isUndo not and: [(set fillsNewVariable: someAssignments) and: [(CliBridgeKeyedCollections isRead: someAssignments) not]])
		ifTrue: [^set step: [someAssignments write]].
	failure := request job failureOf: [
		self platform unfrozen: [collections := CliBridgeKeyedCollections affectedBy: someAssignments].
		(self isUndo or: [someAssignments oldValuesStand])
			ifFalse: [self refuse: 'CONFLICT' because: 'An object has changed meanwhile, so none was set. Try again'].
		set step: [someAssignments write].
		self platform unfrozen: [collections check; rehash]].
	failure isNil ifTrue: [^self].
	self platform atomically: [someAssignments takeBack].
	failure isRefusal ifTrue: [(failure exception prefixedBy: '') throw].
	self refuse: 'REFUSED' because: 'No object was changed: ', ((failure describeAt: self platform urgentPriority) at: 'message')! !

!CliBridgeChangeSet methodsFor: 'repairs'!

hasRepairs
	^(changes detect: [:each | each isRepair] ifNone: [nil]) notNil!

hasCodeAfter: aRepair
	^(changes detect: [:each | each index > aRepair index and: [each isRepair not]] ifNone: [nil]) notNil!

mustHoldDuring: aRepair
	"The application must see neither half of a set nor any of a dry run."
	^aRepair index > 0 and: [self isDryRun or: [self hasCodeAfter: aRepair]]!

repairFailed
	self releaseIfEntered!

checkUnenteredAfter: aRepair
	"The rest of the set, and the end of a dry run, take it that no live code depends on what is installed so far."
	((self mustHoldDuring: aRepair) and: [self releaseIfEntered]) ifTrue: [
		self refuse: 'REFUSED' because: 'The application entered the new code during the repair. Try again, or make the repair a change of its own']!

releaseIfEntered
	"Urgent processes run during a repair, and all do if it waits. A rollback looks for live code only if they are not held."
	hasInstalled ifFalse: [^false].
	(CliBridgeDepartures of: self) guardRollback.
	guard canUndoAtOnce ifTrue: [^false].
	transaction releaseApplication.
	^true!

hasRepair: anId
	^(repairs at: anId ifAbsent: [^self server history hasRepair: anId]) notNil!

valuesOfRepair: anId
	^repairs at: anId ifAbsent: [self server history savedAt: anId]!

noteRepair: anId assignments: someAssignments keeping: isKept
	repairs at: anId put: someAssignments.
	transaction onCommit: [
		self server history addRepair: anId.
		isKept ifTrue: [self server history keep: (someAssignments weaken; yourself) at: anId for: self number]]!

forgetRepair: anId
	repairs at: anId put: nil.
	transaction onCommit: [self server history removeRepair: anId]!

checkRepairsAreCurrent
	"Urgent processes run during a repair. What one has written to an old variable would be missing from the new one."
	| made names |
	made := repairs values asArray reject: [:each | each isNil].
	names := made collect: [:each | each variable].
	made do: [:each |
		(each isOutdatedApartFrom: names) ifTrue: [
			self refuse: 'CONFLICT' because: 'An object has changed since its ', each variable, ' was computed, so none was set. Try again']]!

fillsNewVariable: someAssignments
	"That overwrites nothing, and has to reach the objects that the application has made since it was approved."
	someAssignments classes do: [:each | (leftovers nameChecks isNewVariable: someAssignments variable in: each) ifFalse: [^false]].
	^someAssignments replacesOnlyNil!

hasMigrated: someValues
	"A variable may go without force once a repair has filled a new one in every object that has a value in it."
	someValues isShared ifTrue: [^false].
	repairs do: [:each |
		(each notNil and: [(leftovers nameChecks isNewVariable: each variable in: someValues behavior)
			and: [(each holdersOf: someValues name in: someValues behavior) >= someValues size]]) ifTrue: [migration add: each. ^true]].
	^false! !

!CliBridgeChange methodsFor: 'accessing'!

isRepair
	^false! !

!CliBridgePlatform methodsFor: 'processes'!

unfrozen: aBlock
	"Still ahead of the application, but below the bridge's timers."
	| process priority |
	process := Processor activeProcess.
	priority := process priority.
	process priority: (priority min: self urgentPriority).
	aBlock value.
	self runAt: priority! !
