!CliBridgeSqueakPlatform methodsFor: 'changing classes'!

canChangeClasses
	^true!

redefine: aClass as: aDefinition
	"The class builder compiles every method again, drops those that fail, and may ask questions."
	| layouts formats former |
	self checkPoolsOf: aDefinition; checkClassVariablesOf: aClass as: aDefinition.
	layouts := CliBridgeLayout allFor: aClass as: aDefinition renaming: Dictionary new.
	formats := layouts collect: [:each | self formatFor: each below: aClass as: aDefinition].
	former := aClass copy.
	self atomically: [
		aClass superclass == aDefinition parent ifFalse: [self move: aClass under: aDefinition parent].
		aClass sharing: (aDefinition shapeAt: 'pools').
		self setClassVariablesOf: aClass as: aDefinition.
		self reshape: (layouts first: layouts size // 2) as: (formats first: layouts size // 2).
		self reshape: (layouts last: layouts size // 2) as: (formats last: layouts size // 2).
		Object flushCache].
	(self categoryOf: aClass) = (self categoryFor: aDefinition category) ifFalse: [aClass category: (self categoryFor: aDefinition category)].
	SystemChangeNotifier uniqueInstance classDefinitionChangedFrom: former to: aClass!

rename: aClass to: aSymbol
	"The system renames the binding too, so it is given a spare one."
	self unbind: aClass.
	Smalltalk add: (self symbolOf: aClass) -> aClass.
	Smalltalk renameClass: aClass as: aSymbol.
	Smalltalk removeKey: aSymbol.
	aClass setName: aSymbol.
	self bind: aClass!

isSystemClass: aClass
	| category |
	category := self categoryOf: aClass.
	^aClass indexIfCompact > 0 or: [(ClassBuilder new tooDangerousClasses includes: (self symbolOf: aClass))
		or: [#('Kernel' 'Collections' 'Compiler' 'Exceptions' 'Files' 'Multilingual' 'Network-Kernel' 'System-Support' 'System-Changes')
			anySatisfy: [:each | category = each or: [category beginsWith: each, '-']]]]!

classVariableBindingsOf: aClass
	^aClass classPool associations asArray!

subclassesOf: aClass
	^(aClass subclasses asArray, aClass obsoleteSubclasses asArray) asSet asArray
		select: [:each | each isMeta not and: [each superclass == aClass]]!

unlistedClasses
	"The class builder can make a class that its superclass does not list. Old copies with no instances do no harm."
	^super unlistedClasses, ((self instancesOf: Metaclass) collect: [:each | each soleInstance] thenSelect: [:each |
		each notNil and: [each superclass notNil and: [((each superclass subclasses includes: each)
			or: [each superclass obsoleteSubclasses includes: each]) not and: [(self firstInstanceOf: each) ~~ nil]]]])!

weakCopyOf: anArray
	^WeakArray withAll: anArray!

mostInstancesToMove
	^250000!

collectGarbage
	"A running process keeps the context in which it was last interrupted, and all that this had."
	Processor activeProcess suspendedContext: thisContext.
	Smalltalk garbageCollect! !

!CliBridgeSqueakPlatform methodsFor: 'deleting classes'!

canRelinkClasses
	^true!

remove: aClass keepingBinding: isReferenced
	self unlink: aClass.
	isReferenced ifFalse: [self release: (self symbolOf: aClass) to: aClass]!

deletedClasses
	^((Behavior classPool at: #ObsoleteSubclasses) keys asArray inject: #() into: [:all :each |
		each isNil ifTrue: [all] ifFalse: [all, each obsoleteSubclasses asArray]]) reject: [:each | each isMeta]!

unlink: aClass
	"As an obsolete subclass it follows changes that the system makes to its superclass."
	SystemChangeNotifier uniqueInstance classRemoved: aClass fromCategory: aClass category.
	SystemOrganization removeElement: (self symbolOf: aClass).
	(aClass superclass ifNil: [Class]) removeSubclass: aClass; addObsoleteSubclass: aClass.
	self unbind: aClass!

link: aClass in: aNameSpace category: aString
	aClass superclass isNil ifFalse: [aClass superclass removeObsoleteSubclass: aClass; addSubclass: aClass].
	self bind: aClass.
	SystemOrganization classify: (self symbolOf: aClass) under: (self categoryFor: aString).
	SystemChangeNotifier uniqueInstance classAdded: aClass inCategory: aClass category!

release: aSymbol to: aClass
	| binding |
	binding := Undeclared associationAt: aSymbol ifAbsent: [^self].
	Undeclared removeKey: aSymbol.
	self set: binding to: aClass! !

!CliBridgeSqueakPlatform methodsFor: 'saving'!

saveImage
	"A restart goes on from the snapshot, in here."
	SecurityManager default canWriteImage ifFalse: [
		self refuse: 'REFUSED' because: 'This Squeak runs in its restricted mode, as it does when it is started with a script, ',
			'and may not write its image. Start it without a script, and file in the bridge from a workspace'].
	SmalltalkImage current snapshot: true andQuit: false.
	^SmalltalkImage current imageName! !

!CliBridgeSqueakPlatform methodsFor: 'private'!

categoryFor: aString
	^aString isEmpty ifTrue: ['Unclassified'] ifFalse: [aString]!

bind: aClass
	[Smalltalk at: (self symbolOf: aClass) put: aClass] on: AttemptToWriteReadOnlyGlobal do: [:attempt | attempt resume: true]!

unbind: aClass
	| binding |
	aClass methodDictionary do: [:each | self setClassOf: each to: aClass].
	binding := Smalltalk associationAt: (self symbolOf: aClass).
	Smalltalk removeKey: (self symbolOf: aClass); flushClassNameCache.
	(Undeclared includesKey: (self symbolOf: aClass)) ifFalse: [Undeclared add: (self set: binding to: nil)]!

set: aBinding to: anObject
	^aBinding isSpecialWriteBinding
		ifTrue: [aBinding privateSetKey: aBinding key value: anObject; yourself]
		ifFalse: [aBinding value: anObject; yourself]!

setClassOf: aMethod to: aBehavior
	"A send to super finds the class in the last literal, which is the binding of its name until that name goes."
	(aMethod numLiterals > 0 and: [(aMethod literalAt: aMethod numLiterals) isVariableBinding])
		ifTrue: [aMethod literalAt: aMethod numLiterals put: (Association new value: aBehavior)]!

checkClassVariablesOf: aClass as: aDefinition
	(aDefinition variables: 'classVariables') do: [:each |
		((Smalltalk includesKey: each asSymbol) and: [(aClass classPool includesKey: each asSymbol) not
			and: [(aDefinition formerBindingAt: each asSymbol) isNil]]) ifTrue: [self error: 'A global is named ', each]]!

formatFor: aLayout below: aClass as: aDefinition
	"A subclass that had the type of the class follows it."
	| behavior type parent |
	behavior := aLayout behavior.
	type := (aLayout isClassSide or: [behavior typeOfClass ~~ aClass typeOfClass])
		ifTrue: [behavior typeOfClass]
		ifFalse: [self typeFor: aDefinition].
	parent := aDefinition parent.
	(aLayout isClassSide not and: [parent notNil and: [parent isVariable and: [parent isBits ~= (#(#bytes #words) includes: type)]]])
		ifTrue: [self error: (self symbolOf: behavior), ' does not have the kind of indexed slots that ', (self symbolOf: parent), ' has'].
	(aLayout movesSlots and: [(behavior includesBehavior: Object) not and: [(self firstInstanceOf: behavior) ~~ nil]])
		ifTrue: [self error: 'The instances of ', (self symbolOf: behavior), ' do not inherit from Object, and cannot be changed'].
	^ClassBuilder new computeFormat: type instSize: aLayout newSlots size forSuper: nil ccIndex: behavior indexIfCompact!

move: aClass under: aSuperclass
	aClass superclass isNil ifFalse: [aClass superclass removeSubclass: aClass].
	aClass superclass: aSuperclass.
	aClass class superclass: (aSuperclass isNil ifTrue: [Class] ifFalse: [aSuperclass class]).
	aSuperclass isNil ifFalse: [aSuperclass addSubclass: aClass]!

setClassVariablesOf: aClass as: aDefinition
	| pool |
	pool := Dictionary new.
	(aDefinition variables: 'classVariables') do: [:each |
		pool add: (aClass classPool
			associationAt: each asSymbol
			ifAbsent: [(aDefinition formerBindingAt: each asSymbol) ifNil: [each asSymbol -> nil]])].
	aClass instVarNamed: 'classPool' put: (pool isEmpty ifTrue: [nil] ifFalse: [pool])!

reshape: layouts as: formats
	"An exchange of identities goes through the whole memory, so it is made for many at once. But it needs free memory for
	each pair, and fails halfway through the change if the few megabytes that are sure to be free do not suffice."
	| instances copies |
	instances := OrderedCollection new.
	copies := OrderedCollection new.
	layouts with: formats do: [:layout :format |
		(layout movesSlots or: [layout behavior format ~= format]) ifTrue: [self reshape: layout as: format instances: instances copies: copies].
		self nameSlotsOf: layout].
	1 to: instances size by: 25000 do: [:first |
		(instances copyFrom: first to: (first + 24999 min: instances size)) asArray
			elementsExchangeIdentityWith: (copies copyFrom: first to: (first + 24999 min: instances size)) asArray]!

reshape: aLayout as: aFormat instances: allInstances copies: copies
	"Meanwhile the instances belong to a class that has their old format, so the virtual machine never misreads one."
	| behavior instances former type fresh model keepsElements |
	behavior := aLayout behavior.
	type := behavior typeOfClass.
	instances := aLayout instances.
	former := (Behavior basicNew superclass: Object methodDictionary: MethodDictionary new format: behavior format) basicNew.
	instances do: [:each | each primitiveChangeClassTo: former].
	behavior setFormat: aFormat.
	allInstances addAll: instances.
	instances isEmpty ifTrue: [^self].
	fresh := Behavior basicNew superclass: Object methodDictionary: MethodDictionary new format: aFormat.
	model := behavior basicNew.
	keepsElements := behavior typeOfClass == type.
	instances do: [:each | (copies add: (aLayout copy: each as: fresh withElements: keepsElements)) primitiveChangeClassTo: model].
	model primitiveChangeClassTo: fresh basicNew!

nameSlotsOf: aLayout
	| parent |
	parent := aLayout behavior superclass.
	aLayout behavior setInstVarNames: (aLayout newSlots allButFirst: (parent isNil ifTrue: [0] ifFalse: [parent instSize]))! !
