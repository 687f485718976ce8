CliBridgeObject subclass: #CliBridgeEvaluation
	instanceVariableNames: 'request failsIfUnprintable'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeEvaluation comment: 'Compiles the expression of a request, and describes its value.'!

!CliBridgeEvaluation class methodsFor: 'instance creation'!

for: aRequest
	^self new setRequest: aRequest! !

!CliBridgeEvaluation methodsFor: 'initialization'!

setRequest: aRequest
	request := aRequest.
	failsIfUnprintable := false!

failIfUnprintable
	"The first release's connector expects that."
	failsIfUnprintable := true! !

!CliBridgeEvaluation methodsFor: 'compiling'!

compile: aString
	^self compile: aString by: [self platform compileExpression: aString]!

compile: aString by: aBlock
	(CliBridgeText trim: aString) isEmpty ifTrue: [self badRequest: 'Missing argument: expression'].
	request messagePrefix: 'Evaluation error: '.
	(CliBridgeScanner on: aString) closesTooMuch ifTrue: [self platform compileError: 'A closing bracket has no opening one'].
	^self platform keepingUndeclaredClean: [self checked: aBlock value for: aString]! !

!CliBridgeEvaluation methodsFor: 'describing'!

describe: anObject
	^self describe: anObject into: [:description | description]!

describe: anObject into: aBlock
	"The block gets the description, and answers the data of the reply."
	| print result |
	print := self print: anObject into: aBlock.
	result := self describe: anObject as: print start.
	result at: 'size' put: (print isCut ifTrue: [print count] ifFalse: [self platform lengthOf: (result at: 'result')]).
	result at: 'truncated' put: print isCut.
	self platform flushTranscript.
	request job addTranscriptTo: result.
	^aBlock value: result!

describePlainly: anObject
	| print |
	print := self print: anObject into: [:description | description].
	print isCut ifTrue: [request beside: 'size' put: print count].
	^self describe: anObject as: print abridged! !

!CliBridgeEvaluation methodsFor: 'private'!

print: anObject into: aBlock
	"The expression has run, so a printOn: that fails must not make the client run it again."
	failsIfUnprintable
		ifTrue: [request messagePrefix: 'Evaluation error: the expression ran, but printing its value failed: ']
		ifFalse: [request ifFailingAnswer: [:failure | aBlock value: (self describeUnprintable: anObject because: failure)]].
	^(CliBridgePrinter for: request job) whole: anObject!

describe: anObject as: aString
	^CliBridgeJsonObject new at: 'result' put: aString; at: 'class' put: (CliBridgePrinter classNameOf: anObject); yourself!

describeUnprintable: anObject because: aFailure
	| result |
	result := self describe: anObject as: (CliBridgePrinter placeholderFor: anObject).
	result at: 'size' put: (result at: 'result') size; at: 'truncated' put: false; at: 'printFailure' put: aFailure.
	request job addTranscriptTo: result.
	^result!

checked: aMethod for: aString
	"An expression that has a name as a symbol may be about to define it."
	| names |
	names := (self platform undeclaredIn: aMethod) reject: [:each | CliBridgeText does: aString contain: '#', each asString].
	names isEmpty ifFalse: [self platform undeclaredError: (names collect: [:each | self explain: each asString])].
	^aMethod!

explain: aName
	"Replies name a class briefly where that is unique, but an expression sees only the top name space."
	| catalog classes |
	catalog := CliBridgeCatalog new.
	classes := catalog classesNamed: aName.
	classes isEmpty ifTrue: [^aName].
	^aName, ' (write ', (CliBridgeText join: (CliBridgeText sort: (classes collect: [:each | catalog fullNameOf: each])) with: ' or '), ')'! !
