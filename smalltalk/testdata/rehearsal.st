Exception subclass: #HaltInterrupt
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Rehearsal'!

Object subclass: #RehearsalCompiler
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Rehearsal'!

CliBridgeGnuPlatform subclass: #CliBridgeRehearsalPlatform
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeRehearsalPlatform comment: 'A stand-in for tests: GNU Smalltalk with those habits of VisualWorks that are known
to differ. This file gives the image the habits. The methods that cope with them are those of visualworks/habits.st.'!

!Object methodsFor: 'rehearsal'!

halt: aString
	^HaltInterrupt new signal: aString! !

!BlockContext methodsFor: 'rehearsal'!

receiver
	^BlockClosure block: self method receiver: self homeReceiver outerContext: self outerContext!

homeReceiver
	^super receiver! !

!ArrayedCollection methodsFor: 'rehearsal'!

checkedAt: index put: anObject
	"Literals are marked read-only here too, but the virtual machine's fast paths do not look at the mark."
	self isReadOnly ifTrue: [^SystemExceptions.ReadOnlyObject signal].
	^self uncheckedAt: index put: anObject!

checkedReplaceFrom: start to: stop with: aCollection startingAt: index
	(stop >= start and: [self isReadOnly]) ifTrue: [^SystemExceptions.ReadOnlyObject signal].
	^self uncheckedReplaceFrom: start to: stop with: aCollection startingAt: index! !

{Array. ByteArray. String} do: [:class |
	#(#(#at:put: 'At:put:') #(#replaceFrom:to:with:startingAt: 'ReplaceFrom:to:with:startingAt:')) do: [:each |
		class
			addSelector: ('unchecked', each last) asSymbol withMethod: (class lookupSelector: each first);
			addSelector: each first withMethod: (class lookupSelector: ('checked', each last) asSymbol)]]!

!RehearsalCompiler class methodsFor: 'evaluating'!

evaluate: aMethod
	^(Array with: aMethod) inject: nil into: [:value :each | nil perform: each]! !

!CliBridgeRehearsalPlatform methodsFor: 'frames'!

failures
	^super failures, HaltInterrupt!

receiverOf: aContext
	aContext isBlock ifFalse: [^aContext receiver].
	^aContext method flags = 0 ifTrue: [nil] ifFalse: [aContext homeReceiver]!

startsProcess: aContext
	^(self receiverOf: aContext) == BlockContext!

objectsIn: aContext
	^(super objectsIn: aContext) at: 1 put: (self receiverOf: aContext); yourself! !

!CliBridgeRehearsalPlatform methodsFor: 'expressions'!

compileExpression: aString
	^self compileScript: 'unboundMethod ^', (self blockOf: aString), ' value' in: nil class!

evaluate: aString compiled: aMethod
	^RehearsalCompiler evaluate: aMethod!

runningTextOf: aMethod as: aSelector in: aBehavior
	| text |
	text := super runningTextOf: aMethod as: aSelector in: aBehavior.
	^aSelector == #unboundMethod ifTrue: [text allButFirst: 'unboundMethod ^' size] ifFalse: [text]! !

!CliBridgeRehearsalPlatform methodsFor: 'methods'!

sourceOf: aMethod
	^CliBridgeText imageLines: ((super sourceOf: aMethod) ifNil: [^nil])!

doubtAbout: aVersion
	^(super doubtAbout: aVersion) ifNil: [self doubtAboutLineEndsIn: aVersion]!

reinstall: aVersion
	"As on VisualWorks, a method comes back from its source unless that is in doubt."
	(self doubtAbout: aVersion) isNil ifFalse: [^super reinstall: aVersion].
	self compile: aVersion source in: aVersion method behavior protocol: aVersion protocol! !

Smalltalk addSubspace: #SUnit!

Namespace current: SUnit!

Exception subclass: #FailedAssertion
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'SUnitToo'!

Object subclass: #TestCase
	instanceVariableNames: 'selector'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'SUnitToo'!

Namespace current: Smalltalk!

!SUnit.TestCase class methodsFor: 'tests'!

selector: aSymbol
	^self new setSelector: aSymbol!

isAbstract
	^self == SUnit.TestCase!

testSelectorsDo: aBlock
	self selectorsAndMethodsDo: [:name :method |
		((name startsWith: 'test') or: [(method attributeAt: #test ifAbsent: [nil]) notNil]) ifTrue: [aBlock value: name]]! !

!SUnit.TestCase methodsFor: 'running'!

setSelector: aSymbol
	selector := aSymbol!

setUp
	^self!

tearDown
	^self!

doTestCycle
	[self setUp. self perform: selector] ensure: [self tearDown]!

assert: aBoolean
	aBoolean ifFalse: [SUnit.FailedAssertion new signal: 'Assertion failed']!

deny: aBoolean
	self assert: aBoolean not! !
