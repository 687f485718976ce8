CliBridgeObject subclass: #CliBridgeAuthors
	instanceVariableNames: 'classes'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeAuthors comment: 'Who last changed each method through the bridge, so that nobody has to search the history for
that. A hash of the text tells when a method has been changed in another way since.'!

!CliBridgeAuthors methodsFor: 'initialization'!

initialize
	classes := Dictionary new! !

!CliBridgeAuthors methodsFor: 'recording'!

marksFor: describedChanges by: anAuthor
	"Blocks, for add: to run when the set is kept."
	| marks |
	marks := OrderedCollection new.
	describedChanges do: [:each |
		(each at: 'kind') = 'method' ifTrue: [
			marks add: (self mark: each in: (each at: 'class') text: ((each at: 'after') isNil ifFalse: [(each at: 'after') at: 'text']) by: anAuthor)].
		(each at: 'kind') = 'class' ifTrue: [self addMarksForClass: each by: anAuthor to: marks]].
	^marks!

add: marks
	self platform atomically: [marks do: [:each | each value]]! !

!CliBridgeAuthors methodsFor: 'accessing'!

addAuthorTo: aDescribedMethod
	| mark author |
	mark := (self markOf: aDescribedMethod) ifNil: [^aDescribedMethod].
	author := CliBridgeJsonObject new.
	mark key keysAndValuesDo: [:name :value | author at: name put: value].
	mark value = (self hashOf: (aDescribedMethod at: 'source')) ifFalse: [author at: 'outdated' put: true].
	^aDescribedMethod at: 'author' put: author; yourself!

checkUndoOf: aDescribedMethod by: anAuthor
	"A client that does not say who it is may undo anything, as with the original server."
	| last |
	((anAuthor at: 'person') isNil and: [(anAuthor at: 'home') isNil]) ifTrue: [^self].
	last := ((self addAuthorTo: aDescribedMethod) at: 'author') ifNil: [^self].
	(last at: 'outdated') == true ifTrue: [self refuse: 'REFUSED' because: 'The method has been changed inside the image since its last edit; nothing was undone'].
	(last at: 'replayed') == true ifTrue: [
		self refuse: 'REFUSED' because: 'The last edit of this method came back with a replay, and may be a colleague''s; nothing was undone. Revert it by its ID'].
	(self is: last sameAs: anAuthor) ifFalse: [
		self refuse: 'REFUSED' because: 'The last edit of this method is by ', (self nameOf: last),
			'; nothing was undone. To take back a colleague''s change, revert it by its ID']! !

!CliBridgeAuthors methodsFor: 'private'!

is: anAuthor sameAs: another
	((anAuthor at: 'person') notNil and: [(another at: 'person') notNil]) ifTrue: [^(anAuthor at: 'person') = (another at: 'person')].
	^(anAuthor at: 'home') notNil and: [(anAuthor at: 'home') = (another at: 'home')]!

nameOf: anAuthor
	^(anAuthor at: 'person') ifNil: [
		(anAuthor at: 'user') isNil ifTrue: ['another client'] ifFalse: [(anAuthor at: 'user'), '@', ((anAuthor at: 'machine') ifNil: [''])]]!

keyOf: aDescribedMethod
	^(aDescribedMethod at: 'side'), ' ', (aDescribedMethod at: 'selector') asString!

hashOf: aStringOrNil
	^aStringOrNil isNil ifTrue: [nil] ifFalse: [self platform hashOf: aStringOrNil]!

markOf: aDescribedMethod
	^self platform atomically: [
		(classes at: (aDescribedMethod at: 'fullName') asString ifAbsent: [Dictionary new])
			at: (self keyOf: aDescribedMethod)
			ifAbsent: [nil]]!

mark: aDescribedMethod in: aClassName text: aString by: anAuthor
	| key mark |
	key := self keyOf: aDescribedMethod.
	mark := anAuthor -> (self hashOf: aString).
	^[(classes at: aClassName asString ifAbsent: [classes at: aClassName asString put: Dictionary new]) at: key put: mark]!

addMarksForClass: aDescribedChange by: anAuthor to: marks
	"The marks follow a class to its new name."
	| name after methods |
	name := (aDescribedChange at: 'class') asString.
	after := (aDescribedChange at: 'after') isNil ifFalse: [(aDescribedChange at: 'after') at: 'definition'].
	marks add: [
		methods := classes removeKey: name ifAbsent: [nil].
		(methods isNil or: [after isNil or: [(aDescribedChange at: 'before') isNil]])
			ifFalse: [classes at: (after at: 'fullName') asString put: methods]].
	after isNil ifTrue: [^self].
	((after at: 'methods') ifNil: [#()]) do: [:each | marks add: (self mark: each in: name text: (each at: 'source') by: anAuthor)]! !
