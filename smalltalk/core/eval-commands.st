CliBridgeCommands subclass: #CliBridgeEvalCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeEvalCommands comment: 'Commands that run the application''s code.'!

!CliBridgeEvalCommands class methodsFor: 'tables'!

plainCommands
	^#(#('EVAL' #plainEval #cancellable #('expression')) #('EVAL64' #plainEval64 #cancellable #('base64')))!

namedCommands
	^#(#('EVAL' #namedEval #cancellable) #('INSPECT' #inspectValue #cancellable) #('TESTS' #runTests #cancellable))! !

!CliBridgeEvalCommands methodsFor: 'commands'!

plainEval
	^self plainResultOf: (arguments word: 'expression')!

plainEval64
	^self plainResultOf: self decodedText!

namedEval
	| evaluation |
	evaluation := CliBridgeEvaluation for: request.
	(arguments flag: 'unprintable') ifFalse: [evaluation failIfUnprintable].
	^evaluation describe: (self evaluate: (arguments word: 'expression'))!

inspectValue
	| path inspector |
	path := (arguments list: 'path') collect: [:each | self slotNameFrom: each].
	arguments pageOf: 0 limit: 0.
	inspector := CliBridgeInspector on: (self evaluate: (arguments word: 'expression')) with: self printer.
	path do: [:each | inspector := inspector follow: each].
	request beside: 'total' put: inspector size.
	^inspector describe: (arguments pageOf: inspector size limit: inspector size)!

runTests
	| run |
	run := CliBridgeTestRun for: request reporting: (arguments flag: 'progress').
	self chooseTestsIn: run selection.
	run add: (arguments texts: 'tests') in: catalog.
	(arguments text: 'startAt' ifAbsent: nil) isNil ifFalse: [run selection startAt: (arguments word: 'startAt')].
	^run run; result! !

!CliBridgeEvalCommands methodsFor: 'private'!

chooseTestsIn: aSelection
	| selector |
	selector := arguments text: 'selector' ifAbsent: nil.
	(arguments text: 'class' ifAbsent: nil) isNil
		ifFalse: [^aSelection addClass: self targetClass selector: selector withSubclasses: (arguments flag: 'subclasses')].
	((arguments text: 'package' ifAbsent: nil) isNil and: [(arguments texts: 'tests') size > 0]) ifTrue: [^self].
	aSelection addPackage: (arguments word: 'package') in: catalog.
	selector isNil ifFalse: [aSelection keepOnly: selector]!

plainResultOf: aString
	^(CliBridgeEvaluation for: request) describePlainly: (self evaluate: aString)!

evaluate: aString
	| method |
	method := (CliBridgeEvaluation for: request) compile: aString.
	request beginEvaluating.
	^self platform evaluate: aString compiled: method!

slotNameFrom: anObject
	anObject isInteger ifTrue: [^anObject printString].
	anObject isString ifFalse: [self badRequest: 'The argument path must hold slot names'].
	^anObject! !
