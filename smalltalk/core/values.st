CliBridgeObject subclass: #CliBridgeValues
	instanceVariableNames: 'slots shared emptyShared takers usedBindings'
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
	takers := IdentityDictionary new.
	usedBindings := IdentitySet new! !

!CliBridgeValues methodsFor: 'accessing'!

offer: lots
	lots do: [:each | (each isShared ifTrue: [shared] ifFalse: [slots]) add: each]!

add: lots from: aChange andFill: layouts
	"The classes have their new definitions by now."
	| loose |
	lots do: [:each | each isShared ifTrue: [usedBindings add: each binding]].
	lots do: [:each | each clear].
	lots do: [:each | each newName isNil ifFalse: [each putInto: each newName]].
	layouts do: [:each | self fill: each].
	loose := lots select: [:each | each newName isNil].
	loose do: [:each | takers at: each put: aChange].
	self offer: loose.
	loose do: [:lot | lot isShared ifTrue: [emptyShared do: [:each | self give: lot to: each]]]!

lostBy: aChange
	"An empty class variable is among them, since live code may hold its binding."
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
	(aSharedValue name = aPlace value and: [aSharedValue offerTo: aPlace key sparing: usedBindings])
		ifTrue: [takers removeKey: aSharedValue ifAbsent: [nil]]! !

CliBridgeObject subclass: #CliBridgeSlotValues
	instanceVariableNames: 'name newName behavior holders values wasInEach'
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
	holders := instances reject: [:each | (self platform slot: index of: each) == nil].
	values := holders collect: [:each | self platform slot: index of: each].
	wasInEach := holders size = instances size.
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

pathToNewcomer
	"Where every instance had a value, code may count on one. This is what holds an instance that is newer, or nil."
	wasInEach == true ifFalse: [^nil].
	^CliBridgeObjectPaths heldAmong: [CliBridgeObjectPaths new those: (self platform instancesOf: behavior) notIn: holders]!

describeHolders: count
	^' holds ', (count = 1 ifTrue: ['a value in '] ifFalse: ['values in ']), ((CliBridgeCatalog isClassSide: behavior)
		ifTrue: [CliBridgeLeftovers count: count of: 'class' plural: 'classes']
		ifFalse: [CliBridgeLeftovers count: count of: 'live instance' plural: 'live instances'])! !

!CliBridgeSlotValues methodsFor: 'moving'!

prepare
	^self!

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
		(self platform classOfObject: holder) == behavior ifTrue: [self platform setSlot: index of: holder to: (someValues at: each)]]!

indexOf: aName
	| names |
	names := CliBridgeLayout slotsIn: behavior.
	names size to: 1 by: -1 do: [:index | (names at: index) = aName ifTrue: [^index]].
	^0! !

CliBridgeObject subclass: #CliBridgeSharedValue
	instanceVariableNames: 'name newName class value binding'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSharedValue comment: 'A class variable that goes, moves or changes its name. Running methods and stored blocks hold
its binding, so the variable that takes its place gets that very binding, and not just the value.'!

!CliBridgeSharedValue class methodsFor: 'instance creation'!

named: aString in: aClass
	^self new setName: aString class: aClass! !

!CliBridgeSharedValue methodsFor: 'initialization'!

setName: aString class: aClass
	name := aString.
	class := aClass.
	binding := self bindingOf: aString in: aClass.
	value := binding value!

newName: aString
	newName := aString! !

!CliBridgeSharedValue methodsFor: 'accessing'!

name
	^name!

newName
	^newName!

binding
	^binding!

size
	^value == nil ifTrue: [0] ifFalse: [1]!

isShared
	^true!

pathToNewcomer
	^nil!

describeHolders: count
	^' holds a value'! !

!CliBridgeSharedValue methodsFor: 'moving'!

prepare
	"Sent before the class is redefined."
	(newName notNil and: [(self bindingOf: newName in: class) isNil])
		ifTrue: [self platform prepareToRename: name asSymbol to: newName asSymbol in: class]!

clear
	"Another variable may have taken over the name."
	(self bindingOf: name in: class) == binding ifFalse: [^self].
	(self platform bind: nil as: name asSymbol in: class) ifFalse: [binding value: nil]!

putInto: aName
	self passTo: aName in: class!

offerTo: aClass sparing: usedBindings
	"Answers whether that class, above or below this one, now has the value under the same name. A binding that compiled
	code holds is never replaced, and no two variables get the same one."
	| present |
	(aClass == class or: [(aClass inheritsFrom: class) or: [class inheritsFrom: aClass]]) ifFalse: [^false].
	present := (self bindingOf: name in: aClass) ifNil: [^false].
	present == binding ifTrue: [self platform bind: binding as: name asSymbol in: aClass. ^true].
	present value == nil ifFalse: [^present value == value].
	((usedBindings includes: present) or: [self isBound])
		ifTrue: [present value: value]
		ifFalse: [self passTo: name in: aClass].
	usedBindings add: (self bindingOf: name in: aClass).
	^true! !

!CliBridgeSharedValue methodsFor: 'private'!

passTo: aName in: aClass
	(self platform bind: binding as: aName asSymbol in: aClass) ifFalse: [(self bindingOf: aName in: aClass) value: value]!

isBound
	^((class allSuperclasses asArray, (self platform familyOf: class))
		detect: [:each | (self bindingOf: binding key asString in: each) == binding] ifNone: [nil]) notNil!

bindingOf: aName in: aClass
	^(self platform classVariableBindingsOf: aClass) detect: [:each | each key asString = aName] ifNone: [nil]! !

!CliBridgePlatform methodsFor: 'class variables'!

bind: aBinding as: aSymbol in: aClass
	"The class has a variable of that name. It gets this binding, whose key changes, or for nil a new and empty one.
	Answers false if the dialect cannot do that."
	^false!

prepareToRename: aSymbol to: newName in: aClass
	"For a dialect that can rename a class variable, but not give it another binding."
	^self! !
