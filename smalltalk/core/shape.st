CliBridgeObject subclass: #CliBridgeShape
	instanceVariableNames: 'subject name slotNames kind ownSlots'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeShape comment: 'How to read the instances of one class without sending them a message. Its kind comes from the
nearest of the system''s classes that it inherits from.'!

!CliBridgeShape class methodsFor: 'instance creation'!

of: aBehavior
	^self new setSubject: aBehavior; yourself! !

!CliBridgeShape methodsFor: 'initialization'!

setSubject: aBehavior
	| class |
	subject := aBehavior.
	slotNames := (self platform slotNamesOf: aBehavior) collect: [:each | each asString].
	ownSlots := 1.
	(self platform classOfObject: aBehavior) == Metaclass ifTrue: [name := 'class'. ^kind := #class].
	name := self platform nameOfClass: (self platform namedClassOf: aBehavior).
	(CliBridgeText does: name startWith: 'CliBridge') ifTrue: [^kind := #bridge].
	class := aBehavior.
	[class == nil] whileFalse: [
		kind := self kindOf: class.
		kind isNil ifFalse: [^self setBase: class].
		class := self superclassOf: class].
	kind := #plain!

setBase: aClass
	"The variables of a collection are its machinery, except those that the application's subclass adds."
	| class |
	self isKnownCollection ifFalse: [^self].
	class := subject.
	[class == aClass or: [self platform isSystemCollection: class]] whileFalse: [class := self superclassOf: class].
	ownSlots := (self platform slotNamesOf: class) size + 1! !

!CliBridgeShape methodsFor: 'accessing'!

subject
	^subject!

name
	^name!

kind
	^kind!

slotNames
	^slotNames!

shownSlots
	^ownSlots to: slotNames size!

indexOf: aName
	^slotNames indexOf: aName!

slot: aName of: anObject
	"Nil if there is no such variable."
	| index |
	index := slotNames indexOf: aName.
	^index = 0 ifTrue: [nil] ifFalse: [self platform slot: index of: anObject]!

inherits: aClass
	| class |
	class := subject.
	[class == nil or: [class == aClass]] whileFalse: [class := self superclassOf: class].
	^class == aClass!

title
	^(('AEIOU' includes: name first) ifTrue: ['an '] ifFalse: ['a ']), name! !

!CliBridgeShape methodsFor: 'testing'!

isKnownCollection
	^kind == #array or: [kind == #sequence or: [kind == #set or: [kind == #dictionary or: [self isEncoded]]]]!

isEncoded
	"Whether the elements have to be worked out from the variables."
	^kind == #bag or: [kind == #runs or: [kind == #interval or: [kind == #links]]]!

isText
	^kind == #text or: [kind == #symbol]!

hasSlots
	"Whether a path may lead into an instance."
	^(#(#constant #character #symbol #text #bytes #closed #bridge) includes: kind) not
		and: [kind ~~ #number or: [slotNames size > 0]]! !

!CliBridgeShape methodsFor: 'private'!

kindOf: aClass
	"The application may have a Process or a Point of its own, in another name space."
	| kinds className |
	kinds := self platform kindsOfClasses.
	className := (self platform nameOfClass: aClass) asSymbol.
	1 to: kinds size by: 2 do: [:index |
		((kinds at: index) == className and: [self platform isInKernelSpace: aClass]) ifTrue: [^kinds at: index + 1]].
	^nil!

superclassOf: aBehavior
	"Every virtual machine has it in the first slot."
	^self platform slot: 1 of: aBehavior! !

CliBridgeObject subclass: #CliBridgeShapes
	instanceVariableNames: 'shapes platform lastClass lastShape'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeShapes comment: 'The shapes that one request has met.'!

!CliBridgeShapes methodsFor: 'initialization'!

initialize
	shapes := OrderedCollection new.
	platform := self platform! !

!CliBridgeShapes methodsFor: 'accessing'!

of: anObject
	| class |
	class := platform classOfObject: anObject.
	class == lastClass ifFalse: [lastShape := self forClass: class. lastClass := class].
	^lastShape!

forClass: aBehavior
	"A dictionary would ask the class for its hash."
	1 to: shapes size do: [:index | (shapes at: index) subject == aBehavior ifTrue: [^shapes at: index]].
	^shapes add: (CliBridgeShape of: aBehavior)! !

!CliBridgePlatform methodsFor: 'reading objects'!

classOfObject: anObject
	"This and the next five send the object no message that the application could have defined."
	^self subclassResponsibility!

identityHashOf: anObject
	"Of anything but a small integer."
	^self subclassResponsibility!

slot: index of: anObject
	"A named one."
	^self subclassResponsibility!

indexedSizeOf: anObject
	^self subclassResponsibility!

element: index of: anObject
	"Nil if there is no such slot: a collection may shrink while it is read."
	^self subclassResponsibility!

setSlot: index of: anObject to: aValue
	"Fails for an object that is read-only."
	^self subclassResponsibility!

receiverClassOf: aContext
	^self classOfObject: (self receiverOf: aContext)!

namedClassOf: aBehavior
	"Itself, unless it is anonymous and has a superclass. Only a class with a name has a metaclass of its own."
	| kind parent |
	kind := self classOfObject: aBehavior.
	(kind == Metaclass or: [(self classOfObject: kind) == Metaclass]) ifTrue: [^aBehavior].
	parent := self slot: 1 of: aBehavior.
	^parent == nil ifTrue: [aBehavior] ifFalse: [self namedClassOf: parent]!

instancesOf: aClass do: aBlock
	"The application may run meanwhile."
	| all |
	all := aClass allInstances.
	1 to: all size do: [:index | aBlock value: (all at: index)]!

nameOfClass: aBehavior
	^(aBehavior name ifNil: ['Object']) asString!

symbolOf: aClass
	"Its name. An application may give its classes a name method, or an environment method, of their own."
	^aClass name!

spaceOf: aClass
	^aClass environment!

slotNamesOf: aBehavior
	^aBehavior allInstVarNames asArray!

kindsOfClasses
	"What is closed is never entered: code and processes lead into the bridge, and a dead frame may hold anything."
	^#(#UndefinedObject #constant #Boolean #constant #Character #character #Symbol #symbol #String #text #UnicodeString #text
		#ByteArray #bytes #Number #number #Date #time #Time #time #DateAndTime #time #Timestamp #time #Duration #time
		#Association #association #Point #point #Array #array #OrderedCollection #sequence #Dictionary #dictionary #Set #set
		#Bag #bag #RunArray #runs #Interval #interval #LinkedList #links
		#Behavior #class #ContextPart #closed #Context #closed #BlockClosure #closed #CompiledCode #closed #CompiledMethod #closed
		#MethodDictionary #closed #Process #closed #ProcessorScheduler #closed #Semaphore #closed #RecursionLock #closed)!

isInKernelSpace: aClass
	"Whether a class that has the name of one of the system's is that one."
	^true!

isSystemCollection: aClass
	^#('SortedCollection' 'IdentityDictionary' 'LookupTable' 'PluggableSet' 'PluggableDictionary' 'KeyedSet' 'BindingDictionary'
		'AbstractNamespace' 'WeakKeyDictionary' 'WeakSet' 'WeakArray') includes: (self nameOfClass: aClass)!

storageOf: aCollection shape: aShape
	"The object in whose indexed slots an array, or an ordered or hashed collection, has its elements."
	^aCollection!

isUnsorted: aCollection shape: aShape
	"Whether it is a sorted collection that has put off sorting."
	^false!

entryAt: index in: storage of: aDictionary shape: aShape
	"An association, or nil where the storage has none."
	^self element: index of: storage! !
