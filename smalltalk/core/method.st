CliBridgeObject subclass: #CliBridgeMethod
	instanceVariableNames: 'behavior selector'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeMethod comment: 'The place of a method: one side of a class, and a selector as a string. There need not be a
method in it.'!

!CliBridgeMethod class methodsFor: 'instance creation'!

named: aString in: aBehavior
	^self new setBehavior: aBehavior selector: aString!

named: aString side: aSide of: aClass
	^self named: aString in: (aSide = 'class' ifTrue: [aClass class] ifFalse: [aClass])!

all: selectors in: aBehavior
	^(CliBridgeText sort: selectors) collect: [:each | self named: each in: aBehavior]!

allIn: aBehavior
	^self all: aBehavior selectors in: aBehavior! !

!CliBridgeMethod methodsFor: 'initialization'!

setBehavior: aBehavior selector: aString
	behavior := aBehavior.
	selector := aString! !

!CliBridgeMethod methodsFor: 'accessing'!

behavior
	^behavior!

owner
	^CliBridgeCatalog classOf: behavior!

selector
	^selector!

side
	^(CliBridgeCatalog isClassSide: behavior) ifTrue: ['class'] ifFalse: ['instance']!

compiled
	| symbol |
	symbol := (self platform symbolFor: selector) ifNil: [^nil].
	^behavior compiledMethodAt: symbol ifAbsent: [nil]!

protocol
	^((self platform protocolOf: selector asSymbol in: behavior) ifNil: ['']) asString!

package
	^self platform packageOf: selector asSymbol in: behavior!

label
	^(CliBridgeCatalog labelOf: behavior), '>>', selector!

version
	^CliBridgeVersion of: self! !

!CliBridgeMethod methodsFor: 'changing'!

inPackage: aNameOrNil do: aBlock
	^self platform inPackage: aNameOrNil for: behavior selector: selector asSymbol do: aBlock!

remove
	self exists ifTrue: [self inPackage: nil do: [behavior removeSelector: selector asSymbol]]! !

!CliBridgeMethod methodsFor: 'testing'!

exists
	^self compiled notNil!

mustExist
	self exists ifFalse: [self refuse: 'NOT_FOUND' because: 'Method not found: ', selector]!

isSameAs: aMethod
	^behavior == aMethod behavior and: [selector = aMethod selector]! !

!CliBridgeMethod methodsFor: 'describing'!

referenceIn: aCatalog
	^CliBridgeJsonObject new
		at: 'class' put: (aCatalog nameOf: self owner);
		at: 'selector' put: selector;
		at: 'side' put: self side;
		yourself!

describeIn: aCatalog
	| reference |
	reference := (self referenceIn: aCatalog) at: 'fullName' put: (aCatalog fullNameOf: self owner); yourself.
	^(self version state ifNil: [CliBridgeMethodState none]) describeIn: reference! !
