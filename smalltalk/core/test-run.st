CliBridgeObject subclass: #CliBridgeTestRun
	instanceVariableNames: 'request reporting tests resources failed errors failures selection done expectedFailures unexpectedPasses undescribed'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTestRun comment: 'Runs SUnit tests one by one under the job''s own guard, because SUnit''s results keep no
exceptions or stacks.'!

!CliBridgeTestRun class methodsFor: 'instance creation'!

for: aRequest reporting: aBoolean
	^self new setRequest: aRequest reporting: aBoolean! !

!CliBridgeTestRun methodsFor: 'initialization'!

setRequest: aRequest reporting: aBoolean
	request := aRequest.
	reporting := aBoolean.
	selection := CliBridgeTestSelection new.
	resources := OrderedCollection new.
	failures := OrderedCollection new.
	unexpectedPasses := OrderedCollection new.
	undescribed := OrderedCollection new.
	done := failed := errors := expectedFailures := 0! !

!CliBridgeTestRun methodsFor: 'choosing tests'!

selection
	^selection!

check: names in: aCatalog
	names do: [:each | selection check: each in: aCatalog]!

add: names in: aCatalog
	names do: [:each | selection add: each in: aCatalog]! !

!CliBridgeTestRun methodsFor: 'running'!

run
	tests := selection tests.
	tests isEmpty ifTrue: [^self].
	request beginEvaluating; ifFailingAdd: [:refusal | refusal at: 'tests' put: self resultSoFar].
	[tests do: [:each |
		self announce: each.
		self record: (request job failureOf: [self runTest: each]) for: each]]
			ensure: [resources do: [:each | request job failureOf: [each reset]]]!

debug: aTest
	"Whatever goes wrong is left to the caller."
	[self runTest: aTest] ensure: [resources do: [:each | each reset]]!

result
	| result |
	result := CliBridgeJsonObject new
		at: 'run' put: done;
		at: 'passed' put: done - self defects - expectedFailures;
		at: 'failed' put: failed;
		at: 'errors' put: errors;
		at: 'failures' put: failures;
		yourself.
	expectedFailures = 0 ifFalse: [result at: 'expectedFailures' put: expectedFailures].
	unexpectedPasses isEmpty ifFalse: [result at: 'unexpectedPasses' put: unexpectedPasses].
	undescribed isEmpty ifFalse: [result at: 'undescribed' put: undescribed].
	^result!

mustPass
	| first |
	self defects = 0 ifTrue: [^self].
	first := failures isEmpty
		ifTrue: [unexpectedPasses first, ' passed, but is listed as an expected failure']
		ifFalse: [(failures first at: 'test'), ': ', (failures first at: 'message')].
	(CliBridgeRefusal
		code: 'TESTS_FAILED'
		message: self defects printString, ' of ', tests size printString, ' tests did not pass, so no change was kept. ', first)
		at: 'tests' put: self result;
		throw! !

!CliBridgeTestRun methodsFor: 'private'!

defects
	^failed + errors + unexpectedPasses size!

resultSoFar
	| result |
	result := self result at: 'remaining' put: tests size - done; yourself.
	done < tests size ifTrue: [result at: 'stoppedIn' put: (CliBridgeTestSelection nameOf: (tests at: done + 1))].
	done + 1 < tests size ifTrue: [result at: 'next' put: (CliBridgeTestSelection nameOf: (tests at: done + 2))].
	^result!

announce: aTest
	reporting ifFalse: [^self].
	request reportProgress: (CliBridgeJsonObject new
		at: 'status' put: 'progress';
		at: 'done' put: done;
		at: 'total' put: tests size;
		at: 'test' put: (CliBridgeTestSelection nameOf: aTest);
		yourself)!

runTest: aTest
	self platform runTest: [
		self prepareResourcesOf: aTest behavior.
		self platform runCase: (self caseFor: aTest) named: aTest selector asSymbol]!

caseFor: aTest
	| class |
	class := aTest behavior.
	^(class respondsTo: #selector:) ifTrue: [class selector: aTest selector asSymbol] ifFalse: [class new]!

prepareResourcesOf: aClass
	"A resource may need others."
	(aClass respondsTo: #resources) ifFalse: [^self].
	aClass resources do: [:each |
		(resources includes: each) ifFalse: [
			resources addFirst: each.
			self prepareResourcesOf: each].
		each isAvailable ifFalse: [self error: each name asString, ' is not available']]!

isExpectedToFail: aTest
	| case |
	self server shield: [
		case := self caseFor: aTest.
		^(case respondsTo: #shouldPass) and: [case shouldPass not]].
	^false!

recordExpected: aFailureOrNil for: aTest
	self platform atomically: [
		done := done + 1.
		aFailureOrNil isNil
			ifTrue: [unexpectedPasses add: (CliBridgeTestSelection nameOf: aTest)]
			ifFalse: [expectedFailures := expectedFailures + 1]]!

record: aFailure for: aTest
	"Every failure is named, but only the first hundred are described. The counts agree wherever the job is stopped."
	| description |
	(self isExpectedToFail: aTest) ifTrue: [^self recordExpected: aFailure for: aTest].
	aFailure isNil ifTrue: [^done := done + 1].
	failures size < 100 ifTrue: [
		description := ((aFailure keepFrames: 15) describeAt: (Processor activePriority min: self platform urgentPriority))
			at: 'test' put: (CliBridgeTestSelection nameOf: aTest);
			at: 'kind' put: (aFailure isTestFailure ifTrue: ['failure'] ifFalse: ['error']);
			yourself].
	self platform atomically: [
		done := done + 1.
		aFailure isTestFailure ifTrue: [failed := failed + 1] ifFalse: [errors := errors + 1].
		description isNil
			ifTrue: [undescribed add: (CliBridgeTestSelection nameOf: aTest)]
			ifFalse: [failures add: description]]! !
