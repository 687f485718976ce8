CliBridgeObject subclass: #CliBridgeVisualWorksNotifier
	instanceVariableNames: 'former'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeVisualWorksNotifier comment: 'Takes the place of the image''s notifier. It records each unhandled exception, and
passes every message on to the notifier that was there before.'!

!CliBridgeVisualWorksNotifier methodsFor: 'accessing'!

former
	^former!

former: aNotifier
	former := aNotifier! !

!CliBridgeVisualWorksNotifier methodsFor: 'notifying'!

openException: anException
	self server shield: [CliBridge record: (self platform causeOf: anException)].
	^former openException: anException!

doesNotUnderstand: aMessage
	^former perform: aMessage selector withArguments: aMessage arguments! !

!CliBridgeVisualWorksPlatform methodsFor: 'triage'!

canWatchUnhandledErrors
	"An emergency handler is called in place of any notifier, and nothing shows how to set one."
	^(self notifiers respondsTo: #current:) and: [UnhandledException emergencyHandler isNil]!

watchUnhandledErrors: aBoolean
	| present |
	(aBoolean and: [self canWatchUnhandledErrors not]) ifTrue: [^super watchUnhandledErrors: aBoolean].
	present := (self notifiers ifNil: [^self]) current.
	aBoolean = (present class == CliBridgeVisualWorksNotifier) ifTrue: [^self].
	self notifiers current: (aBoolean ifTrue: [CliBridgeVisualWorksNotifier new former: present; yourself] ifFalse: [present former])!

pauseWatchingErrors
	"A headless image chooses its notifier as it starts, by the one that it was saved with."
	self server errors recordsUnhandled ifTrue: [self watchUnhandledErrors: false]!

resumeWatchingErrors
	self server errors recordsUnhandled ifTrue: [self watchUnhandledErrors: true]!

notifiers
	"The class that knows the current notifier. An application may have another of that name."
	| class |
	class := self globalNamed: 'Tools.Notifier'.
	class isNil ifFalse: [^class].
	class := self globalNamed: 'Notifier'.
	^(class respondsTo: #developmentNotifier) ifTrue: [class] ifFalse: [nil]!

collectGarbage
	ObjectMemory garbageCollect!

holdsObjects: aClass
	^aClass behaviorType == #objects!

classPoolOf: aClass
	^(self classVariableBindingsOf: aClass) collect: [:each | each key -> (self optionally: [each value])]!

globalsDo: aBlock
	(self globals allNameSpaces asSet add: self globals; yourself) do: [:space |
		space bindingsDo: [:each |
			each isForGeneral
				ifTrue: [aBlock value: (self nameOfSpace: space), '.', each key asString value: (self optionally: [each value])]]]! !
