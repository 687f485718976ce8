CliBridgeObject subclass: #CliBridgeReload
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeReload class instanceVariableNames: 'earlierMethods'!

CliBridgeReload comment: 'Brings a running bridge up to date when a newer file-in is loaded over it. This class is loaded
before the methods of all others.

Requests go on running the earlier methods during the load, and those find variables by position. So a class with live
instances may only gain variables, at the end. A class that needs another layout gets another name.'!

!CliBridgeReload class methodsFor: 'loading'!

begin
	earlierMethods := OrderedCollection new.
	CliBridgeObject allSubclasses do: [:each | each == self ifFalse: [self noteMethodsOf: each; noteMethodsOf: each class]]!

noteMethodsOf: aBehavior
	aBehavior selectors do: [:each |
		earlierMethods add: (Array with: aBehavior with: each with: (aBehavior compiledMethodAt: each ifAbsent: [nil]))]!

takeEarlierMethods
	| methods |
	methods := earlierMethods ifNil: [#()].
	earlierMethods := nil.
	^methods! !

!CliBridgeReload methodsFor: 'updating'!

update: aServer
	self fill: self platform; fill: aServer.
	self class takeEarlierMethods do: [:each | self retire: (each at: 3) named: (each at: 2) in: each first]! !

!CliBridgeReload methodsFor: 'private'!

fill: anObject
	"A variable that is nil gets the value that it has in a new instance, and so on for the parts that a new one has."
	| fresh value |
	fresh := anObject class new.
	1 to: anObject class allInstVarNames size do: [:index |
		value := anObject instVarAt: index.
		value isNil ifTrue: [anObject instVarAt: index put: (fresh instVarAt: index)].
		((value isKindOf: CliBridgeObject) and: [value class == (fresh instVarAt: index) class]) ifTrue: [self fill: value]]!

retire: aMethod named: aSelector in: aBehavior
	"A method that the file-in did not replace stays for the requests that still need it, unless it hides an inherited one."
	((aBehavior compiledMethodAt: aSelector ifAbsent: [nil]) == aMethod
		and: [(aBehavior superclass whichClassIncludesSelector: aSelector) notNil]) ifTrue: [aBehavior removeSelector: aSelector]! !
