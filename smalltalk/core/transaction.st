CliBridgeObject subclass: #CliBridgeTransaction
	instanceVariableNames: 'turn hasBegun versions undone created'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTransaction comment: 'The changes of one request. One transaction runs at a time, in order of arrival. The job
notes each change before making it, so that the connection can take everything back wherever the job was stopped.'!

!CliBridgeTransaction methodsFor: 'initialization'!

initialize
	turn := Semaphore new.
	hasBegun := false.
	versions := OrderedCollection new! !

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
	[succeeded ifTrue: [self commit] ifFalse: [self rollBack]] ensure: [self leaveQueue]! !

!CliBridgeTransaction methodsFor: 'noting changes'!

willChange: aMethod
	(versions detect: [:each | each method isSameAs: aMethod] ifNone: [nil]) isNil ifTrue: [versions add: aMethod version]!

willUndo: aMethod
	self willChange: aMethod.
	undone := aMethod!

willCreate: aDefinition
	created := aDefinition! !

!CliBridgeTransaction methodsFor: 'private'!

commit
	undone isNil ifFalse: [^self server undoCopies forget: undone].
	versions do: [:each | self server undoCopies keep: each]!

rollBack
	versions do: [:each | self putBack: each].
	created isNil ifFalse: [created removeClass]!

putBack: aVersion
	(self server shield: [aVersion reinstall])
		ifFalse: [self server shield: [self platform log: 'could not put back ', aVersion method selector]]!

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

CliBridgeUndoCopies comment: 'The previous version of each method that was changed lately. Only the running transaction
uses it.'!

!CliBridgeUndoCopies methodsFor: 'initialization'!

initialize
	versions := OrderedCollection new! !

!CliBridgeUndoCopies methodsFor: 'accessing'!

for: aMethod
	^versions detect: [:each | each method isSameAs: aMethod] ifNone: [nil]!

keep: aVersion
	self forget: aVersion method.
	versions add: aVersion.
	[versions size > (self limit: #undoCopies)] whileTrue: [versions removeFirst]!

forget: aMethod
	versions remove: (self for: aMethod) ifAbsent: [nil]!

forgetClass: aClass
	versions := versions reject: [:each | each method owner == aClass]! !
