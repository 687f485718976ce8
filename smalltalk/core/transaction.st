CliBridgeObject subclass: #CliBridgeTransaction
	instanceVariableNames: 'turn hasBegun undoActions commitActions isDryRun isWhole job isHolding isFrozen rollback'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTransaction comment: 'The changes of one request, as a stack of actions that take them back. One transaction
runs at a time, in order of arrival. The job adds each action before it makes the change, so that the connection can
take everything back wherever the job was stopped.'!

!CliBridgeTransaction methodsFor: 'initialization'!

initialize
	turn := Semaphore new.
	hasBegun := isDryRun := isHolding := isFrozen := false.
	isWhole := true.
	undoActions := OrderedCollection new.
	commitActions := OrderedCollection new!

job: aJobRunner
	job := aJobRunner!

rollback: aRollback
	rollback := aRollback!

beDryRun
	isDryRun := true! !

!CliBridgeTransaction methodsFor: 'taking turns'!

begin
	| queue |
	queue := self server editors.
	(self platform atomically: [queue add: self. queue size > 1]) ifTrue: [turn wait].
	hasBegun := true!

hasBegun
	^hasBegun!

takeTurn
	turn signal!

end: succeeded
	[(succeeded and: [isDryRun not]) ifTrue: [self commit] ifFalse: [self rollBack]] ensure: [self leaveQueue]! !

!CliBridgeTransaction methodsFor: 'noting changes'!

onRollback: aBlock
	"The block must also work when the change was not made after all."
	undoActions addFirst: aBlock!

onCommit: aBlock
	commitActions add: aBlock!

mark
	^commitActions size!

undoTo: aMark
	"Takes back every change at once, and drops the commit actions that came after the mark."
	[undoActions isEmpty] whileFalse: [self attempt: undoActions removeFirst orLog: 'could not take back a change: '].
	[commitActions size > aMark] whileTrue: [commitActions removeLast]! !

!CliBridgeTransaction methodsFor: 'holding the application'!

holdApplication
	"The application must not run on half of a set. A job that fails keeps this priority, so the rollback comes first too."
	isHolding := true.
	job watcher forbidBoosts.
	isFrozen ifFalse: [self platform runAt: self platform urgentPriority]!

freezeApplication
	"Stops even its most urgent processes, for a step in which one wrong instruction would corrupt an object. That stops
	the ticker too, so the job watches its own deadline."
	self holdApplication.
	isFrozen := true.
	job atEndDo: [self undoIfFrozen].
	self platform runAt: self platform freezingPriority!

checkDeadline
	(isFrozen == true and: [job watcher isOverdue]) ifTrue: [self refuse: 'TIMEOUT' because: 'Timed out after ', job allowed printString, ' ms']!

patience
	"For how many milliseconds to wait for running code."
	^(job allowed // 2 max: 1) min: (self limit: #liveCodeMilliseconds)!

undoIfFrozen
	"The application may run between the end of the job and the connection's rollback."
	isFrozen == true ifTrue: [self undoTo: 0]!

releaseApplication
	isHolding ifFalse: [^self].
	isHolding := isFrozen := false.
	job watcher allowBoosts.
	job goBelowApplication! !

!CliBridgeTransaction methodsFor: 'describing'!

describeRollbackIn: aRefusal
	| left |
	left := rollback isNil ifTrue: [nil] ifFalse: [rollback describe].
	(rollback notNil and: [rollback isRefused]) ifTrue: [
		^(aRefusal without: ', so no change was kept')
			at: 'rolledBack' put: false;
			at: 'stillInPlace' put: true;
			prefixedBy: 'THE CHANGES ARE STILL IN PLACE; revert them once that is safe. ', left, '. They failed: '].
	hasBegun ifTrue: [aRefusal at: 'rolledBack' put: isWhole].
	isWhole ifFalse: [^aRefusal prefixedBy: 'Not all was put back; see the Transcript. '].
	^left isNil ifTrue: [aRefusal] ifFalse: [aRefusal prefixedBy: 'The changes were rolled back, except that ', left, '. They failed: ']! !

!CliBridgeTransaction methodsFor: 'private'!

commit
	commitActions do: [:each | self attempt: each orLog: 'could not finish a change: ']!

rollBack
	"An application that has been held all along has entered none of the new code."
	(isHolding or: [rollback isNil or: [undoActions isEmpty]]) ifTrue: [^self undoTo: 0].
	self attempt: [rollback run] orLog: 'could not take back a change: '.
	rollback isRefused ifTrue: [self commit] ifFalse: [self undoTo: 0]!

attempt: aBlock orLog: aString
	self platform guard: aBlock onFailure: [:exception |
		isWhole := false.
		^self server shield: [self platform log: aString, (self platform messageOf: exception) asString]]!

leaveQueue
	| queue next |
	queue := self server editors.
	self platform atomically: [
		(queue size > 1 and: [queue first == self]) ifTrue: [next := queue at: 2].
		queue remove: self ifAbsent: [nil]].
	next isNil ifFalse: [next takeTurn]! !

CliBridgeObject subclass: #CliBridgeUndoCopies
	instanceVariableNames: 'versions'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeUndoCopies comment: 'The previous version of each method that was changed lately, for UNDO. Only the running
transaction uses it.'!

!CliBridgeUndoCopies methodsFor: 'initialization'!

initialize
	versions := OrderedCollection new! !

!CliBridgeUndoCopies methodsFor: 'accessing'!

for: aMethod
	^versions detect: [:each | each method isSameAs: aMethod] ifNone: [nil]!

serialsByLabel
	"Tells which of two methods was changed later."
	| serials |
	serials := Dictionary new.
	versions do: [:each | serials at: each method label put: each serial].
	^serials!

keep: someVersions
	| serial |
	serial := versions isEmpty ifTrue: [1] ifFalse: [versions last serial + 1].
	someVersions do: [:each | each serial: serial].
	versions addAll: someVersions.
	[versions size > (self limit: #undoCopies)] whileTrue: [versions removeFirst]!

forgetWhere: aBlock
	versions := versions reject: [:each | aBlock value: each method]! !
