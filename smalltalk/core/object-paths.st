CliBridgeHolders subclass: #CliBridgeObjectPaths
	instanceVariableNames: 'wanted found deadline classes isWhole'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeObjectPaths comment: 'Finds what holds each of some objects in the application. It gives up after three seconds.'!

!CliBridgeObjectPaths class methodsFor: 'searching'!

mostObjects
	"It looks for no more at a time, since it compares each object that it meets with all of them."
	^500!

heldAmong: aBlock
	"The block answers objects, garbage among them. This answers a path to one that the application holds, or nil."
	| objects search paths |
	aBlock value size = 0 ifTrue: [^nil].
	self platform collectGarbage.
	objects := aBlock value.
	search := self new.
	paths := search pathsTo: objects atMost: 1.
	paths isEmpty ifFalse: [^paths first value].
	^search isComplete ifTrue: [nil] ifFalse: ['an object that was not found']! !

!CliBridgeObjectPaths methodsFor: 'searching'!

pathsTo: objects
	"A dictionary from object to text, without the objects that were not found. They must be fit to be its keys."
	| texts |
	texts := IdentityDictionary new.
	(self pathsTo: objects atMost: objects size) do: [:each | texts at: each key put: each value].
	^texts!

pathsTo: objects atMost: count
	"Associations of an object and a text."
	wanted := objects asArray copyFrom: 1 to: (objects size min: self class mostObjects).
	isWhole := wanted size = objects size.
	found := OrderedCollection new.
	classes := IdentitySet new addAll: (wanted collect: [:each | platform classOfObject: each]); yourself.
	missing := count min: wanted size.
	deadline := CliBridgeDeadline inSeconds: 3.
	missing > 0 ifTrue: [self isNew: platform globals; visitGlobals; drain; visitProcesses; drain].
	^found!

isComplete
	^isWhole and: [missing <= 0 or: [queue isEmpty]]!

those: objects notIn: others
	1 to: others size do: [:index | (others at: index) == nil ifFalse: [self isNew: (others at: index)]].
	^objects select: [:each | self isNew: each]! !

!CliBridgeObjectPaths methodsFor: 'private'!

drain
	[missing > 0 and: [queue size > 0 and: [deadline hasPassed not]]] whileTrue: [self visitSlotsOf: queue removeFirst by: queue removeFirst]!

visit: anObject by: aPath
	((classes includes: (platform classOfObject: anObject)) and: [platform does: wanted hold: anObject]) ifTrue: [
		wanted := wanted reject: [:each | each == anObject].
		found add: (Association key: anObject value: aPath text).
		missing := missing - 1].
	super visit: anObject by: aPath! !
