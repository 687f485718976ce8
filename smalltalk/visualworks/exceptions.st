!CliBridgeVisualWorksPlatform methodsFor: 'exceptions'!

raise: anException
	^anException raiseSignal!

guard: aBlock onFailure: handler
	"A halt is a ControlInterrupt, and no Exception. Any other kind is left to its default action. If that gives up, it
	raises an UnhandledException just before the notifier would open."
	^aBlock on: Error, Warning, ControlInterrupt, UnhandledException do: [:exception |
		(self optionally: [self isHarmless: exception]) == true
			ifTrue: [exception pass]
			ifFalse: [handler value: (self causeOf: exception)]]!

isHarmless: anException
	"The default action of many errors and warnings is a dialog, and that of a HeadlessError ends the image. So one is
	let through only if its class has an action of its own that plainly does neither."
	| owner action |
	(Process terminateSignal handles: anException) ifTrue: [^true].
	owner := anException class whichClassIncludesSelector: #defaultAction.
	action := owner compiledMethodAt: #defaultAction ifAbsent: [nil].
	(owner inheritsFrom: Error) ifTrue: [^action messages isEmpty].
	^(owner inheritsFrom: Warning) and: [(self opensWindow: action) not]!

opensWindow: aMethod
	(self literalsOf: aMethod) do: [:each |
		(#(#defaultAction #noHandler #Dialog #Notifier) includes: ((self variableIn: each) ifNil: [each -> nil]) key) ifTrue: [^true]].
	^false!

causeOf: anException
	| cause |
	cause := (anException isKindOf: UnhandledException) ifTrue: [anException parameter] ifFalse: [nil].
	^(cause isKindOf: GenericException) ifTrue: [cause] ifFalse: [anException]!

messageOf: anException
	^anException description!

exceptionClass
	^GenericException!

canResume: anException
	"Any other kind reached the guard inside an UnhandledException, and nothing shows how that one resumes."
	^anException isResumable and: [
		(Error handles: anException) or: [(Warning handles: anException) or: [ControlInterrupt handles: anException]]]! !
