CliBridgeCommands subclass: #CliBridgeDigestCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDigestCommands comment: 'Hashes of code, by which a client finds what differs between two images without
fetching the rest.'!

!CliBridgeDigestCommands class methodsFor: 'tables'!

namedCommands
	^#(#('DIGEST' #classDigests #read) #('METHODDIGEST' #methodDigests #read))! !

!CliBridgeDigestCommands methodsFor: 'commands'!

classDigests
	| digests |
	digests := self object.
	(catalog classesMatching: arguments pattern) do: [:each | digests at: (catalog nameOf: each) put: (self digestOf: each)].
	^digests!

methodDigests
	| digests class |
	digests := self object.
	(CliBridgeText sort: (arguments texts: 'classes') asSet) do: [:name |
		class := catalog classNamedOrNil: name.
		class isNil ifFalse: [
			digests at: name put: (self object
				at: 'instance' put: (self methodDigestsOf: class);
				at: 'class' put: (self methodDigestsOf: class class);
				yourself)]].
	^digests! !

!CliBridgeDigestCommands methodsFor: 'private'!

digestOf: aClass
	| parts |
	parts := OrderedCollection new.
	parts
		add: (CliBridgeDefinition superclassOf: aClass in: catalog);
		add: (CliBridgeText join: aClass instVarNames with: ' ');
		add: (CliBridgeText join: aClass class instVarNames with: ' ');
		add: (CliBridgeText join: (CliBridgeDefinition classVariablesOf: aClass) with: ' ');
		add: (self platform categoryOf: aClass);
		add: (CliBridgeDefinition shapeOf: aClass);
		add: (self platform commentFingerprintOf: aClass) printString;
		add: (self sumOfMethodsIn: aClass);
		add: (self sumOfMethodsIn: aClass class).
	^(self platform hashOf: (CliBridgeText join: parts with: '|')) printString!

sumOfMethodsIn: aBehavior
	"A sum needs no sorting. Squares keep two changes from cancelling out, and source includes the selector."
	| low high fingerprint |
	low := high := 0.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		fingerprint := self fingerprintOf: method as: selector in: aBehavior.
		low := low + (self square: fingerprint modulo: 268435399).
		high := high + (self square: fingerprint + 1 modulo: 268435367)].
	^low printString, ' ', high printString!

square: anInteger modulo: aPrime
	| rest |
	rest := anInteger \\ aPrime.
	^rest * rest \\ aPrime!

methodDigestsOf: aBehavior
	| digests |
	digests := self object.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		digests at: selector put: (self fingerprintOf: method as: selector in: aBehavior) printString].
	^digests!

fingerprintOf: aMethod as: aSelector in: aBehavior
	^(self platform fingerprintOf: aMethod) ifNil: [
		self platform hashOf: ((self platform textOf: aMethod as: aSelector in: aBehavior) ifNil: [self codeOf: aMethod])]!

codeOf: aMethod
	"All that is left of a method whose source file is gone."
	^aMethod printString, (self platform literalsOf: aMethod) asArray printString,
		((1 to: aMethod basicSize) collect: [:index | aMethod basicAt: index]) printString! !
