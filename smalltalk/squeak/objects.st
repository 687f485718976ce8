!CliBridgeSqueakPlatform methodsFor: 'reading objects'!

classOfObject: anObject
	"The compiler turns this into an instruction."
	^anObject class!

identityHashOf: anObject
	^self primitiveHashOf: anObject!

slot: index of: anObject
	^self primitiveOf: anObject slot: index!

indexedSizeOf: anObject
	^self primitiveSizeOf: anObject!

element: index of: anObject
	^self primitiveOf: anObject element: index!

setSlot: index of: anObject to: aValue
	^self primitiveOf: anObject slot: index put: aValue!

instancesOf: aClass do: aBlock
	| each |
	each := self firstInstanceOf: aClass.
	[each == nil] whileFalse: [aBlock value: each. each := self instanceAfter: each]!

nameOfClass: aBehavior
	| name |
	name := self slot: self nameSlot of: aBehavior.
	^(name class inheritsFrom: String) ifTrue: [name asString] ifFalse: ['Object']!

slotNamesOf: aBehavior
	aBehavior == nil ifTrue: [^#()].
	(aBehavior class inheritsFrom: ClassDescription) ifFalse: [^self slotNamesOf: (self slot: 1 of: aBehavior)].
	^(self slotNamesOf: (self slot: 1 of: aBehavior)), ((self slot: 4 of: aBehavior) ifNil: [#()])!

significantBitsOf: aNumber
	^aNumber isFloat ifTrue: [53] ifFalse: [nil]!

storageOf: aCollection shape: aShape
	^aShape kind == #array ifTrue: [aCollection] ifFalse: [aShape slot: 'array' of: aCollection]! !

!CliBridgeSqueakPlatform methodsFor: 'primitives'!

firstInstanceOf: aClass
	^self primitiveFirstOf: aClass!

instanceAfter: anObject
	^self primitiveNextOf: anObject!

primitiveOf: anObject slot: index
	"A primitive takes its receiver from the top of the stack, where it finds the first argument here. It may leave the true
	receiver behind, so each of these is sent only from a method that returns at once."
	<primitive: 73>
	^nil!

primitiveHashOf: anObject
	<primitive: 75>
	^0!

primitiveSizeOf: anObject
	<primitive: 62>
	^0!

primitiveOf: anObject element: index
	<primitive: 60>
	^nil!

primitiveOf: anObject slot: index put: aValue
	<primitive: 74>
	^self error: 'The object is read-only'!

primitiveFirstOf: aClass
	<primitive: 77>
	^nil!

primitiveNextOf: anObject
	<primitive: 78>
	^nil! !

!CliBridgeSqueakPlatform methodsFor: 'reading objects'!

classesHashingByBlock
	^Array with: PluggableSet with: PluggableDictionary with: KeyedSet! !
