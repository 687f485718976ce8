!CliBridgeVisualWorksPlatform methodsFor: 'packages'!

hasPackages
	"A deployed image has no Store."
	^self registry notNil!

packagesOf: aClass
	| package |
	package := self packageOfClass: aClass.
	^package isNil ifTrue: [super packagesOf: aClass] ifFalse: [(super packagesOf: aClass) copyWith: package]!

packageNames
	^((self registry ifNil: [^#()]) allPackages asArray copyWith: self registry nullPackage) collect: [:each | self nameOfPackage: each]!

isPackageModified: aName
	"The first question is about the repository that is connected, and the second about all that the package came from."
	| package |
	package := ((self registry ifNil: [^nil]) packageNamed: aName) ifNil: [^nil].
	^package hasItselfBeenModified or: [package hasBeenModifiedSomewhere]!

packageOfClass: aClass
	^self nameOfPackage: ((self registry ifNil: [^nil]) containingPackageForClass: aClass)!

packageOf: aSelector in: aBehavior
	^self nameOfPackage: ((self registry ifNil: [^nil]) containingPackageForSelector: aSelector asSymbol class: aBehavior)!

inPackage: aName for: aBehavior selector: aSelector do: aBlock
	"Unless a package is forced, Store asks in a dialog before the first new method of an unchanged package. Forcing
	another than the method's own would move the method. A new class with no package is left to define:."
	| name |
	aSelector isNil ifFalse: [self noteReplacing: aSelector in: aBehavior].
	(self hasPackages not or: [aName isNil and: [aBehavior isNil]]) ifTrue: [^aBlock value].
	name := aName.
	(name isNil and: [aSelector notNil]) ifTrue: [name := self packageOf: aSelector in: aBehavior].
	name isNil ifTrue: [name := self packageOfClass: aBehavior].
	^[self packagePolicy forcePackage: (self packageNamed: name) while: aBlock] ensure: [self releaseEmptyPackages]!

inPackageFor: aDefinition do: aBlock
	"Left to itself, Store puts a new class into a package that cannot be published."
	| name |
	name := aDefinition package ifNil: [aDefinition category isEmpty ifTrue: ['CliBridge-Created'] ifFalse: [aDefinition category]].
	^self inPackage: name for: nil selector: nil do: aBlock!

releaseEmptyPackages
	"A package that the bridge made goes with the last of its code, so a dry run or a rollback leaves none behind."
	| empty |
	self forcedPackage isNil ifFalse: [^self].
	empty := madePackages select: [:each | (self optionally: [self isUnused: each]) == true].
	madePackages := madePackages reject: [:each | empty includes: each].
	empty do: [:each | (self registry packageNamed: each name) == each ifTrue: [each release]]!

isUnused: aPackage
	^aPackage definedClasses isEmpty and: [aPackage definedNameSpaces isEmpty
		and: [aPackage methods isEmpty and: [aPackage data isEmpty and: [aPackage dbTrace isNil]]]]!

forcedPackage
	^self hasPackages ifTrue: [self packagePolicy forcedPackage] ifFalse: [nil]!

packageNamed: aName
	"Makes the package if there is none. Nil stands for Store's package of code that has none."
	aName isNil ifTrue: [^self registry nullPackage].
	^(self registry packageNamed: aName) ifNil: [self makePackage: aName]!

makePackage: aName
	(self registry bundleNamed: aName) isNil ifFalse: [self refuse: 'REFUSED' because: aName, ' is a bundle; name one of its packages'].
	madePackages := madePackages copyWith: (self registry packageNamedOrCreate: aName).
	^madePackages last!

moveToForcedPackage: aClass andDo: aBlock
	"A class is moved before it is defined again, so that the definition overrides none of another package."
	| former |
	former := self packageOfClass: aClass.
	former = (self nameOfPackage: self forcedPackage) ifTrue: [^aBlock value].
	self move: aClass toPackage: self forcedPackage.
	^aBlock ifCurtailed: [self move: aClass toPackage: (self packageNamed: former)]!

move: aClass toPackage: aPackage
	"What the class has in its own package goes along. Extensions stay in theirs."
	| home changes |
	home := self packageOfClass: aClass.
	(self methodsOf: aClass inPackage: (self nameOfPackage: aPackage)) isEmpty ifFalse: [
		self refuse: 'REFUSED' because: (self nameOfPackage: aPackage), ' extends this class. A revert could not tell those methods from the others'].
	changes := (self globalNamed: 'Store.XChangeSet') current.
	(self methodsOf: aClass inPackage: home)
		do: [:each | changes moveSelector: each selector asSymbol class: each behavior toPackage: aPackage].
	(self classVariablesOf: aClass) do: [:each |
		(self nameOfPackage: (self registry containingPackageForDataKey: each asSymbol class: aClass)) = home
			ifTrue: [changes moveDataKey: each asSymbol class: aClass toPackage: aPackage]].
	changes moveClassDefinition: aClass toPackage: aPackage!

methodsOf: aClass inPackage: aName
	^(CliBridgeMethod allIn: aClass) asArray, (CliBridgeMethod allIn: aClass class) asArray
		select: [:each | (self packageOf: each selector in: each behavior) = aName]!

nameOfPackage: aPackage
	^(aPackage ifNil: [^nil]) name asString!

registry
	^self globalNamed: 'Store.Registry'!

packagePolicy
	^(self globalNamed: 'Store.Policies') packagePolicy! !
