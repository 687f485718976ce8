!CliBridgeGnuPlatform methodsFor: 'changing classes'!

canChangeClasses
	^true!

redefine: aClass as: aDefinition
	"The image's own way cannot compile methods that came from chunks, and leaves them using the wrong variables."
	| layouts shapes pools |
	layouts := CliBridgeLayout allFor: aClass as: aDefinition renaming: Dictionary new.
	shapes := layouts collect: [:each | self shapeFor: each below: aClass as: aDefinition].
	((CliBridgeDefinition of: aClass) shapeAt: 'pools') = (aDefinition shapeAt: 'pools')
		ifFalse: [pools := aClass class parsePools: (aDefinition shapeAt: 'pools') in: (self spaceOf: aClass)].
	self atomically: [
		aClass superclass == aDefinition parent ifFalse: [self move: aClass under: aDefinition parent].
		pools isNil ifFalse: [aClass setSharedPools: pools].
		self setClassVariablesOf: aClass as: aDefinition.
		aClass category: aDefinition category.
		layouts with: shapes do: [:layout :shape | self reshape: layout as: shape].
		Behavior flushCache]!

rename: aClass to: aSymbol
	self unbind: aClass.
	aClass setName: aSymbol.
	(self spaceOf: aClass) at: aSymbol put: aClass!

isSystemClass: aClass
	| space |
	(super isSystemClass: aClass) ifTrue: [^true].
	space := self spaceOf: aClass.
	(space notNil and: [#(#Sockets #Kernel #SystemExceptions) includes: space name]) ifTrue: [^true].
	^(Array with: aClass with: aClass class) anySatisfy: [:side |
		side methodDictionary notNil and: [side methodDictionary anySatisfy: [:each | self isKernelMethod: each]]]!

classVariableBindingsOf: aClass
	^aClass classPool associations asArray!

familyOf: aClass
	| classes |
	classes := self everyClass select: [:each | each == aClass or: [each inheritsFrom: aClass]].
	^(classes asSortedCollection: [:a :b | a allSuperclasses size <= b allSuperclasses size]) asArray!

instancesOf: aClass
	^self atomically: [super instancesOf: aClass]!

weakCopyOf: anArray
	^anArray copy makeWeak; yourself!

collectGarbage
	ObjectMemory globalGarbageCollect! !

!CliBridgeGnuPlatform methodsFor: 'deleting classes'!

canRelinkClasses
	^true!

remove: aClass keepingBinding: isReferenced
	self unlink: aClass.
	isReferenced ifFalse: [self release: (self symbolOf: aClass) to: aClass]!

deletedClasses
	^self everyClass reject: [:each | self isInstalled: each]!

unlink: aClass
	aClass superclass isNil ifFalse: [aClass superclass removeSubclass: aClass].
	aClass class superclass removeSubclass: aClass class.
	self unbind: aClass!

link: aClass in: aNameSpace category: aString
	aClass superclass isNil ifFalse: [aClass superclass addSubclass: aClass].
	aClass class superclass addSubclass: aClass class.
	aClass setEnvironment: aNameSpace; category: aString.
	aNameSpace at: (self symbolOf: aClass) put: aClass!

release: aSymbol to: aClass
	| binding |
	binding := Undeclared associationAt: aSymbol ifAbsent: [^self].
	Undeclared removeKey: aSymbol.
	binding value: aClass!

makeNameSpace: aSymbol in: aNameSpace
	^aNameSpace addSubspace: aSymbol!

removeNameSpaceIfEmpty: aNameSpace
	| outer |
	outer := aNameSpace superspace.
	(outer notNil and: [aNameSpace definedKeys allSatisfy: [:each | each == #Super or: [each == aNameSpace name]]]) ifFalse: [^nil].
	outer removeSubspace: aNameSpace name.
	^outer! !

!CliBridgeGnuPlatform methodsFor: 'saving'!

saveImage
	"The file is replaced in one step, so a failure leaves the old one. A restart goes on from the snapshot, in here."
	| file draft |
	"File image has the name from an earlier start, if the globals grew before the bridge was loaded. See the prelude."
	file := File path: (Smalltalk at: #ImageFileName).
	file stripPath asString = 'gst.im' ifTrue: [
		self refuse: 'REFUSED' because: 'This image was started from ', file name, ', which every gst of that installation starts from. ',
			'Save it once under a name of its own, with ObjectMemory snapshot: ''app.im'', and start it with gst -I app.im'].
	draft := File name: file name, '.new'.
	[(ObjectMemory snapshot: draft name) == true ifTrue: [^file name].
	draft mode: file mode.
	draft renameTo: file name]
		on: Error do: [:error | draft exists ifTrue: [draft remove]. error pass].
	^file name! !

!CliBridgeGnuPlatform methodsFor: 'private'!

everyClass
	"A deleted class is in no list of subclasses. The copies that trial compilations leave are no classes."
	^((self instancesOf: Metaclass) select: [:each | each instanceClass class == each]) collect: [:each | each instanceClass]!

unbind: aClass
	| binding |
	binding := (self spaceOf: aClass) hereAssociationAt: (self symbolOf: aClass).
	(self spaceOf: aClass) removeKey: (self symbolOf: aClass).
	(Undeclared includesKey: (self symbolOf: aClass)) ifTrue: [^self].
	binding value: nil; environment: Undeclared.
	Undeclared add: binding!

shapeFor: aDefinition
	| shape |
	aDefinition indexing isEmpty ifTrue: [^nil].
	shape := aDefinition indexing asSymbol.
	shape == #word ifTrue: [^CSymbols.CLongSize = 4 ifTrue: [#uint] ifFalse: [#uint64]].
	^(Object shapes includes: shape) ifTrue: [shape] ifFalse: [self error: 'invalid shape']!

shapeFor: aLayout below: aClass as: aDefinition
	"A subclass that had the shape of the class follows it."
	^(aLayout isClassSide or: [aLayout behavior shape ~~ aClass shape])
		ifTrue: [aLayout behavior shape]
		ifFalse: [self shapeFor: aDefinition]!

move: aClass under: aSuperclass
	aClass superclass isNil ifFalse: [aClass superclass removeSubclass: aClass].
	aClass class superclass removeSubclass: aClass class.
	aClass superclass: aSuperclass.
	aClass class superclass: (aSuperclass isNil ifTrue: [Class] ifFalse: [aSuperclass class]).
	aSuperclass isNil ifFalse: [aSuperclass addSubclass: aClass].
	aClass class superclass addSubclass: aClass class!

setClassVariablesOf: aClass as: aDefinition
	"A pool copies a binding whose environment is another."
	| pool names |
	pool := aClass classPool makeBindingsMovable.
	names := (aDefinition variables: 'classVariables') collect: [:each | each asSymbol].
	pool keys do: [:each | (names includes: each) ifFalse: [pool removeKey: each]].
	names do: [:each |
		(pool includesKey: each) ifFalse: [
			pool add: (((aDefinition formerBindingAt: each) ifNil: [VariableBinding key: each value: nil]) environment: pool; yourself)]]!

run: aMethod asPrimitiveOn: anObject with: arguments
	^self primitiveOf: anObject run: aMethod with: arguments!

reshape: aLayout as: aShape
	"Meanwhile the instances belong to plain classes of their old and new shapes. So the virtual machine never misreads one,
	and no method of the application runs."
	| behavior instances former fresh change keepsElements isReadOnly |
	behavior := aLayout behavior.
	keepsElements := behavior shape == aShape.
	(keepsElements and: [aLayout movesSlots not]) ifTrue: [^self].
	instances := aLayout instances.
	former := Array with: (Behavior new superclass: Object; setInstanceSpec: behavior shape instVars: behavior instSize; yourself).
	fresh := Behavior new superclass: Object; setInstanceSpec: aShape instVars: aLayout newSlots size; yourself.
	change := Object >> #changeClassTo:.
	instances do: [:each | self run: change asPrimitiveOn: each with: former].
	behavior setInstanceVariables: (aLayout newSlots collect: [:each | each asSymbol]).
	behavior setInstanceSpec: aShape instVars: aLayout newSlots size.
	instances do: [:each |
		isReadOnly := each isReadOnly.
		each
			makeReadOnly: false;
			become: (aLayout copy: each as: fresh withElements: keepsElements);
			makeReadOnly: isReadOnly;
			changeClassTo: behavior]! !
