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
	| value print result |
	value := self evaluate: (arguments word: 'expression').
	print := self printer whole: value.
	result := (self describe: value as: print start)
		at: 'size' put: (print isCut ifTrue: [print count] ifFalse: [self platform lengthOf: print start]);
		at: 'truncated' put: print isCut;
		yourself.
	self platform flushTranscript.
	request job addTranscriptTo: result.
	^result!

inspectValue
	| path inspector |
	path := (arguments list: 'path') collect: [:each | self slotNameFrom: each].
	arguments pageOf: 0 limit: 0.
	inspector := CliBridgeInspector on: (self evaluate: (arguments word: 'expression')) with: self printer.
	path do: [:each | inspector := inspector follow: each].
	request beside: 'total' put: inspector size.
	^inspector describe: (arguments pageOf: inspector size limit: inspector size)!

runTests
	| run selector |
	run := CliBridgeTestRun for: request reporting: (arguments flag: 'progress').
	selector := arguments text: 'selector' ifAbsent: nil.
	(arguments text: 'class' ifAbsent: nil) isNil
		ifTrue: [run addPackage: (arguments word: 'package') in: catalog]
		ifFalse: [run addClass: self targetClass].
	selector isNil ifFalse: [run keepOnly: selector].
	^run run; result! !

!CliBridgeEvalCommands methodsFor: 'private'!

plainResultOf: aString
	| value print |
	value := self evaluate: aString.
	print := self printer whole: value.
	print isCut ifTrue: [request beside: 'size' put: print count].
	^self describe: value as: print abridged!

describe: anObject as: aString
	^self object at: 'result' put: aString; at: 'class' put: (CliBridgePrinter classNameOf: anObject); yourself!

evaluate: aString
	| method |
	(CliBridgeText trim: aString) isEmpty ifTrue: [self badRequest: 'Missing argument: expression'].
	request messagePrefix: 'Evaluation error: '.
	(CliBridgeScanner on: aString) closesTooMuch ifTrue: [self platform compileError: 'A closing bracket has no opening one'].
	method := self platform keepingUndeclaredClean: [self checked: (self platform compileExpression: aString) for: aString].
	request beginEvaluating.
	^self platform evaluate: aString compiled: method!

checked: aMethod for: aString
	"An expression that has a name as a symbol may be about to define it."
	| names |
	names := (self platform undeclaredIn: aMethod) reject: [:each | CliBridgeText does: aString contain: '#', each asString].
	names isEmpty ifFalse: [self platform undeclaredError: names].
	^aMethod!

slotNameFrom: anObject
	anObject isInteger ifTrue: [^anObject printString].
	anObject isString ifFalse: [self badRequest: 'The argument path must hold slot names'].
	^anObject! !
