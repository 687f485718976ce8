Exception subclass: #TestFailure
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'SUnit'!

Object subclass: #TestCase
	instanceVariableNames: 'testSelector'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'SUnit'!

TestCase comment: 'A stand-in for the core of SUnit, for images that have none.'!

!TestCase class methodsFor: 'instance creation'!

selector: aSymbol
	^self new setTestSelector: aSymbol! !

!TestCase class methodsFor: 'testing'!

isAbstract
	^self name == #TestCase! !

!TestCase methodsFor: 'running'!

setTestSelector: aSymbol
	testSelector := aSymbol!

setUp
	^self!

tearDown
	^self!

runCase
	[self setUp. self perform: testSelector] ensure: [self tearDown]! !

!TestCase methodsFor: 'asserting'!

assert: aBoolean
	self assert: aBoolean description: 'Assertion failed'!

assert: aBoolean description: aString
	aBoolean ifFalse: [self signalFailure: aString]!

assert: actual equals: expected
	self assert: actual = expected description: 'Expected ', expected printString, ' but was ', actual printString!

deny: aBoolean
	self assert: aBoolean not!

should: aBlock raise: anExceptionClass
	self assert: ([aBlock value. false] on: anExceptionClass do: [:exception | exception return: true])!

signalFailure: aString
	TestFailure new signal: aString! !
