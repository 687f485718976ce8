CliBridgeObject subclass: #CliBridgePackages
	instanceVariableNames: 'catalog wanted names protocols'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgePackages comment: 'The packages that a pattern stands for, in any letter case. A star stands for any run of
characters. A pattern with no star is the package of that name or, if there is none, all that begin with it.'!

!CliBridgePackages class methodsFor: 'instance creation'!

matching: aString in: aCatalog
	^self new setPattern: aString catalog: aCatalog! !

!CliBridgePackages methodsFor: 'initialization'!

setPattern: aString catalog: aCatalog
	| all |
	catalog := aCatalog.
	protocols := Dictionary new.
	wanted := aString asLowercase.
	all := aCatalog packageSizes keys asArray.
	names := all select: [:each | each asLowercase = wanted].
	names isEmpty ifTrue: [
		names := all select: [:each |
			(wanted includes: $*) ifTrue: [self matches: each] ifFalse: [CliBridgeText does: each asLowercase startWith: wanted]]].
	names := names asSet! !

!CliBridgePackages methodsFor: 'accessing'!

names
	^CliBridgeText sort: names!

classes
	^catalog classes select: [:each | self includesClass: each]!

extensions
	"The methods that the packages add to other classes."
	^catalog
		methodsIn: (catalog classes reject: [:each | self includesClass: each])
		selectedBy: [:behavior |
			(self mayExtend: behavior)
				ifTrue: [behavior selectors select: [:each | self includesMethod: (CliBridgeMethod named: each asString in: behavior)]]
				ifFalse: [#()]]!

mustExist
	(names isEmpty and: [self extensions isEmpty])
		ifTrue: [self refuse: 'NOT_FOUND' because: 'Package not found: ', wanted]! !

!CliBridgePackages methodsFor: 'testing'!

includesClass: aClass
	(self platform packagesOf: aClass) do: [:each | (names includes: each) ifTrue: [^true]].
	^false!

mayHaveMethodsOf: aBehavior
	^(self includesClass: (CliBridgeCatalog classOf: aBehavior)) or: [self mayExtend: aBehavior]!

includesMethod: aMethod
	"Where methods have no package, a protocol such as *bank-reports stands for one."
	| package |
	package := aMethod package.
	(package notNil and: [package ~= (self platform packageOfClass: aMethod owner)]) ifTrue: [^names includes: package].
	^(self includesClass: aMethod owner) or: [self includesProtocol: aMethod protocol]! !

!CliBridgePackages methodsFor: 'private'!

matches: aName
	"The pattern must span the whole name, which the line ends around both see to."
	^(CliBridgePattern on: CliBridgeText lf, wanted, CliBridgeText lf) matches: CliBridgeText lf, aName, CliBridgeText lf!

mayExtend: aBehavior
	^self platform mayHaveExtensions: aBehavior where: [:protocol | self includesProtocol: protocol]!

includesProtocol: aString
	^(CliBridgeText does: aString startWith: '*')
		and: [protocols at: aString ifAbsent: [protocols at: aString put: (self isExtendedBy: (aString copyFrom: 2 to: aString size) asLowercase)]]!

isExtendedBy: aName
	(self matches: aName) ifTrue: [^true].
	(names asArray copyWith: wanted) do: [:each | (CliBridgeText does: aName, '-' startWith: each asLowercase, '-') ifTrue: [^true]].
	^false! !

!CliBridgeCommands methodsFor: 'packages'!

packagesOrNil
	"Those that the argument package stands for, if it is given."
	| pattern |
	pattern := (arguments text: 'package' ifAbsent: nil) ifNil: [^nil].
	^(CliBridgePackages matching: pattern in: catalog) mustExist; yourself! !

!CliBridgePlatform methodsFor: 'packages'!

packageNames
	"All of them, where code belongs to packages that are not just class categories."
	^#()!

isPackageModified: aName
	"Whether it has changes that are not published, or nil if that is unknown."
	^nil!

mayHaveExtensions: aBehavior where: aBlock
	"A quick way to rule out that any of its methods extends it for a package. The block tells that package's protocols."
	^true! !
