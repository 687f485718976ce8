CliBridgeObject subclass: #CliBridgeHolders
	instanceVariableNames: 'target missing buckets sizes queue paths counts layouts platform'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeHolders comment: 'Finds what keeps the instances of a class alive. It goes through the memory breadth first,
from the globals and the variables of classes, and then from the processes, so each instance gets its shortest path. A
path names no index or key, and instances with equal paths are counted together. It sends no message to the
objects that it meets.'!

!CliBridgeHolders methodsFor: 'initialization'!

initialize
	"An IdentitySet would take quadratic time where an identity hash has twelve bits."
	buckets := Array new: 32749.
	sizes := Array new: 32749.
	queue := OrderedCollection new.
	counts := Dictionary new.
	paths := IdentityDictionary new.
	layouts := Array new: 4093.
	platform := self platform! !

!CliBridgeHolders methodsFor: 'searching'!

of: aClass count: anInteger
	"The twenty paths with the most instances."
	| sorted |
	target := aClass.
	missing := anInteger.
	self isNew: platform globals; visitGlobals; drain; visitProcesses; drain.
	paths keysAndValuesDo: [:path :count | counts at: path text put: (counts at: path text ifAbsent: [0]) + count].
	sorted := counts keys asSortedCollection: [:a :b |
		(counts at: a) = (counts at: b) ifTrue: [platform does: a precede: b] ifFalse: [(counts at: a) > (counts at: b)]].
	^(sorted asArray copyFrom: 1 to: (sorted size min: 20))
		collect: [:each | CliBridgeJsonObject new at: 'path' put: each; at: 'count' put: (counts at: each); yourself]! !

!CliBridgeHolders methodsFor: 'private'!

visitGlobals
	| catalog |
	catalog := CliBridgeCatalog new.
	platform globalsDo: [:name :value | self visit: value by: (CliBridgeHolderPath root: name)].
	catalog classes do: [:each | (CliBridgeCatalog isBridge: each) ifFalse: [self visitClass: each named: (catalog nameOf: each)]]!

visitClass: aClass named: aName
	| names |
	(platform classPoolOf: aClass) do: [:each | self visit: each value by: (CliBridgeHolderPath root: aName, '.', each key asString)].
	names := platform slotNamesOf: (platform classOfObject: aClass).
	Object class instSize + 1 to: names size do: [:index |
		self visit: (platform slot: index of: aClass) by: (CliBridgeHolderPath root: aName, ' class.', (names at: index) asString)]!

visitProcesses
	| processes |
	processes := CliBridgeProcesses new.
	platform liveProcesses do: [:each |
		(missing > 0 and: [(processes isBridge: each) not]) ifTrue: [self visitProcess: each titled: (processes titleOf: each)]]!

visitProcess: aProcess titled: aString
	| context path |
	context := aProcess suspendedContext.
	1000 timesRepeat: [
		context isNil ifFalse: [
			path := CliBridgeHolderPath root: aString, ' in ', (platform labelOf: context).
			self isNew: context; visitContext: context by: path.
			context := platform senderOf: context]].
	self visitSlotsOf: aProcess by: (CliBridgeHolderPath root: aString)!

visitContext: aContext by: aPath
	(platform atomically: [platform objectsIn: aContext]) do: [:each | self visit: each by: aPath]!

drain
	[missing > 0 and: [queue size > 0]] whileTrue: [self visitSlotsOf: queue removeFirst by: queue removeFirst]!

visit: anObject by: aPath
	| class layout |
	(anObject == nil or: [(class := platform classOfObject: anObject) == SmallInteger]) ifTrue: [^self].
	layout := self layoutOf: class.
	layout namedClass == target ifTrue: [^self visitInstance: anObject layout: layout by: aPath].
	(layout isSearched and: [self isNew: anObject]) ifTrue: [queue add: anObject; add: aPath]!

visitInstance: anObject layout: aLayout by: aPath
	(self isNew: anObject) ifFalse: [^self].
	missing := missing - 1.
	paths at: aPath put: (paths at: aPath ifAbsent: [0]) + 1.
	aLayout isSearched ifTrue: [queue add: anObject; add: aPath]!

visitSlotsOf: anObject by: aPath
	| layout steps value |
	layout := self layoutOf: (platform classOfObject: anObject).
	layout isContext ifTrue: [^self visitContext: anObject by: aPath; visit: (platform senderOf: anObject) by: aPath].
	steps := layout steps.
	1 to: steps size do: [:index |
		value := platform slot: index of: anObject.
		(value == nil or: [(platform classOfObject: value) == SmallInteger])
			ifFalse: [self visit: value by: ((steps at: index) == nil ifTrue: [aPath] ifFalse: [aPath then: (steps at: index)])]].
	layout hasElements ifFalse: [^self].
	layout isPlain
		ifTrue: [self visitElementsOf: anObject by: aPath]
		ifFalse: [1 to: (platform indexedSizeOf: anObject) do: [:index | self visit: (platform element: index of: anObject) by: aPath]]!

visitElementsOf: anObject by: aPath
	"The application runs meanwhile, and a collection that it shrinks may become a smaller object."
	| index |
	index := 0.
	[[(index := index + 1) <= anObject basicSize] whileTrue: [self visit: (anObject basicAt: index) by: aPath]]
		on: Error
		do: [:error | index > anObject basicSize ifTrue: [error return: nil] ifFalse: [error pass]]!

layoutOf: aClass
	"A dictionary would ask the class for its hash."
	| index layout |
	index := (platform identityHashOf: aClass) \\ 4093 + 1.
	layout := layouts at: index.
	[layout == nil] whileFalse: [
		layout subject == aClass ifTrue: [^layout].
		layout := layout following].
	^layouts at: index put: (CliBridgeHolderLayout of: aClass following: (layouts at: index))!

isNew: anObject
	"Notes that it has been seen. The hash of its class spreads equal hashes over more buckets."
	| index bucket size |
	index := (platform identityHashOf: anObject) + ((platform identityHashOf: (platform classOfObject: anObject)) \\ 8 * 4096) \\ 32749 + 1.
	bucket := (buckets at: index) ifNil: [buckets at: index put: (Array new: 4)].
	(platform does: bucket hold: anObject) ifTrue: [^false].
	size := sizes at: index put: ((sizes at: index) ifNil: [0]) + 1.
	size > bucket size ifTrue: [bucket := buckets at: index put: bucket, (Array new: bucket size)].
	bucket at: size put: anObject.
	^true! !

CliBridgeObject subclass: #CliBridgeHolderLayout
	instanceVariableNames: 'subject following namedClass isSearched isContext hasElements isPlain steps'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeHolderLayout comment: 'Where the instances of one class have their references. It is also a link in a bucket of
the search''s table of classes.'!

!CliBridgeHolderLayout class methodsFor: 'instance creation'!

of: aBehavior following: another
	^self new setSubject: aBehavior following: another! !

!CliBridgeHolderLayout methodsFor: 'initialization'!

setSubject: aBehavior following: another
	subject := aBehavior.
	following := another.
	namedClass := self platform namedClassOf: aBehavior.
	isContext := self platform isContextClass: aBehavior.
	hasElements := aBehavior isVariable and: [self platform holdsObjects: aBehavior].
	isPlain := hasElements and: [(self inherits: #basicSize) and: [self inherits: #basicAt:]].
	isSearched := self isClosed not and: [hasElements or: [aBehavior instSize > 0]]! !

!CliBridgeHolderLayout methodsFor: 'accessing'!

subject
	^subject!

following
	^following!

namedClass
	^namedClass!

isSearched
	^isSearched!

isContext
	^isContext!

hasElements
	^hasElements!

isPlain
	"Whether its elements are read by Object's own methods, which is quicker than asking the platform."
	^isPlain!

steps
	"What each named slot adds to a path. The insides of a collection add nil."
	| label names |
	steps == nil ifFalse: [^steps].
	((subject inheritsFrom: Collection) or: [subject inheritsFrom: Magnitude]) ifTrue: [^steps := Array new: subject instSize].
	label := self platform nameOfClass: namedClass.
	names := self platform slotNamesOf: subject.
	^steps := (1 to: subject instSize) asArray collect: [:index |
		label, '.', (index > names size ifTrue: [index printString] ifFalse: [(names at: index) asString])]! !

!CliBridgeHolderLayout methodsFor: 'private'!

inherits: aSelector
	^(subject whichClassIncludesSelector: aSelector) == (Object whichClassIncludesSelector: aSelector)!

isClosed
	"The roots of the search, and the bridge's own objects."
	subject == Processor class ifTrue: [^true].
	(Array with: Behavior with: Process with: self platform globals class with: CliBridgeObject)
		do: [:each | (subject == each or: [subject inheritsFrom: each]) ifTrue: [^true]].
	^false! !

CliBridgeObject subclass: #CliBridgeHolderPath
	instanceVariableNames: 'before step length following'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeHolderPath comment: 'A way from a root to objects, as a list of the variables that it leads through.'!

!CliBridgeHolderPath class methodsFor: 'instance creation'!

root: aString
	^self new setBefore: nil step: aString length: 1! !

!CliBridgeHolderPath methodsFor: 'initialization'!

setBefore: aPath step: aString length: anInteger
	before := aPath.
	step := aString.
	length := anInteger! !

!CliBridgeHolderPath methodsFor: 'accessing'!

then: aString
	"Equal steps give the same path. A linked list adds its step once, and a very long path ends in dots."
	| next |
	(step == aString or: [length > 20]) ifTrue: [^self].
	following isNil ifTrue: [following := OrderedCollection new: 2].
	following do: [:each | each step == aString ifTrue: [^each]].
	next := self class new setBefore: self step: aString length: length + 1.
	^following add: next!

step
	^step!

text
	^before isNil ifTrue: [step] ifFalse: [before text, ' -> ', (length > 20 ifTrue: ['...'] ifFalse: [step])]! !
