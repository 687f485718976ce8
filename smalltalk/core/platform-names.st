!CliBridgePlatform methodsFor: 'names of exceptions'!

haltNames
	^#(#Halt)!

isHalt: anException
	^self is: anException kindOfAny: self haltNames!

is: anException kindOfAny: classNames
	"By name, since the image may not have those classes."
	| class |
	class := anException class.
	[class isNil] whileFalse: [
		(classNames includes: class name) ifTrue: [^true].
		class := class superclass].
	^false!

exceptionClass
	"The root of all, halts included."
	^Error superclass!

isExceptionClass: aClass
	^aClass == self exceptionClass or: [aClass inheritsFrom: self exceptionClass]!

isUnhandledError: aContext
	"Whether the frame is on the way from an error that nobody handled to the image's own debugger."
	^#('UnhandledError' 'UnhandledException') includes: (self nameOfClass: (self receiverClassOf: aContext))!

isRaising: aContext
	^(self isExceptionClass: (CliBridgeCatalog classOf: (self receiverClassOf: aContext)))
		or: [(self selectorOf: aContext) = 'handleSignal:']!

isSignalling: aContext
	"Whether it is one of the system's methods that only raise an exception."
	| owner |
	owner := self ownerOf: aContext.
	^(owner == Object or: [owner == Number]) and: [#('halt' 'halt:' 'error:' 'zeroDivide') includes: (self selectorOf: aContext)]! !

!CliBridgePlatform methodsFor: 'names in stacks'!

blockClass
	^[nil] class!

isBlockClass: aClass
	^aClass == self blockClass!

isScheduling: aContext
	"Whether its method is part of how processes wait, unwind or look for a handler."
	| owner |
	owner := CliBridgeCatalog classOf: (self ownerOf: aContext).
	^owner == Semaphore or: [owner == Processor class or: [owner == thisContext class superclass or: [owner == self exceptionClass]]]!

mayHoldSystemLock: aContext
	| receiver |
	receiver := self receiverOf: aContext.
	^(receiver == Transcript or: [receiver == Symbol or: [receiver == Delay or: [(self classOfObject: receiver) == Delay]]])
		and: [(CliBridgeText does: (self selectorOf: aContext) startWith: 'value') not]!

plainLabelOf: aContext
	"For when labelOf: has failed."
	^aContext receiver class name asString! !

!CliBridgePlatform methodsFor: 'names of expressions'!

scriptSelector
	"That of a method that is made to be run once. With a colon, it takes an argument."
	^'doIt'!

isScriptSelector: aString
	^aString = self scriptSelector or: [aString = (self scriptSelector, ':')]!

withoutOpening: aString
	"The text of an expression's method, less what the bridge has put before the expression on its first line."
	| scanner temporaries |
	scanner := CliBridgeScanner on: aString.
	(scanner acceptAll: self scriptSelector, ':') ifTrue: [^scanner skipPast: $[; rest].
	scanner := CliBridgeScanner on: (aString copyFrom: self scriptSelector size + 2 to: aString size).
	temporaries := scanner readTemporaries; before.
	^temporaries, (scanner skipBlanks; acceptAll: '^['; rest)! !
