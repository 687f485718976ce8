CliBridgeObject subclass: #CliBridgeAssignments
	instanceVariableNames: 'variable platform shapes objects olds news slots sources holders changedCount checked lastClass lastIndex isWritten'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeAssignments comment: 'The old and the new value of one variable in each of some objects. It finds the variable by its
name each time, since classes may change between a repair and its revert.'!

!CliBridgeAssignments class methodsFor: 'instance creation'!

of: aName
	^self new setVariable: aName! !

!CliBridgeAssignments methodsFor: 'initialization'!

setVariable: aName
	variable := aName.
	platform := self platform.
	checked := IdentitySet new.
	isWritten := false.
	self forgetShapes!

objects: anArray
	"Notes all their variables, because the selection and the values may depend on any."
	| object size |
	objects := anArray.
	slots := OrderedCollection new: anArray size * 4.
	olds := Array new: anArray size.
	1 to: anArray size do: [:each |
		object := anArray at: each.
		(platform classOfObject: object) == lastClass ifFalse: [self check: object. size := (shapes of: object) slotNames size].
		1 to: size do: [:index | slots add: (platform slot: index of: object)].
		olds at: each put: (slots at: slots size - size + (self indexIn: object))]!

compute: aBlock
	news := Array new: objects size.
	1 to: objects size do: [:each | news at: each put: (aBlock value: (objects at: each))]!

setObjects: someObjects olds: oldValues news: newValues
	objects := someObjects.
	olds := oldValues.
	news := newValues! !

!CliBridgeAssignments methodsFor: 'accessing'!

variable
	^variable!

size
	^olds size!

objects
	^objects!

classes
	| classes last |
	classes := IdentitySet new.
	1 to: objects size do: [:each |
		(platform classOfObject: (objects at: each)) == last ifFalse: [last := classes add: (platform classOfObject: (objects at: each))]].
	^classes!

replacesOnlyNil
	1 to: self size do: [:each | (olds at: each) == nil ifFalse: [^false]].
	^true!

changedCount
	"Of the objects that are no longer as they were when they were selected."
	| position object isChanged |
	changedCount isNil ifFalse: [^changedCount].
	changedCount := position := 0.
	1 to: objects size do: [:each |
		object := objects at: each.
		isChanged := false.
		1 to: (shapes of: object) slotNames size do: [:index |
			((position := position + 1) <= slots size and: [(slots at: position) == (platform slot: index of: object)]) ifFalse: [isChanged := true]].
		isChanged ifTrue: [changedCount := changedCount + 1]].
	^changedCount!

isOutdatedApartFrom: names
	"Whether a variable has changed since keepSources. They are found by name, since the class may have changed too."
	| position object shape index |
	sources isNil ifTrue: [^false].
	self forgetShapes.
	position := 0.
	1 to: sources size do: [:each |
		object := (sources at: each) key.
		shape := shapes of: object.
		(sources at: each) value do: [:name |
			position := position + 1.
			index := shape indexOf: name.
			(index = 0 or: [(platform slot: index of: object) == (slots at: position) or: [names includes: name]]) ifFalse: [^true]]].
	^false!

livingCount
	"In the place of an object that has gone, a weak array has nil or, in some dialects, 0."
	| count |
	count := 0.
	1 to: self size do: [:each | (self indexIn: (objects at: each)) = 0 ifFalse: [count := count + 1]].
	^count!

countWrittenSince
	"The instances of the same classes, new ones included, in which the variable is not as these assignments have left it."
	| count |
	self forgetShapes.
	count := 0.
	self classes do: [:class | platform instancesOf: class do: [:each | (self valueIn: each) == nil ifFalse: [count := count + 1]]].
	1 to: self size do: [:each |
		(self valueIn: (objects at: each)) == nil ifFalse: [count := count - 1].
		(self valueIn: (objects at: each)) == (news at: each) ifFalse: [count := count + 1]].
	^count!

holdersOf: aName in: aBehavior
	"How many of the objects are of that class, and had a value in that variable when they were repaired."
	^((holders ifNil: [^0]) at: aBehavior ifAbsent: [^0]) at: aName ifAbsent: [0]!

sample
	"Those whose value changes come first."
	| form chosen |
	form := CliBridgeNaturalForm new.
	chosen := OrderedCollection new.
	#(false true) do: [:isSame |
		1 to: self size do: [:each | (chosen size < 5 and: [((olds at: each) == (news at: each)) = isSame]) ifTrue: [chosen add: each]]].
	^chosen collect: [:each |
		CliBridgeJsonObject new
			at: 'object' put: (CliBridgeText cut: (form show: (objects at: each) depth: 1) to: 120);
			at: 'old' put: (CliBridgeText cut: (form show: (olds at: each) depth: 1) to: 300);
			at: 'new' put: (CliBridgeText cut: (form show: (news at: each) depth: 1) to: 300);
			yourself]!

reversed
	"What puts the old values back, wherever the new one still stands."
	| standing object |
	self forgetShapes.
	standing := OrderedCollection new.
	1 to: self size do: [:each |
		object := objects at: each.
		((self indexIn: object) > 0 and: [(platform slot: (self indexIn: object) of: object) == (news at: each)]) ifTrue: [standing add: each]].
	^(self class of: variable)
		setObjects: (self at: standing in: objects) olds: (self at: standing in: news) news: (self at: standing in: olds);
		yourself! !

!CliBridgeAssignments methodsFor: 'changing'!

keepSources
	"Sent before dropRepeats."
	sources := objects collect: [:each | Association key: each value: (shapes of: each) slotNames]!

dropRepeats
	"Sent with the application frozen. It marks each object for a moment: an identity set would take quadratic time where
	a hash has twelve bits."
	| firsts object |
	firsts := OrderedCollection new: objects size.
	[1 to: objects size do: [:each |
		object := objects at: each.
		(platform slot: (self indexIn: object) of: object) == self ifFalse: [
			platform setSlot: (self indexIn: object) of: object to: self.
			firsts add: each]]]
		ensure: [firsts do: [:one | platform setSlot: (self indexIn: (objects at: one)) of: (objects at: one) to: (olds at: one)]].
	firsts size = objects size
		ifFalse: [self setObjects: (self at: firsts in: objects) olds: (self at: firsts in: olds) news: (self at: firsts in: news)]!

countHolders
	"For holdersOf:in:."
	| object tally counts |
	counts := IdentityDictionary new.
	self classes do: [:each | counts at: each put: ((1 to: each instSize) asArray collect: [:one | 0])].
	1 to: objects size do: [:each |
		object := objects at: each.
		tally := counts at: (platform classOfObject: object).
		1 to: tally size do: [:index | (platform slot: index of: object) == nil ifFalse: [tally at: index put: (tally at: index) + 1]]].
	holders := IdentityDictionary new.
	counts keysAndValuesDo: [:class :numbers |
		holders at: class put: Dictionary new.
		1 to: numbers size do: [:index | (holders at: class) at: ((shapes forClass: class) slotNames at: index) put: (numbers at: index)]]!

oldValuesStand
	1 to: self size do: [:each | (self valueIn: (objects at: each)) == (olds at: each) ifFalse: [^false]].
	^true!

write
	isWritten := true.
	self replace: olds with: news!

whileWritten: aBlock
	^[self replace: olds with: news. aBlock value] ensure: [self replace: news with: olds]!

takeBack
	"For a rollback, which cannot be refused."
	| back collections |
	isWritten ifFalse: [^self].
	isWritten := false.
	back := self reversed.
	[collections := CliBridgeKeyedCollections affectedBy: back] ensure: [back write].
	collections rehash!

weaken
	"What is kept for a revert keeps no object alive."
	objects := platform weakCopyOf: objects.
	holders := checked := slots := sources := nil.
	self forgetShapes! !

!CliBridgeAssignments methodsFor: 'private'!

replace: expected with: values
	"An urgent process of the application may have written since the values were read."
	| object index |
	1 to: self size do: [:each |
		object := objects at: each.
		index := self indexIn: object.
		(platform slot: index of: object) == (expected at: each) ifTrue: [platform setSlot: index of: object to: (values at: each)]]!

forgetShapes
	shapes := CliBridgeShapes new.
	lastClass := nil!

indexIn: anObject
	(platform classOfObject: anObject) == lastClass ifFalse: [
		lastClass := platform classOfObject: anObject.
		lastIndex := (shapes of: anObject) indexOf: variable].
	^lastIndex!

valueIn: anObject
	^(self indexIn: anObject) = 0 ifTrue: [nil] ifFalse: [platform slot: lastIndex of: anObject]!

at: indices in: anArray
	^indices asArray collect: [:each | anArray at: each]!

check: anObject
	"The system and the bridge rely on what their own variables hold."
	| shape definer |
	shape := shapes of: anObject.
	(self indexIn: anObject) = 0 ifTrue: [
		self refuse: 'NOT_FOUND' because: 'No object was changed: ', shape title, ' has no variable ', variable,
			(shape slotNames isEmpty ifTrue: [''] ifFalse: ['. It has ', (CliBridgeLeftovers list: shape slotNames)])].
	(checked includes: shape) ifTrue: [^self].
	definer := shape subject.
	[definer superclass notNil and: [definer superclass instSize >= lastIndex]] whileTrue: [definer := definer superclass].
	(shape kind == #bridge or: [platform isCoreClass: (CliBridgeCatalog classOf: definer)])
		ifTrue: [self refuse: 'REFUSED' because: variable, ' of ', shape title, ' belongs to the system or the bridge, and not to the application'].
	(shape kind == #class and: [CliBridgeCatalog isBridge: anObject]) ifTrue: [self refuse: 'REFUSED' because: 'That class is part of the bridge'].
	checked add: shape! !
