"A stand-in for Store on GNU Smalltalk. It has the rules that the VisualWorks adapter relies on, and fails where Store
would open a dialog. StorePlatform tells it of each change, as the compiler of VisualWorks does."!

Object subclass: #StorePackage instanceVariableNames: 'name isModified' classVariableNames: '' poolDictionaries: '' category: 'Store'!

Object subclass: #StoreStandIn instanceVariableNames: 'packages homes forced' classVariableNames: '' poolDictionaries: '' category: 'Store'!

CliBridgeGnuPlatform subclass: #StorePlatform instanceVariableNames: 'madePackages' classVariableNames: '' poolDictionaries: '' category: 'Store'!

Smalltalk at: #Registry put: nil!

!StorePackage methodsFor: 'stand-in'!
name ^name!
name: aString name := aString. isModified := false!
markModified isModified := true!
markNotModified isModified := false!
hasItselfBeenModified ^isModified!
hasBeenModifiedSomewhere ^isModified!
definedClasses ^Registry classesIn: self!
methods ^Registry methodsIn: self!
definedNameSpaces ^#()!
data ^#()!
dbTrace ^nil!
release Registry removePackage: self! !

!StoreStandIn methodsFor: 'registry'!
initialize packages := Dictionary new. homes := Dictionary new. self packageNamedOrCreate: '(none)'!
allPackages ^packages values reject: [:each | each == self nullPackage]!
nullPackage ^packages at: '(none)'!
packageNamed: aName ^packages at: aName ifAbsent: [nil]!
bundleNamed: aName ^aName = 'Everything' ifTrue: [aName] ifFalse: [nil]!
packageNamedOrCreate: aName ^packages at: aName ifAbsentPut: [StorePackage new name: aName]!
removePackage: aPackage packages removeKey: aPackage name!
containingPackageForClass: aClass ^homes at: aClass asClass ifAbsent: [self nullPackage]!
containingPackageForDataKey: aSymbol class: aClass ^self containingPackageForClass: aClass!
containingPackageForSelector: aSelector class: aBehavior
	^(aBehavior includesSelector: aSelector) ifTrue: [homes at: aBehavior -> aSelector ifAbsent: [self nullPackage]] ifFalse: [nil]!
classesIn: aPackage
	^(homes select: [:each | each == aPackage]) keys select: [:each | each isClass and: [(Smalltalk at: each name ifAbsent: [nil]) == each]]!
methodsIn: aPackage
	^(homes select: [:each | each == aPackage]) keys select: [:each | each isClass not and: [
		(each key includesSelector: each value) and: [(Smalltalk at: each key asClass name ifAbsent: [nil]) == each key asClass]]]! !

!StoreStandIn methodsFor: 'policy'!
packagePolicy ^self!
forcedPackage ^forced!
forcePackage: aPackage while: aBlock
	| outer |
	outer := forced.
	forced := aPackage.
	^aBlock ensure: [forced := outer]!
noteChanged: aClassOrPlace
	self put: aClassOrPlace into: (forced ifNil: [self error: 'Store would ask for a package'])! !

!StoreStandIn methodsFor: 'moving'!
current ^self!
put: aClassOrPlace into: aPackage homes at: aClassOrPlace put: aPackage. aPackage markModified!
moveSelector: aSelector class: aBehavior toPackage: aPackage self put: aBehavior -> aSelector into: aPackage!
moveDataKey: aSymbol class: aClass toPackage: aPackage ^self!
moveClassDefinition: aClass toPackage: aPackage self put: aClass into: aPackage! !

!StorePlatform methodsFor: 'stand-in'!
initialize super initialize. madePackages := #()!
globalNamed: aString ^Registry!
optionally: aBlock ^aBlock value!
noteReplacing: aSelector in: aBehavior ^self!
install: anEdit super install: anEdit. Registry noteChanged: anEdit method behavior -> anEdit method selector asSymbol!
reinstall: aVersion super reinstall: aVersion. Registry noteChanged: aVersion method behavior -> aVersion method selector asSymbol!
define: aDefinition
	^self inPackageFor: aDefinition do: [| class | class := super define: aDefinition. Registry noteChanged: class. class]!
redefine: aClass as: aDefinition
	self moveToForcedPackage: aClass andDo: [super redefine: aClass as: aDefinition. Registry noteChanged: aClass]! !

Smalltalk at: #Registry put: (StoreStandIn new initialize; yourself)!
