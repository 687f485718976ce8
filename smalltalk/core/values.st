CliBridgeObject subclass: #CliBridgeValues
	instanceVariableNames: 'slots shared emptyShared takers'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeValues comment: 'The values that have lost their variables during a change set. A variable of the same name that
appears later takes them up. That is how a variable moves to another class, and how a rollback or a revert restores
it.'!

!CliBridgeValues class methodsFor: 'describing'!

describe: lots
	| names |
	names := CliBridgeText sort: (lots collect: [:each | each name]) asSet.
	^CliBridgeText
		join: (names collect: [:one | self describe: (lots select: [:each | each name = one]) named: one])
		with: '; '!

describe: lots named: aName
	| count |
	count := lots inject: 0 into: [:sum :each | sum + each size].
	^aName, (lots first describeHolders: count)! !

!CliBridgeValues methodsFor: 'initialization'!

initialize
	slots := OrderedCollection new.
	shared := OrderedCollection new.
	emptyShared := OrderedCollection new.
	takers := IdentityDictionary new! !

!CliBridgeValues methodsFor: 'accessing'!

offer: lots
	lots do: [:each | (each isShared ifTrue: [shared] ifFalse: [slots]) add: each]!

add: lots from: aChange andFill: layouts
	"The classes have their new definitions by now."
	| loose |
	lots do: [:each | each clear].
	lots do: [:each | each newName isNil ifFalse: [each putInto: each newName]].
	layouts do: [:each | self fill: each].
	loose := lots select: [:each | each newName isNil].
	loose do: [:each | takers at: each put: aChange].
	self offer: loose.
	loose do: [:lot | lot isShared ifTrue: [emptyShared do: [:each | self give: lot to: each]]]!

lostBy: aChange
	^(slots, shared) select: [:each | (takers at: each ifAbsent: [nil]) == aChange]! !

!CliBridgeValues methodsFor: 'private'!

fill: aLayout
	aLayout emptySlots do: [:name |
		slots := slots reject: [:lot |
			(lot behavior == aLayout behavior and: [lot name = name]) and: [lot putInto: name. true]]].
	aLayout emptyShared do: [:name | self fillShared: aLayout behavior -> name]!

fillShared: aPlace
	emptyShared add: aPlace.
	shared size to: 1 by: -1 do: [:index | self give: (shared at: index) to: aPlace]!

give: aSharedValue to: aPlace
	"It stays on offer, because a class variable may move down into several subclasses."
	(aSharedValue name = aPlace value and: [aSharedValue offerTo: aPlace key]) ifTrue: [takers removeKey: aSharedValue ifAbsent: [nil]]! !

CliBridgeObject subclass: #CliBridgeSlotValues
	instanceVariableNames: 'name newName behavior holders values'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSlotValues comment: 'What one variable held in the instances of one class, nil aside. It keeps no instance
alive.'!

!CliBridgeSlotValues class methodsFor: 'instance creation'!

named: aString in: aBehavior instances: instances
	^self new setName: aString behavior: aBehavior instances: instances! !

!CliBridgeSlotValues methodsFor: 'initialization'!

setName: aString behavior: aBehavior instances: instances
	| index |
	name := aString.
	behavior := aBehavior.
	index := self indexOf: aString.
	holders := instances reject: [:each | (each instVarAt: index) == nil].
	values := holders collect: [:each | each instVarAt: index].
	holders := self platform weakCopyOf: holders!

newName: aString
	newName := aString! !

!CliBridgeSlotValues methodsFor: 'accessing'!

name
	^name!

newName
	^newName!

behavior
	^behavior!

size
	^values size!

isShared
	^false!

describeHolders: count
	^' holds ', (count = 1 ifTrue: ['a value in '] ifFalse: ['values in ']), ((CliBridgeCatalog isClassSide: behavior)
		ifTrue: [CliBridgeLeftovers count: count of: 'class' plural: 'classes']
		ifFalse: [CliBridgeLeftovers count: count of: 'live instance' plural: 'live instances'])! !

!CliBridgeSlotValues methodsFor: 'moving'!

clear
	"Another variable may have taken over the name."
	self put: (Array new: values size) into: name!

putInto: aName
	self put: values into: aName! !

!CliBridgeSlotValues methodsFor: 'private'!

put: someValues into: aName
	| index holder |
	index := self indexOf: aName.
	index = 0 ifTrue: [^self].
	1 to: someValues size do: [:each |
		holder := holders at: each.
		holder class == behavior ifTrue: [holder instVarAt: index put: (someValues at: each)]]!

indexOf: aName
	| names |
	names := CliBridgeLayout slotsIn: behavior.
	names size to: 1 by: -1 do: [:index | (names at: index) = aName ifTrue: [^index]].
	^0! !

CliBridgeObject subclass: #CliBridgeSharedValue
	instanceVariableNames: 'name newName class value'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSharedValue comment: 'What a class variable held.'!

!CliBridgeSharedValue class methodsFor: 'instance creation'!

named: aString in: aClass
	^self new setName: aString class: aClass! !

!CliBridgeSharedValue methodsFor: 'initialization'!

setName: aString class: aClass
	name := aString.
	class := aClass.
	value := (self bindingOf: aString in: aClass) value!

newName: aString
	newName := aString! !

!CliBridgeSharedValue methodsFor: 'accessing'!

name
	^name!

newName
	^newName!

size
	^value == nil ifTrue: [0] ifFalse: [1]!

isShared
	^true!

describeHolders: count
	^' holds a value'! !

!CliBridgeSharedValue methodsFor: 'moving'!

clear
	((self bindingOf: name in: class) ifNil: [^self]) value: nil!

putInto: aName
	(self bindingOf: aName in: class) value: value!

offerTo: aClass
	"Answers whether that class, above or below this one, now has the value under the same name."
	| binding |
	(aClass == class or: [(aClass inheritsFrom: class) or: [class inheritsFrom: aClass]]) ifFalse: [^false].
	binding := (self bindingOf: name in: aClass) ifNil: [^false].
	binding value == nil ifTrue: [binding value: value].
	^binding value == value! !

!CliBridgeSharedValue methodsFor: 'private'!

bindingOf: aName in: aClass
	^(self platform classVariableBindingsOf: aClass) detect: [:each | each key asString = aName] ifNone: [nil]! !
