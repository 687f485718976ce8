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
	self server fingerprints in: aBehavior do: [:selector :fingerprint | digests at: selector put: fingerprint printString].
	^digests! !

!CliBridgeDigest methodsFor: 'private'!

sumOfMethodsIn: aBehavior
	"A sum needs no sorting. Squares keep two changes from cancelling out, and source includes the selector."
	| low high |
	low := high := 0.
	self server fingerprints in: aBehavior do: [:selector :fingerprint |
		low := low + (self square: fingerprint modulo: 268435399).
		high := high + (self square: fingerprint + 1 modulo: 268435367)].
	^low printString, ' ', high printString!

square: anInteger modulo: aPrime
	| rest |
	rest := anInteger \\ aPrime.
	^rest * rest \\ aPrime! !

CliBridgeObject subclass: #CliBridgeFingerprints
	instanceVariableNames: 'tables'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeFingerprints comment: 'A number for the source of each method. Reading every source of an image takes long, so a
number is kept for as long as its very compiled method is installed. No method is kept alive by that.'!

!CliBridgeFingerprints methodsFor: 'initialization'!

initialize
	tables := Dictionary new! !

!CliBridgeFingerprints methodsFor: 'enumerating'!

in: aBehavior do: aBlock
	"The block gets each selector and its number."
	| platform methods fingerprint hashes |
	platform := self platform.
	methods := OrderedCollection new.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		fingerprint := platform fingerprintOf: method.
		fingerprint isNil ifTrue: [methods add: selector -> method] ifFalse: [aBlock value: selector value: fingerprint]].
	methods isEmpty ifTrue: [^self].
	hashes := self hashesOf: methods asArray in: aBehavior.
	1 to: methods size do: [:index | aBlock value: (methods at: index) key value: (hashes at: index)]! !

!CliBridgeFingerprints methodsFor: 'private'!

hashesOf: methods in: aBehavior
	"Decompiled source has the names of the instance variables, so these are part of the key."
	| key known hashes |
	key := (CliBridgeCatalog labelOf: aBehavior), ' ', (CliBridgeText join: aBehavior allInstVarNames with: ' ').
	known := self hashesAt: key.
	hashes := methods collect: [:each | known at: each value ifAbsent: [self hashOf: each value as: each key in: aBehavior]].
	self platform atomically: [
		tables size > 100000 ifTrue: [self initialize].
		tables at: key put: (self platform weakCopyOf: (methods collect: [:each | each value])) -> hashes].
	^hashes!

hashesAt: aKey
	| table known |
	known := IdentityDictionary new.
	table := (self platform atomically: [tables at: aKey ifAbsent: [nil]]) ifNil: [^known].
	1 to: table value size do: [:index | known at: ((table key at: index) ifNil: [index]) put: (table value at: index)].
	^known!

hashOf: aMethod as: aSelector in: aBehavior
	^self platform hashOf: ((self platform textOf: aMethod as: aSelector in: aBehavior) ifNil: [self codeOf: aMethod])!

codeOf: aMethod
	"All that is left of a method whose source file is gone."
	^aMethod printString, (self platform literalsOf: aMethod) asArray printString,
		((1 to: aMethod basicSize) collect: [:index | aMethod basicAt: index]) printString! !
