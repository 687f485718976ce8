CliBridgeObject subclass: #CliBridgeInspector
	instanceVariableNames: 'object printer names keys elements'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeInspector comment: 'The slots of one object: its named variables, then its elements. Those of a dictionary are
named by their keys'' print strings, and all others by number. It goes one level deep, so cycles do no harm.'!

!CliBridgeInspector class methodsFor: 'instance creation'!

on: anObject with: aPrinter
	^self new setObject: anObject printer: aPrinter; yourself! !

!CliBridgeInspector methodsFor: 'initialization'!

setObject: anObject printer: aPrinter
	object := anObject.
	printer := aPrinter.
	names := #().
	(self isA: Dictionary) ifTrue: [^keys := self sortedKeys].
	names := anObject class allInstVarNames asArray collect: [:each | each asString].
	(self isA: SequenceableCollection) ifTrue: [^elements := anObject].
	(self isA: Set) ifTrue: [elements := anObject asArray]! !

!CliBridgeInspector methodsFor: 'accessing'!

size
	keys isNil ifFalse: [^keys size].
	^names size + (elements isNil ifTrue: [object basicSize] ifFalse: [elements size])!

follow: aName
	| index |
	index := self indexOf: aName.
	index = 0 ifTrue: [self refuse: 'NOT_FOUND' because: 'Slot not found: ', aName].
	^self class on: (self valueAt: index) with: printer!

describe: indices
	^(self describeValue: object) at: 'slots' put: (self slotsAt: indices); yourself! !

!CliBridgeInspector methodsFor: 'private'!

isA: aClass
	^object class == aClass or: [object class inheritsFrom: aClass]!

sortedKeys
	"Associations of a name and a key. Keys that print alike are told apart by a number."
	| counts name found |
	counts := Dictionary new.
	found := OrderedCollection new.
	object keysDo: [:each |
		name := printer brief: each.
		counts at: name put: (counts at: name ifAbsent: [0]) + 1.
		found add: ((counts at: name) = 1 ifTrue: [name] ifFalse: [name, ' (', (counts at: name) printString, ')']) -> each].
	^(found asSortedCollection: [:a :b | self platform does: a key precede: b key]) asArray!

indexOf: aName
	| number |
	keys isNil ifFalse: [^self indexOfKey: aName].
	(aName size <= 18 and: [CliBridgeText isDigits: aName]) ifFalse: [^names indexOf: aName].
	number := CliBridgeText integerFrom: aName.
	^(number between: 1 and: self size - names size) ifTrue: [names size + number] ifFalse: [0]!

indexOfKey: aName
	"A string or a symbol may also be given bare."
	| key |
	1 to: keys size do: [:index | (keys at: index) key = aName ifTrue: [^index]].
	1 to: keys size do: [:index |
		key := (keys at: index) value.
		((key isString or: [key isSymbol]) and: [key asString = aName]) ifTrue: [^index]].
	^0!

nameAt: index
	keys isNil ifFalse: [^(keys at: index) key].
	^index <= names size ifTrue: [names at: index] ifFalse: [(index - names size) printString]!

valueAt: index
	keys isNil ifFalse: [^object at: (keys at: index) value].
	index <= names size ifTrue: [^object instVarAt: index].
	^elements isNil ifTrue: [object basicAt: index - names size] ifFalse: [elements at: index - names size]!

slotsAt: indices
	| writer slots |
	writer := CliBridgeJsonWriter new.
	slots := OrderedCollection new.
	indices do: [:index |
		slots add: (writer part: ((self describeValue: (self valueAt: index)) at: 'name' put: (self nameAt: index); yourself))].
	^slots!

describeValue: anObject
	^CliBridgeJsonObject new
		at: 'class' put: (CliBridgePrinter classNameOf: anObject);
		at: 'print' put: (printer brief: anObject);
		yourself! !
