!CliBridgeGnuPlatform methodsFor: 'reading objects'!

classOfObject: anObject
	^self primitiveClassOf: anObject!

identityHashOf: anObject
	^self primitiveHashOf: anObject!

slot: index of: anObject
	^self primitiveOf: anObject slot: index!

indexedSizeOf: anObject
	^self primitiveSizeOf: anObject!

element: index of: anObject
	^self primitiveOf: anObject run: (CliBridgeGnuPlatform compiledMethodAt: #primitiveElement:) with: (Array with: index)!

setSlot: index of: anObject to: aValue
	^self primitiveOf: anObject slot: index put: aValue!

receiverSlotOf: aContext
	"ContextPart>>receiver sends it yourself, which a proxy would answer with another object."
	^self primitiveOf: aContext slot: 5!

instancesOf: aClass do: aBlock
	| each |
	each := self firstInstanceOf: aClass.
	[each == nil] whileFalse: [aBlock value: each. each := self instanceAfter: each]!

nameOfClass: aBehavior
	| name |
	name := self slot: self nameSlot of: aBehavior.
	^(self classOfObject: name) == Symbol ifTrue: [name asString] ifFalse: ['Object']!

slotNamesOf: aBehavior
	"A lightweight class may have only those of its superclass."
	aBehavior == nil ifTrue: [^#()].
	^(self slot: (Class allInstVarNames indexOf: #instanceVariables) of: aBehavior) ifNil: [self slotNamesOf: (self slot: 1 of: aBehavior)]!

isInKernelSpace: aClass
	^(self slot: self nameSlot + 3 of: aClass) == Smalltalk!

write: aCharacter on: aStream
	aCharacter class == Character
		ifTrue: [aStream nextPut: aCharacter]
		ifFalse: [aStream nextPutAll: (self textFromAscii: (CliBridgeBuffer new addCodePoint: aCharacter codePoint; contents))]!

significantBitsOf: aNumber
	^(aNumber isKindOf: Float) ifTrue: [aNumber class precision] ifFalse: [nil]!

storageOf: aCollection shape: aShape
	^(aShape inherits: WeakArray) ifTrue: [aShape slot: 'values' of: aCollection] ifFalse: [aCollection]!

isUnsorted: aCollection shape: aShape
	"It sorts when it is next read, and that would run its block."
	^(aShape inherits: SortedCollection) and: [(aShape slot: 'sorted' of: aCollection) == false
		or: [(aShape slot: 'lastOrdered' of: aCollection) ~~ (aShape slot: 'lastIndex' of: aCollection)]]!

entryAt: index in: storage of: aDictionary shape: aShape
	"A lookup table has each value after its key."
	| key |
	key := self element: index of: storage.
	(key == nil or: [(aShape inherits: LookupTable) not]) ifTrue: [^key].
	^index odd ifTrue: [Association key: key value: (self element: index + 1 of: storage)] ifFalse: [nil]! !

!CliBridgeGnuPlatform methodsFor: 'primitives'!

firstInstanceOf: aClass
	^self primitiveFirstOf: aClass!

instanceAfter: anObject
	^self primitiveNextOf: anObject!

primitiveClassOf: anObject
	"A primitive takes its receiver from the top of the stack, where it finds the first argument here. It leaves the true
	receiver behind, so each of these is sent only from a method that returns at once."
	<primitive: VMpr_Object_class>
	^nil!

primitiveOf: anObject slot: index
	<primitive: VMpr_Object_instVarAt>
	^nil!

primitiveHashOf: anObject
	<primitive: VMpr_Object_hash>
	^0!

primitiveSizeOf: anObject
	<primitive: VMpr_Object_basicSize>
	^0!

primitiveOf: anObject run: aMethod with: arguments
	<primitive: VMpr_Object_performWithArguments>
	^nil!

primitiveElement: index
	"This primitive counts its arguments, so the method is run on the object itself."
	<primitive: VMpr_Object_basicAt>
	^nil!

primitiveOf: anObject slot: index put: aValue
	<primitive: VMpr_Object_instVarAtPut>
	^self error: 'The object is read-only'!

primitiveFirstOf: aClass
	<primitive: VMpr_Behavior_someInstance>
	^nil!

primitiveNextOf: anObject
	<primitive: VMpr_Object_nextInstance>
	^nil! !
