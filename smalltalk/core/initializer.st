CliBridgeChange subclass: #CliBridgeInitializer
	instanceVariableNames: 'subject before after'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeInitializer comment: 'A step of a change set that gives a class, or one of its variables, its first value. It runs
statements with the class as self. A rollback puts back the values that they replaced in the variables of the class and
its superclasses, but cannot take back anything else that they did.'!

!CliBridgeInitializer methodsFor: 'applying'!

apply
	subject := self findClass.
	(self sent: 'after') isNil ifTrue: [self badRequest: 'Missing argument: after'].
	(CliBridgeScanner on: self sentText) closesTooMuch ifTrue: [self platform compileError: 'A closing bracket has no opening one']!

runFor: aRequest
	| failure |
	((self sent: 'after') flag: 'deferred') ifTrue: [^self].
	before := self values.
	set transaction onRollback: [self restore].
	aRequest beginEvaluating.
	failure := aRequest job failureOf: [self evaluate].
	after := self values.
	failure isNil ifTrue: [^self].
	failure isRefusal ifTrue: [(failure exception prefixedBy: '') throw].
	self refuse: 'EXCEPTION' because: 'Its initializer failed, so no change was kept: ', (failure describe at: 'message')!

sentText
	^(self sent: 'after') text: 'text'! !

!CliBridgeInitializer methodsFor: 'describing'!

describePlaceIn: aJsonObject
	aJsonObject at: 'selector' putUnlessEmpty: (arguments text: 'selector' ifAbsent: '')!

describeBefore
	^nil!

describeAfter
	^CliBridgeJsonObject new at: 'text' put: self sentText; yourself! !

!CliBridgeInitializer methodsFor: 'private'!

evaluate
	| source method |
	source := CliBridgeSource fromText: self platform scriptSelector, ' ', self sentText exact: ''.
	method := self platform keepingUndeclaredClean: [self platform compileScript: source in: subject class].
	self platform inNameSpaceOf: subject do: [self platform run: method on: subject with: #()]!

bindings
	"Those of the root class belong to the image."
	^((Array with: subject), subject allSuperclasses asArray reject: [:each | each == Object])
		inject: #()
		into: [:all :each | all, (self platform classVariableBindingsOf: each) asArray]!

values
	"Each is under its binding, or under the index of a class-instance variable."
	| values |
	values := IdentityDictionary new.
	self bindings do: [:each | values at: each put: each value].
	Object class instSize + 1 to: subject class instSize do: [:each | values at: each put: (subject instVarAt: each)].
	^values!

restore
	"What the application has stored since stays. So does a first value, which code that is still running may need."
	| now |
	now := self values.
	after isNil ifTrue: [after := now].
	before keysAndValuesDo: [:place :value | | present |
		present := now at: place ifAbsent: [value].
		(value ~~ nil and: [present ~~ value and: [present == (after at: place ifAbsent: [nil])]]) ifTrue: [
			place isInteger ifTrue: [subject instVarAt: place put: value] ifFalse: [place value: value]]]! !

!CliBridgePlatform methodsFor: 'initializers'!

inNameSpaceOf: aClass do: aBlock
	"For a dialect in which running code can ask which name space is being loaded."
	^aBlock value! !
