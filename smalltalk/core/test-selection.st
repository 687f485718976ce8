CliBridgeObject subclass: #CliBridgeTestSelection
	instanceVariableNames: 'tests chosen'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTestSelection comment: 'The tests that a request names, each once and in a stable order. Any class named
TestCase will do as SUnit, whenever it was loaded.'!

!CliBridgeTestSelection class methodsFor: 'testing'!

isAvailable
	^self platform hasSUnit! !

!CliBridgeTestSelection class methodsFor: 'naming'!

nameOf: aTest
	^(CliBridgeCatalog labelOf: aTest behavior), '>>', aTest selector! !

!CliBridgeTestSelection methodsFor: 'initialization'!

initialize
	tests := OrderedCollection new.
	chosen := IdentityDictionary new! !

!CliBridgeTestSelection methodsFor: 'accessing'!

tests
	^tests! !

!CliBridgeTestSelection methodsFor: 'choosing'!

check: aName in: aCatalog
	"Before a change, which may be about to make what the name stands for."
	| class |
	self checkAvailable.
	class := (aCatalog classNamedOrNil: (self partsOf: aName) first) ifNil: [^self].
	((self platform isTestCase: class) or: [(self testClassesIn: aName in: aCatalog) size > 0]) ifFalse: [self checkClass: class]!

add: aName in: aCatalog
	"A test class, Class>>selector, or a package pattern. A package may have the name of one of its other classes."
	| parts class |
	self checkAvailable.
	parts := self partsOf: aName.
	parts size > 1 ifTrue: [^self addClass: (aCatalog classNamed: parts first) selector: parts last withSubclasses: false].
	class := aCatalog classNamedOrNil: parts first.
	(class notNil and: [(self platform isTestCase: class) or: [(self testClassesIn: parts first in: aCatalog) isEmpty]])
		ifTrue: [^self addClass: class selector: nil withSubclasses: false].
	(aCatalog classesIn: parts first) isEmpty ifTrue: [self refuse: 'NOT_FOUND' because: 'Class not found: ', parts first].
	self addPackage: parts first in: aCatalog!

addClass: aClass selector: aSelectorOrNil withSubclasses: aBoolean
	"An abstract class stands for its subclasses."
	| classes found |
	self checkClass: aClass.
	classes := OrderedCollection with: aClass.
	(aBoolean or: [self isAbstract: aClass]) ifTrue: [classes addAll: aClass allSubclasses].
	found := self testsOf: classes named: aSelectorOrNil.
	found isEmpty ifTrue: [
		self refuse: 'NOT_FOUND' because: (aSelectorOrNil isNil
			ifTrue: ['No tests in ', aClass name asString]
			ifFalse: ['Method not found: ', aSelectorOrNil])].
	self addAll: found!

addPackage: aPattern in: aCatalog
	| found |
	self checkAvailable.
	found := self testsOf: (self testClassesIn: aPattern in: aCatalog) named: nil.
	found isEmpty ifTrue: [self refuse: 'NOT_FOUND' because: 'No tests in ', aPattern].
	self addAll: found!

keepOnly: aSelector
	tests := tests select: [:each | each selector = aSelector].
	tests isEmpty ifTrue: [self refuse: 'NOT_FOUND' because: 'Method not found: ', aSelector]!

startAt: aName
	| wanted |
	wanted := CliBridgeText join: (self partsOf: aName) with: '>>'.
	[tests size > 0 and: [(self class nameOf: tests first) ~= wanted]] whileTrue: [tests removeFirst].
	tests isEmpty ifTrue: [self refuse: 'NOT_FOUND' because: aName, ' is not among these tests']!

checkClass: aClass
	self checkAvailable.
	(self platform isTestCase: aClass) ifFalse: [self badRequest: aClass name asString, ' is not a subclass of TestCase']! !

!CliBridgeTestSelection methodsFor: 'private'!

checkAvailable
	CliBridgeCapabilities require: #tests.
	self class isAvailable ifFalse: [self refuse: 'UNSUPPORTED' because: 'This image has no SUnit']!

partsOf: aName
	| index |
	index := aName size < 2 ifTrue: [0] ifFalse: [aName indexOfSubCollection: '>>' startingAt: 1].
	index = 0 ifTrue: [^Array with: (CliBridgeText trim: aName)].
	^Array
		with: (CliBridgeText trim: (aName copyFrom: 1 to: index - 1))
		with: ((CliBridgeText trim: (aName copyFrom: index + 2 to: aName size)) reject: [:each | each = $#])!

testClassesIn: aPattern in: aCatalog
	^(aCatalog classesIn: aPattern) select: [:each | self platform isTestCase: each]!

isAbstract: aClass
	^(aClass respondsTo: #isAbstract) and: [aClass isAbstract]!

testsOf: classes named: aSelectorOrNil
	| found |
	found := OrderedCollection new.
	((classes asArray reject: [:each | self isAbstract: each])
		asSortedCollection: [:a :b | self platform does: a name asString precede: b name asString])
			do: [:each | found addAll: (CliBridgeMethod all: (self selectorsOf: each named: aSelectorOrNil) in: each)].
	^found!

selectorsOf: aClass named: aSelectorOrNil
	"A test that is asked for by name need not be in the class's suite."
	| symbol owner |
	aSelectorOrNil isNil ifTrue: [^(self platform testSelectorsOf: aClass) asArray select: [:each | each numArgs = 0]].
	symbol := (self platform symbolFor: aSelectorOrNil) ifNil: [^#()].
	owner := (aClass whichClassIncludesSelector: symbol) ifNil: [^#()].
	^(symbol numArgs = 0 and: [self platform isTestCase: owner]) ifTrue: [Array with: symbol] ifFalse: [#()]!

addAll: someTests
	| selectors |
	someTests do: [:each |
		selectors := chosen at: each behavior ifAbsent: [chosen at: each behavior put: Set new].
		(selectors includes: each selector) ifFalse: [
			selectors add: each selector.
			tests add: each]]! !
