!CliBridgePlatform methodsFor: 'tests'!

isTestCase: aClass
	^(aClass allSuperclasses detect: [:each | each name == #TestCase] ifNone: [nil]) notNil!

inheritedFromSUnit: aClass
	"The number of its instance variables that are SUnit's own."
	^(aClass allSuperclasses detect: [:each | (self nameOfClass: each) = 'TestCase'] ifNone: [^0]) allInstVarNames size!

testSelectorsOf: aClass
	"The tests that the class's own suite would have, for a class that is not abstract."
	| selectors class inherits |
	inherits := (aClass respondsTo: #shouldInheritSelectors) not or: [aClass shouldInheritSelectors].
	(aClass respondsTo: #allTestSelectors)
		ifTrue: [^inherits ifTrue: [aClass allTestSelectors] ifFalse: [aClass testSelectors]].
	selectors := Set new.
	class := aClass.
	[class name ~~ #TestCase and: [inherits or: [class == aClass]]] whileTrue: [
		selectors addAll: (class selectors select: [:each | CliBridgeText does: each startWith: 'test']).
		class := class superclass].
	^selectors!

hasSUnit
	^(self classesNamed: 'TestCase') size > 0!

testFailureNames
	"Of the exceptions that SUnit counts as failures, and not as errors."
	^#(#TestFailure)!

isTestFailure: anException
	^self is: anException kindOfAny: self testFailureNames!

isTestMachinery: aContext
	| owner |
	owner := CliBridgeCatalog classOf: (self ownerOf: aContext).
	^(#('TestCase' 'TestAsserter' 'TestResult' 'TestSuite') includes: (self nameOfClass: owner))
		or: [CliBridgeText does: (self selectorOf: aContext) startWith: 'sunit']!

cycleSelectors
	"One of these sets a test up, runs it and tears it down, and handles nothing."
	^#(#runCase)!

runCase: aTestCase named: aSelector
	| cycle |
	self prepareTestCase: aTestCase.
	cycle := self cycleSelectors detect: [:each | aTestCase respondsTo: each] ifNone: [nil].
	(cycle notNil and: [aTestCase class respondsTo: #selector:]) ifTrue: [^aTestCase perform: cycle].
	[(aTestCase respondsTo: #setUp) ifTrue: [aTestCase setUp].
	aTestCase perform: aSelector]
		ensure: [(aTestCase respondsTo: #tearDown) ifTrue: [aTestCase tearDown]]!

guardResumable: aBlock onFailure: handler
	"Like guard:onFailure:, for a handler that may let the code go on."
	^self guard: aBlock onFailure: handler!

runTest: aBlock
	"Lets through what guard:onFailure: stops, but SUnit would not notice."
	^aBlock value! !

!CliBridgePlatform methodsFor: 'frames'!

isContextClass: aClass
	^aClass inheritsFrom: thisContext class superclass!

objectsIn: aContext
	"What it keeps alive, other than its sender. Sent atomically. Nothing else may read the slots of a context: those
	beyond the top of its stack are not objects any more."
	^(OrderedCollection with: aContext receiver) addAll: (self valuesOf: aContext); yourself!

homeMethodOf: aContext
	"The method whose source has the code of the context, which may be a block's."
	^aContext method!

selectorOf: aContext
	"That of the home method, as a string."
	| label |
	label := (self labelOf: aContext) asString.
	^label copyFrom: (label indexOfSubCollection: '>>' startingAt: 1) + 2 to: label size!

startsProcess: aContext
	"Whether a context that is neither a block's nor a process's own is only there to start a process."
	^false!

isMethodFrame: aContext
	"And not that of a block."
	^(self scopesOf: aContext) last == aContext!

scopesOf: aContext
	"The contexts whose values the code can name, innermost first. The last is that of the home method, if it is known."
	^Array with: aContext!

complete: variables of: aContext
	"For a dialect in which only the compiler can tell the variables of a frame. It may answer others in their place."
	^variables!

setValue: anObject at: index in: aContext
	"The index is one into valuesOf:."
	^self refuse: 'UNSUPPORTED' because: 'The expression ran, but this image cannot assign to the variable of a frame'!

positionOf: aContext
	"Where its next instruction begins, or nil if this image cannot find the line of a frame."
	^nil!

runningTextOf: aMethod as: aSelector in: aBehavior
	"Like textOf:as:in:, for a method on a stack: an expression, or a method that has been replaced. May be nil."
	^self textOf: aMethod as: aSelector in: aBehavior!

linesOf: code text: aString in: aBehavior
	"The code is the method of a context, and the text that of its home method. Answers associations of a position and a
	line of the text, in order of position: one for each instruction that sends, assigns or returns, at any of its bytes.
	For stepping, each unconditional jump has one too, with no line. Empty if they cannot be found."
	^#()!

compileScript: aString in: aBehavior
	"Like trialCompile:in:, for a method that is made to be run once."
	^self trialCompile: aString in: aBehavior!

canEvaluateInFrames
	^false!

run: aMethod on: aReceiver with: arguments
	"Runs a method from compileScript:in:. Needed if canEvaluateInFrames."
	^self refuse: 'UNSUPPORTED' because: 'This image cannot evaluate in a frame'! !

!CliBridgePlatform methodsFor: 'process control'!

liveProcesses
	"A process with no priority is still being forked."
	^Process allInstances asArray select: [:each |
		each notNil and: [each priority notNil and: [each == Processor activeProcess or: [(self stateOf: each) ~= 'terminated']]]]!

readyProcesses
	"Sent a hundred times a second while profiling."
	^self liveProcesses select: [:each | each ~~ Processor activeProcess and: [(self stateOf: each) = 'ready']]!

nameOfProcess: aProcess
	^(aProcess name ifNil: ['']) asString!

semaphoreOf: aProcess
	"The one that it waits on. Nil if there is none, or it cannot be told."
	^nil!

isVital: aProcess
	"Whether it is one of the system's own, such as the timer's, the finalizer or the idle process."
	^aProcess priority >= Processor highestPriority or: [aProcess priority <= Processor lowestPriority]!

isMain: aProcess
	"Whether the image would quit, or lose its user interface, if this process ended."
	^false!

suspend: aProcess
	"Sent atomically, to a process that is ready. It goes on when it is sent resume."
	aProcess suspend!

endActiveProcess
	"Runs its unwind blocks. No handler should be able to prevent it."
	Processor activeProcess terminate!

closeWindowOf: aProcess
	"Sent for a job that has suspended itself. If it waits for a window that no handler could prevent, this closes the
	window, and answers an association of a name for the failure and its message."
	^nil!

canResume: anException
	^anException isResumable!

resume: anException
	"Sent in the handler of guard:onFailure:, which must be in force again afterwards."
	anException resume: nil! !

!CliBridgePlatform methodsFor: 'stepping'!

canStep
	"Whether the adapter has the methods of this protocol. They also restart a frame, and suspend a process that waits."
	^false!

step: aProcess
	"Has a suspended process run its next instruction, and leaves it suspended, or waiting if the instruction waits. A
	method that is sent is only entered."
	^self cannotStep!

backwardJumpsIn: aContext
	"The positions, in order, of the instructions that end the loops in the context's own code."
	^self cannotStep!

setSenderOf: aContext to: another
	^self cannotStep!

isBeingLeft: aContext
	"Whether a return has passed this frame, which is on the stack only until the unwind blocks above it have run."
	^false!

giveResult: anObject to: aContext
	"The context awaits the answer of a message. Afterwards it can be the top of a stack."
	^self cannotStep!

takeResultFrom: aContext
	"The opposite of giveResult:to:. Answers the object."
	^self cannotStep!

unwindTo: aContext
	"Runs the unwind blocks of the active process above the context, and goes on there as if its message had answered nil."
	^self cannotStep!

call: aMethod on: aReceiver with: arguments from: aContext
	"Answers the new top of a stack: the method's context, or one that gets there in a few steps."
	^self cannotStep!

cannotStep
	^self refuse: 'UNSUPPORTED' because: 'This image cannot step through a process, or restart a frame'! !

!CliBridgePlatform methodsFor: 'triage'!

canWatchUnhandledErrors
	^false!

watchUnhandledErrors: aBoolean
	"Arranges for CliBridge to get record: in the process of each unhandled error, after which the image does what it did
	before. False undoes that. May be sent more than once."
	^self error: 'This image cannot record unhandled errors'!

countInstancesOf: aClass
	| count |
	aClass == nil class ifTrue: [^1].
	count := 0.
	self instancesOf: aClass do: [:each | count := count + 1].
	^count!

holdsObjects: aClass
	"Whether the indexed slots of its instances keep objects alive. Those of bytes, and weak ones, do not."
	^aClass isPointers and: [aClass ~~ WeakArray]!

classPoolOf: aClass
	"Associations of the name and the value of each class variable."
	^#()!

globalsDo: aBlock
	"Gives the block the qualified name and the value of each global."
	self globals keysAndValuesDo: [:name :value | aBlock value: name asString value: value]!

does: anArray hold: anObject
	1 to: anArray size do: [:index | (anArray at: index) == anObject ifTrue: [^true]].
	^false! !
