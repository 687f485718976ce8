CliBridgeObject subclass: #CliBridgeTestRun
	instanceVariableNames: 'request reporting tests resources failed errors failures'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTestRun comment: 'Runs SUnit tests one by one under the job''s own guard, because SUnit''s results keep no
exceptions or stacks. Any class named TestCase will do, whenever it was loaded.'!

!CliBridgeTestRun class methodsFor: 'instance creation'!

for: aRequest reporting: aBoolean
	^self new setRequest: aRequest reporting: aBoolean! !

!CliBridgeTestRun class methodsFor: 'testing'!

isAvailable
	^(self platform classesNamed: 'TestCase') size > 0! !

!CliBridgeTestRun methodsFor: 'initialization'!

setRequest: aRequest reporting: aBoolean
	request := aRequest.
	reporting := aBoolean.
	tests := OrderedCollection new.
	resources := OrderedCollection new.
	failures := OrderedCollection new.
	failed := errors := 0! !

!CliBridgeTestRun methodsFor: 'choosing tests'!

checkClass: aClass
	self checkAvailable.
	(self isTestClass: aClass) ifFalse: [self badRequest: aClass name asString, ' is not a subclass of TestCase']!

addClass: aClass
	"An abstract class stands for its subclasses."
	| before |
	self checkClass: aClass.
	before := tests size.
	(self isAbstract: aClass) ifTrue: [self addAll: aClass allSubclasses] ifFalse: [self addTestsOf: aClass].
	tests size = before ifTrue: [self refuse: 'NOT_FOUND' because: 'No tests in ', aClass name asString]!

addPackage: aName in: aCatalog
	self checkAvailable.
	self addAll: ((aCatalog classesIn: aName) select: [:each | self isTestClass: each]).
	tests isEmpty ifTrue: [self refuse: 'NOT_FOUND' because: 'No tests in ', aName]!

keepOnly: aSelector
	tests := tests select: [:each | each selector = aSelector].
	tests isEmpty ifTrue: [self refuse: 'NOT_FOUND' because: 'Method not found: ', aSelector]! !

!CliBridgeTestRun methodsFor: 'running'!

run
	request beginEvaluating.
	[1 to: tests size do: [:index |
		self announce: index.
		self record: (request job failureOf: [self runTest: (tests at: index)]) for: (tests at: index)]]
		ensure: [resources do: [:each | request job failureOf: [each reset]]]!

result
	^CliBridgeJsonObject new
		at: 'run' put: tests size;
		at: 'passed' put: tests size - failed - errors;
		at: 'failed' put: failed;
		at: 'errors' put: errors;
		at: 'failures' put: failures;
		yourself!

mustPass
	failures isEmpty ifTrue: [^self].
	(CliBridgeRefusal
		code: 'TESTS_FAILED'
		message: (failed + errors) printString, ' of ', tests size printString, ' tests did not pass, so no change was kept. ',
			(failures first at: 'test'), ': ', (failures first at: 'message'))
		at: 'tests' put: self result;
		throw! !

!CliBridgeTestRun methodsFor: 'private'!

checkAvailable
	self class isAvailable ifFalse: [self refuse: 'UNSUPPORTED' because: 'This image has no SUnit']!

isTestClass: aClass
	^(aClass allSuperclasses detect: [:each | each name == #TestCase] ifNone: [nil]) notNil!

isAbstract: aClass
	^(aClass respondsTo: #isAbstract) and: [aClass isAbstract]!

addAll: classes
	((classes asArray reject: [:each | self isAbstract: each])
		asSortedCollection: [:a :b | self platform does: a name asString precede: b name asString])
			do: [:each | self addTestsOf: each]!

addTestsOf: aClass
	| selectors class inherits |
	selectors := Set new.
	inherits := (aClass respondsTo: #shouldInheritSelectors) not or: [aClass shouldInheritSelectors].
	class := aClass.
	[class name ~~ #TestCase and: [inherits or: [class == aClass]]] whileTrue: [
		selectors addAll: (class selectors select: [:each | each numArgs = 0 and: [CliBridgeText does: each startWith: 'test']]).
		class := class superclass].
	tests addAll: (CliBridgeMethod all: selectors in: aClass)!

nameOf: aTest
	^aTest behavior name asString, '>>', aTest selector!

announce: index
	reporting ifFalse: [^self].
	request reportProgress: (CliBridgeJsonObject new
		at: 'status' put: 'progress';
		at: 'done' put: index - 1;
		at: 'total' put: tests size;
		at: 'test' put: (self nameOf: (tests at: index));
		yourself)!

runTest: aTest
	| class case |
	class := aTest behavior.
	(class respondsTo: #resources) ifTrue: [class resources do: [:each | self prepare: each]].
	case := (class respondsTo: #selector:) ifTrue: [class selector: aTest selector asSymbol] ifFalse: [class new].
	self platform prepareTestCase: case.
	((class respondsTo: #selector:) and: [case respondsTo: #runCase]) ifTrue: [^case runCase].
	[(case respondsTo: #setUp) ifTrue: [case setUp].
	case perform: aTest selector asSymbol]
		ensure: [(case respondsTo: #tearDown) ifTrue: [case tearDown]]!

prepare: aResource
	(resources includes: aResource) ifFalse: [resources add: aResource].
	aResource isAvailable ifFalse: [self error: aResource name asString, ' is not available']!

record: aFailure for: aTest
	"Every failure is counted, but only the first hundred are described."
	aFailure isNil ifTrue: [^self].
	aFailure isTestFailure ifTrue: [failed := failed + 1] ifFalse: [errors := errors + 1].
	failures size >= 100 ifTrue: [^self].
	failures add: ((aFailure keepFrames: 15) describe
		at: 'test' put: (self nameOf: aTest);
		at: 'kind' put: (aFailure isTestFailure ifTrue: ['failure'] ifFalse: ['error']);
		yourself)! !
