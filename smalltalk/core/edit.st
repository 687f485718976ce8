CliBridgeObject subclass: #CliBridgeEdit
	instanceVariableNames: 'method source protocol tolerated'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeEdit comment: 'New source for one method. It is checked in full before anything is installed.'!

!CliBridgeEdit class methodsFor: 'instance creation'!

of: aClass source: aString with: arguments
	^self new setClass: aClass source: aString arguments: arguments! !

!CliBridgeEdit methodsFor: 'initialization'!

setClass: aClass source: aString arguments: arguments
	| selector |
	source := CliBridgeText imageLines: aString.
	selector := (CliBridgeScanner on: source) readSelector
		ifNil: [self platform compileError: 'The source must begin with the method''s signature'].
	(arguments text: 'selector' ifAbsent: selector) = selector
		ifFalse: [self platform compileError: 'The source is for ', selector, ', not for ', (arguments at: 'selector')].
	method := CliBridgeMethod named: selector side: arguments side of: aClass.
	protocol := arguments text: 'protocol' ifAbsent: nil! !

!CliBridgeEdit methodsFor: 'accessing'!

method
	^method! !

!CliBridgeEdit methodsFor: 'compiling'!

checkAllowingUndeclared: aBoolean
	"Names that the present method leaves undeclared are no fault of the edit."
	aBoolean ifFalse: [tolerated := method exists ifTrue: [self platform undeclaredIn: method compiled] ifFalse: [#()]].
	self platform keepingUndeclaredClean: [self checkNamesIn: (self platform trialCompile: source in: method behavior)]!

install
	self platform
		compile: source
		in: method behavior
		protocol: (protocol ifNil: [method exists ifTrue: [method protocol] ifFalse: ['as yet unclassified']]).
	method exists ifFalse: [self platform compileError: 'The compiler did not install ', method selector].
	self checkNamesIn: method compiled! !

!CliBridgeEdit methodsFor: 'private'!

checkNamesIn: aCompiledMethod
	| names |
	(tolerated isNil or: [aCompiledMethod isNil]) ifTrue: [^self].
	names := (self platform undeclaredIn: aCompiledMethod) reject: [:each | tolerated includes: each].
	names isEmpty ifFalse: [self platform undeclaredError: names]! !
