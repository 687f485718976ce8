CliBridgeObject subclass: #CliBridgeFailure
	instanceVariableNames: 'exception name message frames sources isWhole'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeFailure comment: 'What went wrong, and the stack at that moment. Making one runs none of the application''s
code. Describing it prints the application''s objects, so that is a job of its own. An object that is not printed within
its deadline is shown by its class.'!

!CliBridgeFailure class methodsFor: 'instance creation'!

for: anException
	"Sent while the exception is being handled."
	^self new setException: anException context: thisContext!

named: aName because: aString at: aContext
	^self new setName: aName message: aString context: aContext!

for: anExceptionOrNil frames: someFrames sources: someSources
	"For a process that the debugger holds."
	^self new setException: anExceptionOrNil frames: someFrames sources: someSources! !

!CliBridgeFailure class methodsFor: 'stacks'!

signallerOf: anException above: aContext
	"Skips the handler and the machinery of signalling, whose outermost frame belongs to the exception."
	| context found class |
	context := found := aContext.
	class := anException class.
	100 timesRepeat: [
		context isNil ifFalse: [
			(self platform receiverOf: context) == anException ifTrue: [found := context].
			context := self platform senderOf: context]].
	[found notNil and: [(CliBridgeCatalog classOf: (self platform receiverClassOf: found)) == class]]
		whileTrue: [found := self platform senderOf: found].
	^found! !

!CliBridgeFailure methodsFor: 'initialization'!

setException: anException context: aContext
	| signaller |
	exception := anException.
	name := message := anException class name asString.
	frames := #().
	self isRefusal ifTrue: [^self].
	signaller := self class signallerOf: anException above: aContext.
	CliBridgeFaultLog note: anException as: 'failed' at: signaller.
	self setFrames: (CliBridgeStack new framesFrom: signaller limit: 30)!

setName: aName message: aString context: aContext
	name := aName.
	message := aString.
	CliBridgeFaultLog note: aName as: 'failed' at: aContext.
	self setFrames: (CliBridgeStack new framesFrom: aContext limit: 30).
	isWhole := frames size < 30 and: [CliBridgeStack new isNearCommand: aContext]!

setException: anException frames: someFrames sources: someSources
	exception := anException.
	anException isNil ifFalse: [name := message := anException class name asString].
	sources := someSources.
	self setFrames: someFrames!

setFrames: someFrames
	"Only the first frames show fields."
	frames := someFrames.
	2 to: frames size do: [:index | (frames at: index) follow: (frames at: index - 1)].
	(frames copyFrom: 1 to: (frames size min: 6)) do: [:each | self server shield: [each readFields]]! !

!CliBridgeFailure methodsFor: 'accessing'!

exception
	^exception!

dropSystemFrames
	"If no expression and none of the application's code ran, the frames only show where the bridge's own work had got to."
	isWhole == true ifFalse: [^self].
	frames do: [:each |
		(each place isExpression not and: [self platform isBaseClass: (CliBridgeCatalog classOf: each place owner)]) ifFalse: [^self]].
	frames := #()!

keepFrames: count
	frames := frames copyFrom: 1 to: (count min: frames size)! !

!CliBridgeFailure methodsFor: 'testing'!

isRefusal
	^exception class == CliBridgeRefusal!

isTestFailure
	^exception notNil and: [self platform isTestFailure: exception]! !

!CliBridgeFailure methodsFor: 'describing'!

describe
	^self describeAt: self platform jobPriority!

describeAt: aPriority
	| job |
	job := CliBridgeJobRunner new allow: 2000; beDescribing; yourself.
	job run: [self printWith: (CliBridgePrinter for: job)] at: aPriority.
	^CliBridgeJsonObject new
		at: 'exception' put: name;
		at: 'message' put: message;
		at: 'frames' put: (frames collect: [:each | each description]);
		yourself! !

!CliBridgeFailure methodsFor: 'private'!

printWith: aPrinter
	| shown |
	exception isNil ifFalse: [
		aPrinter attempt: [
			message := CliBridgeRedactor new hide: (CliBridgeText cut: (self platform messageOf: exception) asString to: 2000)]].
	sources isNil ifTrue: [sources := CliBridgeFrameSources new].
	frames do: [:each | each place findLineWith: sources. each findNamesWith: sources].
	shown := OrderedCollection new.
	frames do: [:each | each showFieldsOnce: shown].
	frames do: [:each | each printWith: aPrinter]! !
