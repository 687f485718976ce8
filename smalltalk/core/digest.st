CliBridgeObject subclass: #CliBridgeDigest
	instanceVariableNames: 'catalog'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDigest comment: 'Hashes of code. Equal hashes mean equal code, protocols aside.'!

!CliBridgeDigest class methodsFor: 'instance creation'!

in: aCatalog
	^self new setCatalog: aCatalog! !

!CliBridgeDigest methodsFor: 'initialization'!

setCatalog: aCatalog
	catalog := aCatalog! !

!CliBridgeDigest methodsFor: 'hashing'!

ofClass: aClass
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

ofMethodsIn: aBehavior
	| digests |
	digests := CliBridgeJsonObject new.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		digests at: selector put: (self fingerprintOf: method as: selector in: aBehavior) printString].
	^digests! !

!CliBridgeDigest methodsFor: 'private'!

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

fingerprintOf: aMethod as: aSelector in: aBehavior
	^(self platform fingerprintOf: aMethod) ifNil: [
		self platform hashOf: ((self platform textOf: aMethod as: aSelector in: aBehavior) ifNil: [self codeOf: aMethod])]!

codeOf: aMethod
	"All that is left of a method whose source file is gone."
	^aMethod printString, (self platform literalsOf: aMethod) asArray printString,
		((1 to: aMethod basicSize) collect: [:index | aMethod basicAt: index]) printString! !
