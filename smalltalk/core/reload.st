CliBridgeObject subclass: #CliBridgeReload
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeReload class instanceVariableNames: 'earlierMethods deadline'!

CliBridgeReload comment: 'Brings a running bridge up to date when a newer file-in is loaded over it. This class is loaded
before the methods of all others.

A request that arrives during the load waits for its end. Those under way go on running the earlier methods, which find
variables by position. So a class with live instances may only gain variables, at the end. A class that needs another
layout gets another name.'!

!CliBridgeReload class methodsFor: 'loading'!

begin
	deadline := Time millisecondClockValue + 60000.
	earlierMethods := OrderedCollection new.
	CliBridgeObject allSubclasses do: [:each | each == self ifFalse: [self noteMethodsOf: each; noteMethodsOf: each class]]!

end
	deadline := nil!

awaitEnd
	"A load that has failed never ends, hence the deadline. This sends nothing that a rollback would remove."
	[((deadline ifNil: [^self]) - Time millisecondClockValue) between: 0 and: 60000] whileTrue: [(Delay forMilliseconds: 10) wait].
	deadline := nil!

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
	| methods |
	self fill: self platform; fill: aServer.
	methods := self class takeEarlierMethods.
	((self any: methods isOf: CliBridgeServer) and: [(self any: methods isOf: CliBridgePeople) not]) ifTrue: [aServer keys needsSave: true].
	methods do: [:each | self retire: (each at: 3) named: (each at: 2) in: each first]! !

!CliBridgeReload methodsFor: 'private'!

any: methods isOf: aClass
	^(methods detect: [:each | each first == aClass] ifNone: [nil]) notNil!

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

!CliBridgeLineReader methodsFor: 'reading'!

readKey
	"Nil when the request has none. The buffer keeps no copy, which a snapshot would save. This is a
	request's first step in every release, so it is where a request waits for a load, and it is loaded first."
	| size key |
	CliBridgeReload awaitEnd.
	(self startsWith: 'AUTH:') ifFalse: [^nil].
	first := first + 5.
	size := 0.
	[size < 512 and: [(self has: size + 1) and: [(self endsKey: (bytes at: first + size)) not]]]
		whileTrue: [size := size + 1].
	key := bytes copyFrom: first to: first + size - 1.
	size timesRepeat: [bytes at: first put: 0. first := first + 1].
	(self startsWith: ' ') ifTrue: [first := first + 1].
	^key! !
