CliBridgeObject subclass: #CliBridgeOldCode
	instanceVariableNames: 'replaced editsByBehavior deleted sources'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeOldCode comment: 'Warns of the processes that a change set does not reach: those inside any earlier version of
a method that it edits, and those inside a class that it deletes.'!

!CliBridgeOldCode class methodsFor: 'instance creation'!

edits: someEdits deleted: classes
	^self new setEdits: someEdits deleted: classes! !

!CliBridgeOldCode methodsFor: 'initialization'!

setEdits: someEdits deleted: classes
	| behavior |
	replaced := IdentitySet new.
	editsByBehavior := IdentityDictionary new.
	deleted := IdentitySet new.
	sources := CliBridgeFrameSources new.
	classes do: [:each | deleted add: each; add: each class].
	(someEdits reject: [:each | each keepsSource]) do: [:each |
		each original compiled isNil ifFalse: [replaced add: each original compiled].
		behavior := each method behavior.
		(editsByBehavior at: behavior ifAbsent: [editsByBehavior at: behavior put: Dictionary new])
			at: each method selector asString put: each]! !

!CliBridgeOldCode methodsFor: 'accessing'!

warnings
	"A sentence for each process and method, the outermost first: that one may be a loop."
	| frames warnings sentence |
	(editsByBehavior isEmpty and: [deleted isEmpty]) ifTrue: [^#()].
	frames := self platform urgently: [CliBridgeLiveCode knownFramesWhere: [:code | self mayBeOld: code]].
	warnings := OrderedCollection new.
	frames size to: 1 by: -1 do: [:index |
		sentence := self sentenceFor: (frames at: index) among: frames.
		(sentence isNil or: [warnings includes: sentence]) ifFalse: [warnings add: sentence].
		warnings size = 40 ifTrue: [^warnings]].
	^warnings! !

!CliBridgeOldCode methodsFor: 'private'!

mayBeOld: aLiveCode
	^(replaced includes: aLiveCode method) or: [(self isInDeletedClass: aLiveCode) or: [(self editOf: aLiveCode) notNil]]!

isInDeletedClass: aLiveCode
	^deleted size > 0 and: [deleted includes: (self platform ownerOf: aLiveCode context)]!

editOf: aLiveCode
	^(editsByBehavior at: (self platform ownerOf: aLiveCode context) ifAbsent: [^nil])
		at: (self platform selectorOf: aLiveCode context)
		ifAbsent: [nil]!

hasNewSource: aLiveCode
	"As it does after a revert to the version that it began with."
	| edit text |
	edit := (self editOf: aLiveCode) ifNil: [^false].
	(edit exists and: [(replaced includes: aLiveCode method) not]) ifFalse: [^false].
	aLiveCode method == edit compiled ifTrue: [^true].
	text := sources textAt: (CliBridgePlace of: aLiveCode context).
	^text notNil and: [edit source notNil and: [(CliBridgeText wireLines: text) = (CliBridgeText wireLines: edit source)]]!

sentenceFor: aLiveCode among: frames
	"Nil if there is nothing to say."
	| start |
	(self hasNewSource: aLiveCode) ifTrue: [^nil].
	start := (CliBridgeProcesses new titleOf: aLiveCode process), ' is still inside '.
	(self isInDeletedClass: aLiveCode) ifTrue: [^start, aLiveCode label, ', whose class is gone. debug terminate ends it.'].
	^start, 'the old ', aLiveCode label, ((self hasMethodFrame: aLiveCode among: frames)
		ifTrue: [', and runs the new code only when it calls that method again, or by debug restart.']
		ifFalse: [', in a block that it made. Only a new block gets the new code.'])!

hasMethodFrame: aLiveCode among: frames
	"A block cannot be restarted without it."
	^(frames
		detect: [:each | each process == aLiveCode process and: [each method == aLiveCode method and: [self platform isMethodFrame: each context]]]
		ifNone: [nil]) notNil! !
