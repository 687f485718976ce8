!CliBridgeVisualWorksPlatform methodsFor: 'browsing'!

bindingOf: aSymbol in: aClass
	^self optionally: [aClass bindingFor: aSymbol]!

poolsOf: aClass
	"An import of all the names of a pool is written as its name, a dot and a star."
	| words |
	words := (CliBridgeText words: (self importsOf: aClass)) select: [:each | each size > 2 and: [each last = $*]].
	^words collect: [:each | self optionally: [self globalNamed: (each copyFrom: 1 to: each size - 2)]]!

bindingsIn: aPool
	| bindings |
	aPool isBehavior ifTrue: [^self classVariableBindingsOf: aPool].
	bindings := OrderedCollection new.
	aPool bindingsDo: [:each | bindings add: each].
	^bindings! !
