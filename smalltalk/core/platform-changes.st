!CliBridgePlatform methodsFor: 'packages'!

hasPackages
	"Whether code belongs to packages that are not just class categories."
	^false!

packageOfClass: aClass
	"A name, or nil."
	^nil!

packageOf: aSelector in: aBehavior
	"A name, or nil."
	^nil!

inPackage: aName for: aBehavior selector: aSelector do: aBlock
	"Every change to code runs in here, and this answers the block's value. With no name, the package is the method's own,
	or else the class's. The selector is nil for a change to a class, and so is the behavior for a new class."
	^aBlock value! !

!CliBridgePlatform methodsFor: 'changing methods'!

try: anEdit
	"Like trialCompile:in:, for an adapter that needs to know what the edit replaces."
	^self trialCompile: anEdit source in: anEdit method behavior!

install: anEdit
	self compile: anEdit source in: anEdit method behavior protocol: anEdit protocol!

reinstall: aVersion
	"Puts its very compiled method back, under its protocol. The version also has the source, for a log of changes."
	self reinstall: aVersion compiled as: aVersion method selector asSymbol in: aVersion method behavior protocol: aVersion protocol!

withoutNotifying: aBlock
	"Runs the block without telling the image's tools of the changes that it makes."
	^aBlock value!

doubtAbout: aVersion
	"A clause that says why its source would not compile to the same code again, or nil."
	^aVersion source isNil ifTrue: ['it has no source'] ifFalse: [nil]!

evaluatesWhileCompiling: aSource
	^false!

specialSelectorsAmong: selectors
	"Those that a method may send without having them as literals. A search asks once, and passes the answer on."
	^selectors asArray!

specialMessagesOf: aMethod among: selectors
	"An array that has at least those of the selectors that the method sends without having them as literals."
	^#()!

undeclaredNames
	^Undeclared keys asSet!

forgetUndeclaredExcept: names
	Undeclared keys asArray do: [:each | (names includes: each) ifFalse: [Undeclared removeKey: each]]!

isLatin1: aString
	"Whether a dialect whose strings hold UTF-8 has other bytes in this one."
	^false!

fromLatin1: aString
	^aString!

latin1From: aString
	^aString! !

!CliBridgePlatform methodsFor: 'changing classes'!

canChangeClasses
	"Whether redefine:as:, rename:to: and classVariableBindingsOf: work."
	^false!

redefine: aClass as: aDefinition
	"Changes all but the name, in place. The class, its subclasses and their instances keep their identity, and every
	variable that keeps its name keeps its value. The core compiles the methods that no longer fit. When this fails,
	nothing has changed."
	^self unsupported: 'change a class in place'!

rename: aClass to: aSymbol
	"The core sees to the methods that use the old name."
	^self unsupported: 'rename a class'!

isSystemClass: aClass
	"Whether the virtual machine, the compiler or the bridge could not go on while this class changes its variables."
	^(Array with: Object with: Array with: String with: Process), (Array with: Dictionary with: OrderedCollection with: Set with: Error)
		includes: aClass!

classVariableBindingsOf: aClass
	"An array of objects that understand key, value and value:."
	^#()!

familyOf: aClass
	"An array of the class and all below it, each after its superclass. Deleted classes that may have instances count."
	^(self subclassesOf: aClass) inject: (Array with: aClass) into: [:all :each | all, (self familyOf: each)]!

subclassesOf: aClass
	^aClass allSubclasses asArray select: [:each | each superclass == aClass]!

instancesOf: aClass
	| found |
	found := OrderedCollection new.
	self instancesOf: aClass do: [:each | each == found ifFalse: [found add: each]].
	^found asArray!

unlistedClasses
	"Behaviors that are in no list of subclasses, such as the lightweight class of one object. Garbage may be among them."
	^(self kindsOfBehavior: Behavior) inject: #() into: [:all :each | all, (self instancesOf: each)]!

kindsOfBehavior: aClass
	aClass == Metaclass ifTrue: [^#()].
	aClass == Class ifTrue: [^Array with: aClass].
	^aClass subclasses inject: (Array with: aClass) into: [:all :each | all, (self kindsOfBehavior: each)]!

weakCopyOf: anArray
	^anArray!

collectGarbage
	"Without it, counts of instances include some that nothing refers to."
	^self! !

!CliBridgePlatform methodsFor: 'deleting classes'!

canRelinkClasses
	"Whether unlink: and link:in:category: work. If not, a class is removed only as its change set is committed."
	^false!

deletedClasses
	"Those that unlink: has taken out, and that may still have instances."
	^#()!

unlink: aClass
	"Takes the class out of the system, and leaves it whole. The binding of its name waits for the next class."
	^self unsupported: 'take back the deletion of a class'!

link: aClass in: aNameSpace category: aString
	^self unsupported: 'take back the deletion of a class'!

release: aSymbol to: aClass
	"No installed method uses this former name of the class. Old code that is still running gets the class again."
	^self!

makeNameSpace: aSymbol in: aNameSpace
	"Answers the new one."
	^self unsupported: 'make a name space'!

removeNameSpaceIfEmpty: aNameSpace
	"Answers the name space that it was in, or nil when it stays."
	^nil! !

!CliBridgePlatform methodsFor: 'saving'!

saveImage
	"Writes the image to the file that it was started from, and answers that path. Refuses with the reason when it cannot."
	^self unsupported: 'be saved through the bridge'!

unsupported: aString
	^self refuse: 'UNSUPPORTED' because: 'This image cannot ', aString! !
