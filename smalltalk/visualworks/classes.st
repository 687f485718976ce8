!CliBridgeVisualWorksPlatform methodsFor: 'classes'!

globals
	^Root.Smalltalk!

allClasses
	^self globals allClasses!

classesNamed: aString
	"Asks each name space. Listing those takes a pass over all names, so the list is kept for five seconds. It is made anew
	when the bridge has run code that may have added one, and once in a request when it leads to no class."
	| found |
	found := self classesNamed: aString asSymbol in: self knownNameSpaces.
	(found isEmpty and: [nameSpaces isNil or: [nameSpaces last ~~ Processor activeProcess]]) ifFalse: [^found].
	^self forgetNameSpaces; classesNamed: aString asSymbol in: self knownNameSpaces!

classesNamed: aSymbol in: spaces
	| found binding value |
	found := IdentitySet new.
	spaces do: [:each |
		binding := each localBindingFor: aSymbol.
		value := (binding notNil and: [binding isForClass]) ifTrue: [binding value] ifFalse: [nil].
		(value isBehavior and: [value name == aSymbol]) ifTrue: [found add: value]].
	^found!

knownNameSpaces
	"The variable has the list, when it expires, and the process that made it."
	| known |
	known := nameSpaces.
	(known isNil or: [(known at: 2) hasPassed]) ifTrue: [
		nameSpaces := known := Array
			with: (self globals allNameSpaces asArray copyWith: self globals)
			with: (CliBridgeDeadline inSeconds: 5)
			with: Processor activeProcess].
	^known first!

forgetNameSpaces
	nameSpaces := nil!

qualifiedNameOf: aClass
	^aClass fullName!

nameSpaceNames
	^(self globals allNameSpaces asArray collect: [:each | self nameOfSpace: each]) asSet add: 'Smalltalk'; yourself!

nameOfSpace: aNameSpace
	^CliBridgeText join: (CliBridgeCatalog pathIn: aNameSpace fullName) with: '.'!

nameSpaceAt: names
	names isEmpty ifTrue: [^self globals].
	^self globals allNameSpaces detect: [:each | (CliBridgeCatalog pathIn: each fullName) = names] ifNone: [nil]!

shapeOf: aClass
	^Array
		with: 'indexed' -> (aClass behaviorType == #none ifTrue: [''] ifFalse: [aClass behaviorType asString])
		with: 'private' -> (aClass fullyQualifiedReference binding isPrivate ifTrue: ['true'] ifFalse: [''])
		with: 'imports' -> (self importsOf: aClass)!

importsOf: aClass
	"On one line."
	| text |
	text := aClass asNameSpace importString collect: [:each | each asInteger < 32 ifTrue: [Character space] ifFalse: [each]].
	^CliBridgeText join: (CliBridgeText words: text) with: ' '!

classVariableBindingsOf: aClass
	^(self classVariablesOf: aClass) asArray collect: [:each | aClass asNameSpace localBindingFor: each asSymbol]!

weakCopyOf: anArray
	^WeakArray withAll: anArray! !

!CliBridgeVisualWorksPlatform methodsFor: 'changing classes'!

define: aDefinition
	^self inPackageFor: aDefinition do: [self keepingNames: [self define: aDefinition named: aDefinition name]]!

define: aDefinition named: aSymbol
	| class |
	aDefinition nameSpace
		defineClass: aSymbol
		superclass: (aDefinition parent isNil ifTrue: [nil] ifFalse: [aDefinition parent fullyQualifiedReference])
		indexedType: (aDefinition indexing isEmpty ifTrue: [#none] ifFalse: [aDefinition indexing asSymbol])
		private: (aDefinition shapeAt: 'private') = 'true'
		instanceVariableNames: aDefinition instanceVariables
		classInstanceVariableNames: aDefinition classInstanceVariables
		imports: (aDefinition shapeAt: 'imports')
		category: aDefinition category.
	class := aDefinition nameSpace at: aSymbol.
	(aDefinition variables: 'classVariables') do: [:each |
		(class asNameSpace localBindingFor: each asSymbol) isNil ifTrue: [
			class defineSharedVariable: each asSymbol private: false constant: false category: 'As yet unclassified' initializer: nil]].
	^class!

keepingNames: aBlock
	"A variable whose name breaks the conventions raises a question: whether to rename it. Store answers no, too."
	^aBlock on: ((self globalNamed: 'VariableConfirmation') ifNil: [^aBlock value]) do: [:question | question resume: false]!

canChangeClasses
	^true!

redefine: aClass as: aDefinition
	(self hasOwnAttributes: aClass) ifTrue: [self unsupported: 'change a class whose definition has attributes'].
	self moveToForcedPackage: aClass andDo: [self keepingNames: [self define: aDefinition named: aClass name]].
	(self classVariablesOf: aClass) asArray do: [:each |
		((aDefinition variables: 'classVariables') includes: each asString)
			ifFalse: [(aClass fullName, '.', each) asQualifiedReference removeFromSystem]]!

hasOwnAttributes: aClass
	"An external interface has its libraries there, and a plain definition would drop them."
	^(aClass extraAttributesForDefinition reject: [:each | each first asString = 'package']) size > 0!

rename: aClass to: aSymbol
	aClass fullyQualifiedReference renameTo: aSymbol!

isSystemClass: aClass
	^#('Core' 'Kernel' 'OS') includes: (self nameOfSpace: aClass environment)!

remove: aClass keepingBinding: isReferenced
	aClass removeFromSystem!

makeNameSpace: aSymbol in: aNameSpace
	self inPackage: aSymbol asString for: nil selector: nil do: [
		aNameSpace defineNameSpace: aSymbol private: false imports: 'private Smalltalk.*' category: aSymbol asString].
	self forgetNameSpaces.
	^aNameSpace at: aSymbol!

removeNameSpaceIfEmpty: aNameSpace
	| outer |
	aNameSpace keys isEmpty ifFalse: [^nil].
	outer := aNameSpace environment.
	aNameSpace removeFromSystem.
	self forgetNameSpaces.
	^outer! !
