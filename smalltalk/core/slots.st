CliBridgeObject subclass: #CliBridgeSlots
	instanceVariableNames: 'form names values storage encoded offset count keys numbers isList'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSlots comment: 'What a path can lead to from one place: named variables, and then elements. The elements of a
dictionary are named by their keys, and others by number. It sends the objects no message.'!

!CliBridgeSlots class methodsFor: 'instance creation'!

of: anObject in: aNaturalForm atMost: aLimit
	"The limit spares reading all of a large hashed collection. Nil is none."
	^(self new setForm: aNaturalForm) read: anObject atMost: aLimit; yourself!

named: someNames values: someValues in: aNaturalForm
	^(self new setForm: aNaturalForm) setNames: someNames values: someValues; yourself!

list: anArray in: aNaturalForm
	^(self new setForm: aNaturalForm) setElements: anArray keys: nil numbers: nil; yourself! !

!CliBridgeSlots methodsFor: 'initialization'!

setForm: aNaturalForm
	form := aNaturalForm.
	names := values := #().
	offset := count := 0.
	isList := false!

setNames: someNames values: someValues
	names := someNames.
	values := someValues!

setElements: anArray keys: someKeys numbers: someNumbers
	storage := anArray.
	count := anArray size.
	keys := someKeys.
	numbers := someNumbers.
	isList := true!

read: anObject atMost: aLimit
	| shape shown |
	shape := form shapeOf: anObject.
	shape hasSlots ifFalse: [^self].
	shape kind == #class ifTrue: [^self readClass: anObject].
	shape isEncoded ifTrue: [encoded := CliBridgeEncodedElements of: anObject in: form].
	isList := shape isEncoded ifTrue: [encoded notNil] ifFalse: [shape isKnownCollection].
	shown := isList ifTrue: [shape shownSlots] ifFalse: [1 to: shape slotNames size].
	names := shown asArray collect: [:index | shape slotNames at: index].
	values := shown asArray collect: [:index | self platform slot: index of: anObject].
	encoded isNil ifFalse: [^count := encoded size].
	storage := isList ifTrue: [self platform storageOf: anObject shape: shape] ifFalse: [anObject].
	count := self platform indexedSizeOf: storage.
	shape kind == #sequence ifTrue: [self readBoundsOf: anObject shape: shape].
	(shape kind == #set or: [shape kind == #dictionary]) ifFalse: [^self].
	count > 20000
		ifTrue: [self readHashed: anObject shape: shape atMost: aLimit]
		ifFalse: [self platform atomically: [self readHashed: anObject shape: shape atMost: aLimit]].
	(keys notNil and: [count <= 1000]) ifTrue: [self sortKeys]! !

!CliBridgeSlots methodsFor: 'accessing'!

size
	^names size + count!

namedSize
	^names size!

elementCount
	^count!

isList
	^isList!

hasKeys
	^keys notNil!

nameAt: index
	| element |
	index <= names size ifTrue: [^names at: index].
	element := index - names size.
	keys isNil ifTrue: [^(self numberAt: element) printString].
	^(form scalar: (keys at: element)) ifNil: [(form shapeOf: (keys at: element)) title, ' (', (self numberAt: element) printString, ')']!

valueAt: index
	index <= names size ifTrue: [^values at: index].
	^encoded isNil ifTrue: [self platform element: index - names size + offset of: storage] ifFalse: [encoded at: index - names size]!

indexOf: aName
	"0 if there is none. A key that is a string or a symbol may be given bare."
	| index |
	index := names indexOf: aName.
	index > 0 ifTrue: [^index].
	index := keys isNil ifTrue: [self elementNumbered: aName] ifFalse: [self elementKeyed: aName].
	^index = 0 ifTrue: [0] ifFalse: [names size + index]!

someNames
	^(CliBridgeText join: ((1 to: (self size min: 20)) asArray collect: [:index | self nameAt: index]) with: ', '),
		(self size > 20 ifTrue: [' and ', (self size - 20) printString, ' more'] ifFalse: [''])!

keyAt: index
	^keys at: index - names size! !

!CliBridgeSlots methodsFor: 'enumerating'!

select: aBlock
	"The elements that remain keep their names."
	| kept |
	kept := OrderedCollection new.
	1 to: count do: [:index | (aBlock value: (self valueAt: names size + index)) ifTrue: [kept add: index]].
	^self at: kept asArray collect: [:each | each]!

collect: aBlock
	^self at: (1 to: count) asArray collect: aBlock! !

!CliBridgeSlots methodsFor: 'private'!

at: indices collect: aBlock
	^(self class new setForm: form)
		setElements: (indices collect: [:index | aBlock value: (self valueAt: names size + index)])
		keys: (keys isNil ifTrue: [nil] ifFalse: [indices collect: [:index | keys at: index]])
		numbers: (indices collect: [:index | self numberAt: index]);
		yourself!

numberAt: index
	^numbers isNil ifTrue: [index] ifFalse: [numbers at: index]!

elementNumbered: aName
	| number |
	number := (self integerIn: aName) ifNil: [^0].
	numbers isNil ifFalse: [^numbers indexOf: number].
	^(number between: 1 and: count) ifTrue: [number] ifFalse: [0]!

elementKeyed: aName
	| number |
	number := self integerIn: aName.
	number isNil ifFalse: [1 to: count do: [:index | (keys at: index) == number ifTrue: [^index]]].
	1 to: count do: [:index | (form is: (keys at: index) text: aName) ifTrue: [^index]].
	1 to: count do: [:index | (self nameAt: names size + index) = aName ifTrue: [^index]].
	^0!

integerIn: aName
	^(aName size <= 18 and: [CliBridgeText isDigits: aName]) ifTrue: [CliBridgeText integerFrom: aName] ifFalse: [nil]!

readClass: aClass
	"Its own variables, and those of its superclasses. The system's tables stay closed, like the bridge's."
	| shape class |
	(form opensClass: aClass) ifFalse: [^self].
	names := OrderedCollection new.
	values := OrderedCollection new.
	shape := form shapeOf: aClass.
	(self platform slotNamesOf: Object class) size + 1 to: shape slotNames size do: [:index |
		names add: (shape slotNames at: index).
		values add: (self platform slot: index of: aClass)].
	class := aClass.
	[class ~~ nil and: [form opensClass: class]] whileTrue: [
		((self platform classPoolOf: class) asSortedCollection: [:a :b | self platform does: a key precede: b key])
			do: [:each | names add: each key asString. values add: each value].
		class := self platform slot: 1 of: class]!

readBoundsOf: aCollection shape: aShape
	| first last |
	first := aShape slot: 'firstIndex' of: aCollection.
	last := aShape slot: 'lastIndex' of: aCollection.
	((form isInteger: first) and: [form isInteger: last]) ifFalse: [^self].
	offset := first - 1.
	count := last - offset max: 0!

readHashed: aCollection shape: aShape atMost: aLimit
	| found index each platform |
	platform := self platform.
	found := OrderedCollection new.
	aShape kind == #dictionary ifTrue: [keys := OrderedCollection new].
	index := 0.
	[(index := index + 1) <= count and: [found size ~~ aLimit]] whileTrue: [
		each := keys isNil
			ifTrue: [platform element: index of: storage]
			ifFalse: [platform entryAt: index in: storage of: aCollection shape: aShape].
		each == nil ifFalse: [keys isNil ifTrue: [found add: each] ifFalse: [self addEntry: each to: found]]].
	storage := found asArray.
	count := storage size!

addEntry: anAssociation to: found
	"A subclass may store something else."
	(form shapeOf: anAssociation) slotNames size < 2 ifTrue: [keys add: anAssociation. ^found add: nil].
	keys add: (self platform slot: 1 of: anAssociation).
	found add: (self platform slot: 2 of: anAssociation)!

sortKeys
	| labels order |
	labels := (1 to: count) asArray collect: [:index |
		((form isInteger: (keys at: index)) and: [(keys at: index) >= 0])
			ifTrue: [CliBridgeText pad: (keys at: index) to: 20]
			ifFalse: [self nameAt: names size + index]].
	order := ((1 to: count) asSortedCollection: [:a :b | self platform does: (labels at: a) precede: (labels at: b)]) asArray.
	keys := order collect: [:index | keys at: index].
	storage := order collect: [:index | self platform element: index of: storage]! !
