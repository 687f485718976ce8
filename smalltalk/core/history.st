CliBridgeObject subclass: #CliBridgeHistory
	instanceVariableNames: 'outcomes ids hasForgotten savedSets serial nameSpaces log repairs systemClasses'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeHistory comment: 'What the server remembers of past change sets: which ids ran or must never run, and the
classes and values that were taken away, so that a revert can put them back.'!

!CliBridgeHistory methodsFor: 'initialization'!

initialize
	outcomes := Dictionary new.
	ids := OrderedCollection new.
	hasForgotten := false.
	savedSets := OrderedCollection new.
	serial := 0.
	nameSpaces := IdentitySet new.
	repairs := OrderedCollection new.
	log := CliBridgeLog new! !

!CliBridgeHistory methodsFor: 'accessing'!

log
	^log! !

!CliBridgeHistory methodsFor: 'ids'!

admit: anId
	(outcomes at: anId ifAbsent: [^self]) == true
		ifTrue: [self refuse: 'REFUSED' because: 'The change with this id has been made already'].
	self refuse: 'CANCELLED' because: 'Cancelled before it ran'!

finish: anId
	self at: anId put: true!

fence: anId
	self at: anId put: (self hasRun: anId)!

hasRun: anId
	"Nil when the id may be among those that were forgotten."
	^self platform atomically: [outcomes at: anId ifAbsent: [hasForgotten ifTrue: [nil] ifFalse: [false]]]! !

!CliBridgeHistory methodsFor: 'keeping'!

newKey
	"The clock tells this key from those of an earlier run of the same saved image."
	serial := serial + 1.
	^self server imageId, '-', Time millisecondClockValue printString, '-', serial printString!

keep: anObject at: aKey for: aSetNumber
	(savedSets isEmpty or: [savedSets last key ~= aSetNumber]) ifTrue: [savedSets add: aSetNumber -> Dictionary new].
	savedSets last value at: aKey put: anObject.
	[savedSets size > (self limit: #undoSets)] whileTrue: [savedSets removeFirst]!

savedAt: aKey
	savedSets do: [:each | (each value includesKey: aKey) ifTrue: [^each value at: aKey]].
	^nil!

forget: aKey
	savedSets do: [:each | each value removeKey: aKey ifAbsent: [nil]].
	savedSets := savedSets reject: [:each | each value isEmpty]!

hasRepair: anId
	^repairs includes: anId!

addRepair: anId
	repairs add: anId.
	repairs size > 10000 ifTrue: [repairs removeFirst]!

removeRepair: anId
	repairs remove: anId ifAbsent: [nil].
	self forget: anId!

nameSpaces
	"Those that a change set has made."
	^nameSpaces!

systemClasses
	"The full names of the classes that sets made among the system's own, as by their category."
	^systemClasses ifNil: [systemClasses := Set new]! !

!CliBridgeHistory methodsFor: 'private'!

at: anId put: anOutcome
	self platform atomically: [
		(outcomes includesKey: anId) ifFalse: [ids add: anId].
		outcomes at: anId put: anOutcome.
		ids size > 10000 ifTrue: [
			hasForgotten := true.
			outcomes removeKey: ids removeFirst]]! !
