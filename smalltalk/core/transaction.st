CliBridgeObject subclass: #CliBridgeTransaction
	instanceVariableNames: 'turn hasBegun undoActions commitActions isDryRun isWhole job isHolding'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTransaction comment: 'The changes of one request, as a stack of actions that take them back. One transaction
runs at a time, in order of arrival. The job adds each action before it makes the change, so that the connection can
take everything back wherever the job was stopped.'!

!CliBridgeTransaction methodsFor: 'initialization'!

initialize
	turn := Semaphore new.
	hasBegun := isDryRun := isHolding := false.
	isWhole := true.
	undoActions := OrderedCollection new.
	commitActions := OrderedCollection new!

job: aJobRunner
	job := aJobRunner!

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
	commitActions add: aBlock! !

!CliBridgeTransaction methodsFor: 'holding the application'!

holdApplication
	"The application must not run on half of a set. A job that fails keeps this priority, so the rollback comes first too."
	isHolding := true.
	job watcher forbidBoosts.
	Processor activeProcess priority: self platform urgentPriority!

releaseApplication
	isHolding ifFalse: [^self].
	isHolding := false.
	job watcher allowBoosts.
	job goBelowApplication! !

!CliBridgeTransaction methodsFor: 'describing'!

describeRollbackIn: aRefusal
	hasBegun ifTrue: [aRefusal at: 'rolledBack' put: isWhole].
	^isWhole ifTrue: [aRefusal] ifFalse: [aRefusal prefixedBy: 'Not all was put back; see the Transcript. ']! !

!CliBridgeTransaction methodsFor: 'private'!

commit
	commitActions do: [:each | self attempt: each orLog: 'could not finish a change: ']!

rollBack
	undoActions do: [:each | self attempt: each orLog: 'could not take back a change: ']!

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

keep: someVersions
	versions addAll: someVersions.
	[versions size > (self limit: #undoCopies)] whileTrue: [versions removeFirst]!

forgetWhere: aBlock
	versions := versions reject: [:each | aBlock value: each method]! !
