CliBridgeObject subclass: #CliBridgeDefinition
	instanceVariableNames: 'name nameSpace superclass shape path isAwaited category package variables bindings'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDefinition comment: 'What a class is to be, apart from its comment and methods. One that comes from the wire is
checked, so that no dialect gets to ask a question.'!

!CliBridgeDefinition class methodsFor: 'instance creation'!

forNewClass: someArguments in: aChangeSet
	^self new setNewClass: someArguments in: aChangeSet!

for: aClass from: someArguments in: aChangeSet
	^self new setClass: aClass; change: aClass as: someArguments in: aChangeSet!

of: aClass
	^self new setClass: aClass! !

!CliBridgeDefinition class methodsFor: 'describing'!

describe: aClass in: aCatalog
	^(self outline: aClass in: aCatalog)
		at: 'fullName' put: (aCatalog fullNameOf: aClass);
		at: 'classInstanceVariables' put: aClass class instVarNames asArray;
		at: 'shape' put: (self shapeOf: aClass);
		at: 'package' putUnlessEmpty: (self platform packageOfClass: aClass);
		at: 'commentExact' putUnlessEmpty: (CliBridgeSource ofComment: (self platform commentOf: aClass) asString) exact;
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
	^(CliBridgeSource ofComment: (self platform commentOf: aClass) asString) text!

shapeOf: aClass
	^CliBridgeText
		join: (((self platform shapeOf: aClass) reject: [:each | each value isEmpty])
			collect: [:each | each key, ': ', each value])
		with: '; '!

pathIn: someArguments
	| given path |
	given := self nameIn: someArguments.
	path := CliBridgeCatalog pathIn: given.
	path do: [:each | self new checkName: each].
	path last first isUppercase ifFalse: [self new badRequest: 'A class name begins with a capital letter: ', given].
	^path!

nameIn: someArguments
	^(someArguments text: 'fullName' ifAbsent: nil) ifNil: [someArguments word: 'name']! !

!CliBridgeDefinition methodsFor: 'initialization'!

initialize
	shape := Dictionary new.
	variables := Dictionary new.
	bindings := #()!

setClass: aClass
	name := self platform symbolOf: aClass.
	nameSpace := self platform spaceOf: aClass.
	superclass := aClass superclass.
	category := self platform categoryOf: aClass.
	package := self platform packageOfClass: aClass.
	bindings := self platform classVariableBindingsOf: aClass.
	(self platform shapeOf: aClass) do: [:each | each value isEmpty ifFalse: [shape at: each key put: each value]].
	variables
		at: 'instanceVariables' put: (aClass instVarNames asArray collect: [:each | each asString]);
		at: 'classInstanceVariables' put: (aClass class instVarNames asArray collect: [:each | each asString]);
		at: 'classVariables' put: (self class classVariablesOf: aClass)!

setNewClass: arguments in: aChangeSet
	superclass := Object.
	self findPlace: arguments in: aChangeSet catalog.
	self read: arguments in: aChangeSet.
	(category isEmpty and: [(arguments has: 'fullName') not]) ifTrue: [category := 'CliBridge-Created'].
	self checkCategory.
	self check: 'instanceVariables' against: (CliBridgeLayout slotsIn: superclass).
	self check: 'classInstanceVariables' against: (CliBridgeLayout slotsIn: (superclass ifNil: [Object]) class).
	self check: 'classVariables' against: #()!

change: aClass as: arguments in: aChangeSet
	"Names that are inherited too are checked at the end of the set, because a variable may be on its way up or down."
	| known |
	known := self variables: 'classVariables'.
	self findNewName: arguments of: aClass in: aChangeSet catalog.
	self read: arguments in: aChangeSet.
	self checkCategory.
	(superclass notNil and: [superclass == aClass or: [superclass inheritsFrom: aClass]])
		ifTrue: [self badRequest: 'A class cannot be its own superclass'].
	variables keysDo: [:each | self check: each against: #()].
	(self variables: 'classVariables') do: [:each |
		((known includes: each) or: [each first isUppercase])
			ifFalse: [self badRequest: 'The name of a class variable begins with a capital letter: ', each]]! !

!CliBridgeDefinition methodsFor: 'accessing'!

name
	^name!

nameSpace
	^nameSpace!

parent
	"The superclass, or nil."
	^superclass!

category
	^category!

package
	"Nil when none is given."
	^package!

variables: aKind
	^variables at: aKind!

instanceVariables
	^self spaced: 'instanceVariables'!

classVariables
	^self spaced: 'classVariables'!

classInstanceVariables
	^self spaced: 'classInstanceVariables'!

formerBindingAt: aSymbol
	"A rollback gives a class variable the binding that it had, because the old compiled methods hold that. Otherwise nil."
	^bindings detect: [:each | each key == aSymbol] ifNone: [nil]!

shapeAt: aName
	^shape at: aName ifAbsent: ['']!

indexing
	"The kind of indexed slots, which is the superclass's unless one is given. Empty for none."
	| given |
	given := self shapeAt: 'indexed'.
	(given isEmpty and: [superclass notNil]) ifTrue: [^(self class of: superclass) indexing].
	^given = 'none' ifTrue: [''] ifFalse: [given]! !

!CliBridgeDefinition methodsFor: 'comparing'!

isSameAs: aDefinition
	"The name aside."
	variables keysDo: [:each | (variables at: each) = (aDefinition variables: each) ifFalse: [^false]].
	^category = aDefinition category and: [package = aDefinition package
		and: [(self hasScopeOf: aDefinition) and: [self hasIndexingOf: aDefinition]]]!

hasIndexingOf: aDefinition
	^self indexing = aDefinition indexing!

hasScopeOf: aDefinition
	"Whether the names in a method mean the same, the class's own variables aside."
	(self platform shapeOf: Object) do: [:each |
		(each key = 'indexed' or: [(self shapeAt: each key) = (aDefinition shapeAt: each key)]) ifFalse: [^false]].
	^superclass == aDefinition parent! !

!CliBridgeDefinition methodsFor: 'removing'!

removeClass
	"Takes back however much of the class was made. This holds up the application, so it does not search for references."
	(CliBridgeCatalog new classesNamed: (path inject: 'Smalltalk' into: [:all :each | all, '.', each])) do: [:each |
		self platform inPackage: nil for: each selector: nil do: [self platform remove: each keepingBinding: isAwaited]]! !

!CliBridgeDefinition methodsFor: 'private'!

findPlace: arguments in: aCatalog
	| given |
	given := self class nameIn: arguments.
	path := self class pathIn: arguments.
	nameSpace := self platform nameSpaceAt: (path copyFrom: 1 to: path size - 1).
	self takeName: given in: aCatalog.
	isAwaited := Undeclared includesKey: name!

findNewName: arguments of: aClass in: aCatalog
	"A short name stays in the class's name space."
	| given |
	((arguments has: 'name') or: [arguments has: 'fullName']) ifFalse: [^self].
	given := self class nameIn: arguments.
	path := self class pathIn: arguments.
	((given includes: $.) and: [(self platform nameSpaceAt: (path copyFrom: 1 to: path size - 1)) ~~ nameSpace])
		ifTrue: [self refuse: 'UNSUPPORTED' because: 'A class cannot be moved to another name space'].
	path last = name asString ifFalse: [self takeName: given in: aCatalog]!

takeName: given in: aCatalog
	(aCatalog classesNamed: given) isEmpty ifFalse: [self refuse: 'REFUSED' because: 'Class already exists: ', given].
	nameSpace isNil ifTrue: [self refuse: 'NOT_FOUND' because: 'Name space not found for ', given].
	name := path last asSymbol.
	(self platform does: nameSpace define: name) ifTrue: [self refuse: 'REFUSED' because: 'A global is named ', given]!

read: arguments in: aChangeSet
	self findSuperclass: (arguments text: 'superclass' ifAbsent: nil) in: aChangeSet.
	self readShape: (arguments text: 'shape' ifAbsent: '').
	self readCategory: (arguments text: 'category' ifAbsent: '') package: (arguments text: 'package' ifAbsent: nil).
	#('instanceVariables' 'classInstanceVariables' 'classVariables') do: [:each | variables at: each put: (self list: each in: arguments)].
	variables at: 'classVariables' put: (CliBridgeText sort: (variables at: 'classVariables'))!

readCategory: aCategory package: aPackage
	"Where there are no packages, the category stands for one."
	| isUnchanged |
	isUnchanged := aCategory isEmpty or: [aCategory = category].
	category := aCategory.
	aPackage isNil ifTrue: [^self].
	self platform hasPackages ifTrue: [package := aPackage] ifFalse: [isUnchanged ifTrue: [category := aPackage]]!

checkCategory
	(CliBridgeCatalog isBridgeName: name category: [category])
		ifTrue: [self refuse: 'REFUSED' because: 'The category CliBridge is the bridge''s own']!

findSuperclass: aName in: aChangeSet
	aName isNil ifTrue: [^self].
	aName = 'nil' ifTrue: [^superclass := nil].
	superclass := aName = 'Smalltalk.Object' ifTrue: [Object] ifFalse: [aChangeSet editableClassNamed: aName]!

readShape: aString
	| known parts |
	shape := Dictionary new.
	(CliBridgeText trim: aString) isEmpty ifTrue: [^self].
	known := (self platform shapeOf: Object) collect: [:each | each key].
	(CliBridgeText split: aString at: $;) do: [:each |
		parts := (CliBridgeText split: each at: $:) collect: [:part | CliBridgeText trim: part].
		(parts size = 2 and: [known includes: parts first]) ifFalse: [self badRequest: 'Not a shape in this dialect: ', aString].
		shape at: parts first put: parts last]!

check: aKind against: inherited
	| taken |
	taken := inherited asSet.
	taken addAll: #('self' 'super' 'nil' 'true' 'false' 'thisContext').
	(self variables: aKind) do: [:each |
		self checkName: each.
		(taken includes: each) ifTrue: [self badRequest: 'The variable name ', each, ' is taken'].
		taken add: each]!

checkName: aString
	(aString size <= 255 and: [CliBridgeText isIdentifier: aString]) ifFalse: [self badRequest: 'Not a valid name: ', aString]!

list: aKind in: arguments
	"The original's clients may give one string for a list."
	^((arguments at: aKind) isString ifTrue: [CliBridgeText words: (arguments text: aKind)] ifFalse: [arguments texts: aKind]) asArray!

spaced: aKind
	^(self variables: aKind) inject: '' into: [:all :each | all, each, ' ']! !
