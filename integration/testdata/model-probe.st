Object subclass: #Probe
	instanceVariableNames: 'out'
	classVariableNames: 'Instances Fills'
	poolDictionaries: ''
	category: 'Probe'!

TestCase subclass: #ProbeTest
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Probe'!

Probe comment: 'Describes the classes of the model test, and their instances, without the help of the bridge.'!

!ProbeTest methodsFor: 'tests'!

testPasses
	self assert: true!

testFails
	self assert: false!

testHangs
	Semaphore new wait! !

!Probe class methodsFor: 'instances'!

instances
	Instances isNil ifTrue: [Instances := OrderedCollection new].
	^Instances!

beginFill
	Fills isNil ifTrue: [Fills := OrderedCollection new].
	Fills add: OrderedCollection new!

make: aClass
	self instances add: (aClass isVariable ifTrue: [(aClass basicNew: 2) basicAt: 2 put: 7; yourself] ifFalse: [aClass basicNew]).
	Fills last addFirst: [Instances removeLast]!

in: anObject set: aName to: aValue
	anObject instVarAt: (self indexOf: aName in: anObject) put: aValue.
	Fills last addFirst: [anObject instVarAt: (self indexOf: aName in: anObject) put: nil]!

in: aClass share: aName as: aValue
	aClass classPool at: aName put: aValue.
	Fills last addFirst: [aClass classPool at: aName put: nil]!

undoFill
	Fills removeLast do: [:each | each value]!

indexOf: aName in: anObject
	^(anObject class allInstVarNames collect: [:each | each asSymbol]) indexOf: aName! !

!Probe methodsFor: 'describing'!

state
	"What the model predicts."
	out := WriteStream on: String new.
	self classes do: [:each | self define: each; values: each; answers: each].
	Probe instances do: [:each |
		self line: 'instance'.
		(self isLive: each class)
			ifTrue: [self word: each class name; word: each basicSize; word: (each basicSize > 0 and: [(each basicAt: 2) = 7]); slots: each from: 1; answers: each]].
	^out contents!

code
	out := WriteStream on: String new.
	self classes do: [:each | self define: each; compiled: each; compiled: each class].
	^out contents!

identities
	"Instances of deleted classes count too."
	out := WriteStream on: String new.
	Probe instances do: [:each | self line: each class name; word: (self isLive: each class); slots: each from: 1].
	self line: 'undeclared'; words: (self sort: (Undeclared keys select: [:each | self isModelName: each])).
	^out contents! !

!Probe methodsFor: 'private'!

classes
	| names |
	names := OrderedCollection new.
	Smalltalk associationsDo: [:each | ((self isModelName: each key) and: [each value notNil]) ifTrue: [names add: each key]].
	^(self sort: names) collect: [:each | Smalltalk at: each asSymbol]!

isModelName: aSymbol
	^aSymbol size = 9 and: [aSymbol last isDigit and: [(aSymbol copyFrom: 1 to: 5) asString = 'Model']]!

isLive: aClass
	^(Smalltalk at: aClass name ifAbsent: [nil]) == aClass!

sort: names
	^(names asArray collect: [:each | each asString]) asSortedCollection asArray!

define: aClass
	self line: 'class'; word: aClass name; word: aClass superclass name; word: aClass isVariable; word: aClass category;
		word: (aClass superclass subclasses includes: aClass);
		words: aClass instVarNames; words: (self sort: aClass classPool keys); words: aClass class instVarNames; word: (self commentOf: aClass)!

values: aClass
	(self sort: aClass classPool keys) do: [:each | self word: each, '=', (aClass classPool at: each asSymbol) printString].
	self slots: aClass from: Object class allInstVarNames size + 1!

slots: anObject from: first
	| names |
	names := anObject class allInstVarNames.
	first to: names size do: [:index | self word: (names at: index) asString, '=', (anObject instVarAt: index) printString]!

answers: anObject
	| behavior |
	behavior := anObject class.
	[behavior == Object or: [behavior == Object class]] whileFalse: [
		(self sort: behavior selectors) do: [:each |
			self line: each; word: (self protocolOf: each asSymbol in: behavior); words: (anObject perform: each asSymbol)].
		behavior := behavior superclass]!

compiled: aBehavior
	(self sort: aBehavior selectors) do: [:each |
		self line: each; word: (self protocolOf: each asSymbol in: aBehavior); instructions: (aBehavior compiledMethodAt: each asSymbol)]!

literal: anObject
	self word: ((anObject isKindOf: LookupKey)
		ifTrue: [anObject key printString, '->', ((anObject value isKindOf: Behavior) ifTrue: [anObject value name] ifFalse: [''])]
		ifFalse: [anObject])!

line: aString
	out nextPut: $;; nextPutAll: aString!

word: anObject
	out space; nextPutAll: ((anObject isString or: [anObject isSymbol]) ifTrue: [anObject asString] ifFalse: [anObject printString])!

words: aCollection
	self word: '('.
	aCollection do: [:each | self word: each].
	self word: ')'! !
