CliBridgeObject subclass: #CliBridgeDefinition
	instanceVariableNames: 'arguments name nameSpace superclass shape path isAwaited'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDefinition comment: 'A class that is to be made: the arguments of CREATECLASS, checked so that no dialect gets
to ask a question.'!

!CliBridgeDefinition class methodsFor: 'instance creation'!

from: someArguments in: aCatalog
	^self new setArguments: someArguments catalog: aCatalog! !

!CliBridgeDefinition class methodsFor: 'describing'!

describe: aClass in: aCatalog
	^(self outline: aClass in: aCatalog)
		at: 'fullName' put: (aCatalog fullNameOf: aClass);
		at: 'classInstanceVariables' put: aClass class instVarNames asArray;
		at: 'shape' put: (self shapeOf: aClass);
		yourself!

outline: aClass in: aCatalog
	^CliBridgeJsonObject new
		at: 'name' put: (aCatalog nameOf: aClass);
		at: 'superclass' put: (self superclassOf: aClass in: aCatalog);
		at: 'instanceVariables' put: aClass instVarNames asArray;
		at: 'classVariables' put: (self classVariablesOf: aClass);
		at: 'category' put: (self platform categoryOf: aClass);
		at: 'comment' put: (self commentOf: aClass);
		yourself!

superclassOf: aClass in: aCatalog
	^aClass superclass isNil ifTrue: ['nil'] ifFalse: [aCatalog nameOf: aClass superclass]!

classVariablesOf: aClass
	^CliBridgeText sort: (self platform classVariablesOf: aClass)!

commentOf: aClass
	^CliBridgeText wireLines: (self platform commentOf: aClass) asString!

shapeOf: aClass
	^CliBridgeText
		join: (((self platform shapeOf: aClass) reject: [:each | each value isEmpty])
			collect: [:each | each key, ': ', each value])
		with: '; '! !

!CliBridgeDefinition methodsFor: 'initialization'!

setArguments: someArguments catalog: aCatalog
	arguments := someArguments.
	self findPlace: (arguments text: 'fullName' ifAbsent: nil) in: aCatalog.
	self findSuperclass: (arguments text: 'superclass' ifAbsent: 'Smalltalk.Object') in: aCatalog.
	self readShape: (arguments text: 'shape' ifAbsent: '').
	self checkVariables! !

!CliBridgeDefinition methodsFor: 'accessing'!

name
	^name!

nameSpace
	^nameSpace!

parent
	"The superclass, or nil."
	^superclass!

category
	^arguments text: 'category' ifAbsent: ((arguments has: 'fullName') ifTrue: [''] ifFalse: ['CliBridge-Created'])!

instanceVariables
	^self spaced: 'instanceVariables'!

classVariables
	^self spaced: 'classVariables'!

classInstanceVariables
	^self spaced: 'classInstanceVariables'!

shapeAt: aName
	^shape at: aName ifAbsent: ['']! !

!CliBridgeDefinition methodsFor: 'removing'!

removeClass
	"Takes back however much of the class was made. This holds up the application, so it does not search for references."
	(CliBridgeCatalog new classesNamed: (path inject: 'Smalltalk' into: [:all :each | all, '.', each]))
		do: [:each | self platform remove: each keepingBinding: isAwaited]! !

!CliBridgeDefinition methodsFor: 'private'!

findPlace: fullName in: aCatalog
	| given |
	given := fullName ifNil: [arguments word: 'name'].
	path := CliBridgeCatalog pathIn: given.
	path do: [:each | self checkName: each].
	path last first isUppercase ifFalse: [self badRequest: 'A class name begins with a capital letter: ', given].
	(aCatalog classesNamed: given) isEmpty ifFalse: [self refuse: 'REFUSED' because: 'Class already exists: ', given].
	name := path last asSymbol.
	isAwaited := Undeclared includesKey: name.
	nameSpace := (self platform nameSpaceAt: (path copyFrom: 1 to: path size - 1))
		ifNil: [self refuse: 'NOT_FOUND' because: 'Name space not found for ', given].
	(self platform does: nameSpace define: name) ifTrue: [self refuse: 'REFUSED' because: 'A global is named ', given].
	(CliBridgeCatalog isBridgeName: name category: [self category])
		ifTrue: [self refuse: 'REFUSED' because: 'The category CliBridge is the bridge''s own']!

findSuperclass: aName in: aCatalog
	aName = 'nil' ifTrue: [^self].
	superclass := aName = 'Smalltalk.Object' ifTrue: [Object] ifFalse: [aCatalog classNamed: aName].
	(CliBridgeCatalog isBridge: superclass) ifTrue: [self refuse: 'REFUSED' because: aName, ' is part of the bridge']!

readShape: aString
	| known parts |
	shape := Dictionary new.
	(CliBridgeText trim: aString) isEmpty ifTrue: [^self].
	known := (self platform shapeOf: Object) collect: [:each | each key].
	(CliBridgeText split: aString at: $;) do: [:each |
		parts := (CliBridgeText split: each at: $:) collect: [:part | CliBridgeText trim: part].
		(parts size = 2 and: [known includes: parts first]) ifFalse: [self badRequest: 'Not a shape in this dialect: ', aString].
		shape at: parts first put: parts last]!

checkVariables
	self check: 'instanceVariables' against: (superclass isNil ifTrue: [#()] ifFalse: [superclass allInstVarNames]).
	self check: 'classInstanceVariables' against: (superclass ifNil: [Object]) class allInstVarNames.
	self check: 'classVariables' against: #()!

check: aName against: inherited
	| taken |
	taken := Set new.
	inherited do: [:each | taken add: each asString].
	taken addAll: #('self' 'super' 'nil' 'true' 'false' 'thisContext').
	(self variables: aName) do: [:each |
		self checkName: each.
		(taken includes: each) ifTrue: [self badRequest: 'The variable name ', each, ' is taken'].
		taken add: each]!

checkName: aString
	(aString size <= 255 and: [CliBridgeText isIdentifier: aString]) ifFalse: [self badRequest: 'Not a valid name: ', aString]!

variables: aName
	"The original's clients may give one string for a list."
	^(arguments at: aName) isString ifTrue: [CliBridgeText words: (arguments text: aName)] ifFalse: [arguments texts: aName]!

spaced: aName
	^(self variables: aName) inject: '' into: [:all :each | all, each, ' ']! !
