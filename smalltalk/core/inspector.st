CliBridgeObject subclass: #CliBridgeInspector
	instanceVariableNames: 'object printer names keys elements keyNames'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeInspector comment: 'The slots of one object: its named variables, then its elements. Those of a dictionary are
named by their keys'' print strings, and all others by number. It goes one level deep, so cycles do no harm.

The keys of a small dictionary are sorted by those names. A large one keeps its own order, so that only the keys that
are asked for are printed.'!

!CliBridgeInspector class methodsFor: 'instance creation'!

on: anObject with: aPrinter
	^self new setObject: anObject printer: aPrinter; yourself! !

!CliBridgeInspector methodsFor: 'initialization'!

setObject: anObject printer: aPrinter
	object := anObject.
	printer := aPrinter.
	names := #().
	(self isA: Dictionary) ifTrue: [^self readKeys].
	names := anObject class allInstVarNames asArray collect: [:each | each asString].
	(self platform isContextClass: anObject class)
		ifTrue: [^elements := self platform atomically: [(self platform valuesOf: anObject) asArray]].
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

readKeys
	| sorted |
	keys := OrderedCollection new: object size.
	object keysDo: [:each | keys add: each].
	keys size > 1000 ifTrue: [^self].
	sorted := self namedKeys asSortedCollection: [:a :b | self platform does: a key precede: b key].
	keyNames := sorted asArray collect: [:each | each key].
	keys := sorted asArray collect: [:each | each value]!

namedKeys
	"Keys that print alike are told apart by a number."
	| counts name |
	counts := Dictionary new.
	^keys collect: [:each |
		name := printer brief: each.
		counts at: name put: (counts at: name ifAbsent: [0]) + 1.
		((counts at: name) = 1 ifTrue: [name] ifFalse: [name, ' (', (counts at: name) printString, ')']) -> each]!

nameOfKeyAt: index
	"In a large dictionary, a key whose print string may not be unique has its position after it."
	| key name |
	keyNames isNil ifFalse: [^keyNames at: index].
	key := keys at: index.
	name := printer brief: key.
	^((self isText: key) ifTrue: [name size <= 200] ifFalse: [key class == SmallInteger])
		ifTrue: [name]
		ifFalse: [name, ' (', index printString, ')']!

isText: anObject
	^anObject isString or: [anObject isSymbol]!

indexOf: aName
	| number |
	keys isNil ifFalse: [^self indexOfKey: aName].
	(aName size <= 18 and: [CliBridgeText isDigits: aName]) ifFalse: [^names indexOf: aName].
	number := CliBridgeText integerFrom: aName.
	^(number between: 1 and: self size - names size) ifTrue: [names size + number] ifFalse: [0]!

indexOfKey: aName
	"A string or a symbol may also be given bare."
	| key |
	(self candidatesFor: aName) do: [:index | (self nameOfKeyAt: index) = aName ifTrue: [^index]].
	1 to: keys size do: [:index |
		key := keys at: index.
		((self isText: key) and: [key size = aName size and: [key asString = aName]]) ifTrue: [^index]].
	^0!

candidatesFor: aName
	"The indices of the keys that could have the name, found without printing them."
	| digits found bare number |
	keyNames isNil ifFalse: [^1 to: keys size].
	found := OrderedCollection new.
	bare := self withoutPunctuation: aName.
	(bare size <= 18 and: [CliBridgeText isDigits: bare]) ifTrue: [number := CliBridgeText integerFrom: bare].
	1 to: keys size do: [:index | (self mayKey: (keys at: index) read: bare or: number) ifTrue: [found add: index]].
	digits := self withoutPunctuation: (CliBridgeText split: aName at: $() last.
	(digits size <= 9 and: [(CliBridgeText isDigits: digits) and: [(CliBridgeText integerFrom: digits) between: 1 and: keys size]])
		ifTrue: [found add: (CliBridgeText integerFrom: digits)].
	^found!

mayKey: aKey read: bare or: aNumber
	aKey class == SmallInteger ifTrue: [^aKey = aNumber or: [0 - aKey = aNumber]].
	^(self isText: aKey) and: [
		(bare isEmpty or: [aKey includes: bare last]) and: [aKey size >= bare size and: [(self withoutPunctuation: aKey) = bare]]]!

withoutPunctuation: aString
	^aString asString select: [:each | CliBridgeText isWordCharacter: each]!

nameAt: index
	keys isNil ifFalse: [^self nameOfKeyAt: index].
	^index <= names size ifTrue: [names at: index] ifFalse: [(index - names size) printString]!

valueAt: index
	keys isNil ifFalse: [^object at: (keys at: index)].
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
