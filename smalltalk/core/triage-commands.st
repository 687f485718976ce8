CliBridgeCommands subclass: #CliBridgeTriageCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTriageCommands comment: 'Commands for an image that is slow, or that grows.'!

!CliBridgeTriageCommands class methodsFor: 'tables'!

namedCommands
	^#(#('PROFILE' #profileApplication #status) #('PROFILEEVAL' #profileExpression #cancellable)
		#('INSTANCES' #instances #read) #('HOLDERS' #holders #cancellable))! !

!CliBridgeTriageCommands methodsFor: 'commands'!

profileApplication
	| milliseconds sampler |
	milliseconds := arguments count: 'milliseconds' ifAbsent: 5000.
	milliseconds >= request job allowed ifTrue: [self badRequest: 'The time to sample must be shorter than the deadline'].
	sampler := CliBridgeSampler during: request job of: nil.
	sampler while: [self platform sleep: milliseconds].
	request job goBelowApplication.
	^sampler description!

profileExpression
	"A profile is also what explains a timeout, so an error has the samples too."
	| expression method sampler value |
	expression := arguments word: 'expression'.
	method := (CliBridgeEvaluation for: request) compile: expression.
	sampler := CliBridgeSampler during: request job of: Processor activeProcess.
	request beginDebugging; ifFailingAdd: [:refusal | refusal at: 'profile' put: sampler description].
	value := sampler while: [self platform evaluate: expression compiled: method].
	^(CliBridgeEvaluation for: request)
		describe: value
		into: [:description | sampler description at: 'value' put: description; yourself]!

instances
	"Each class takes a pass over the memory, so only the first subclasses are counted."
	| class subclasses anonymous |
	class := self targetClass.
	self platform collectGarbage.
	subclasses := catalog classes select: [:each | each inheritsFrom: class].
	anonymous := self platform unlistedClasses reject: [:each | (self platform namedClassOf: each) == each].
	^(self countOf: class with: anonymous)
		at: 'subclasses' put: (subclasses size > 50 ifTrue: [#()] ifFalse: [subclasses collect: [:each | self countOf: each with: anonymous]]);
		at: 'subclassCount' put: subclasses size;
		yourself!

holders
	| result |
	request markStarted.
	result := self instances.
	^result at: 'holders' put: (CliBridgeHolders new of: self targetClass count: (result at: 'count')); yourself! !

!CliBridgeTriageCommands methodsFor: 'private'!

countOf: aClass with: anonymousClasses
	"An instance of an anonymous class counts for the nearest class that has a name."
	| count |
	count := self platform countInstancesOf: aClass.
	anonymousClasses do: [:each |
		(self platform namedClassOf: each) == aClass ifTrue: [count := count + (self platform countInstancesOf: each)]].
	^self object at: 'class' put: (catalog nameOf: aClass); at: 'count' put: count; yourself! !
