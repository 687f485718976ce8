!CliBridgeVisualWorksPlatform methodsFor: 'classes'!

globals
	^Root.Smalltalk!

allClasses
	^self globals allClasses!

qualifiedNameOf: aClass
	^aClass fullName!

nameSpaceNames
	^(self globals allNameSpaces asArray collect: [:each | self nameOfSpace: each]) asSet add: 'Smalltalk'; yourself!

nameOfSpace: aNameSpace
	^CliBridgeText join: (CliBridgeCatalog pathIn: aNameSpace fullName) with: '.'!

nameSpaceAt: names
	names isEmpty ifTrue: [^self globals].
	^self globals allNameSpaces detect: [:each | (CliBridgeCatalog pathIn: each fullName) = names] ifNone: [nil]!

packagesOf: aClass
	"Store is absent from a deployed image."
	| package |
	package := self optionally: [('Store.Registry' asQualifiedReference value containingPackageForClass: aClass) name].
	^package isNil ifTrue: [super packagesOf: aClass] ifFalse: [(super packagesOf: aClass) copyWith: package asString]!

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

indexedTypeFor: aDefinition
	(aDefinition shapeAt: 'indexed') isEmpty ifFalse: [^(aDefinition shapeAt: 'indexed') asSymbol].
	^aDefinition parent isNil ifTrue: [#none] ifFalse: [aDefinition parent behaviorType]!

define: aDefinition
	| class |
	aDefinition nameSpace
		defineClass: aDefinition name
		superclass: (aDefinition parent isNil ifTrue: [nil] ifFalse: [aDefinition parent fullyQualifiedReference])
		indexedType: (self indexedTypeFor: aDefinition)
		private: (aDefinition shapeAt: 'private') = 'true'
		instanceVariableNames: aDefinition instanceVariables
		classInstanceVariableNames: aDefinition classInstanceVariables
		imports: (aDefinition shapeAt: 'imports')
		category: aDefinition category.
	class := aDefinition nameSpace at: aDefinition name.
	(CliBridgeText words: aDefinition classVariables) do: [:each |
		class defineSharedVariable: each asSymbol private: false constant: false category: 'As yet unclassified' initializer: nil].
	^class!

remove: aClass keepingBinding: isReferenced
	aClass removeFromSystem! !
