CliBridgeObject subclass: #CliBridgeHolders
	instanceVariableNames: 'target missing buckets sizes queue paths counts layouts platform'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeHolders comment: 'Finds what keeps the instances of a class alive. It goes through the memory breadth first,
from the globals and the variables of classes, and then from the processes, so each instance gets its shortest path. A
path names no index or key, and instances with equal paths are counted together.'!

!CliBridgeHolders methodsFor: 'initialization'!

initialize
	"An IdentitySet would take quadratic time where an identity hash has twelve bits."
	buckets := Array new: 32749.
	sizes := Array new: 32749.
	queue := OrderedCollection new.
	counts := Dictionary new.
	paths := IdentityDictionary new.
	layouts := IdentityDictionary new.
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
	names := aClass class allInstVarNames asArray.
	Object class allInstVarNames size + 1 to: names size do: [:index |
		self visit: (aClass instVarAt: index) by: (CliBridgeHolderPath root: aName, ' class.', (names at: index) asString)]!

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
	| class |
	(anObject == nil or: [(class := anObject class) == SmallInteger]) ifTrue: [^self].
	class == target ifTrue: [^self visitInstance: anObject by: aPath].
	((self layoutOf: class) notNil and: [self isNew: anObject]) ifTrue: [queue add: anObject; add: aPath]!

visitInstance: anObject by: aPath
	(self isNew: anObject) ifFalse: [^self].
	missing := missing - 1.
	paths at: aPath put: (paths at: aPath ifAbsent: [0]) + 1.
	(self layoutOf: target) isNil ifFalse: [queue add: anObject; add: aPath]!

visitSlotsOf: anObject by: aPath
	| layout |
	layout := (self layoutOf: anObject class) ifNil: [self layoutFor: anObject class].
	(layout at: 3) ifTrue: [^self visitContext: anObject by: aPath; visit: (platform senderOf: anObject) by: aPath].
	1 to: (layout at: 1) size do: [:index | self visitSlot: index of: anObject layout: layout by: aPath].
	(layout at: 2) ifTrue: [self visitElementsOf: anObject by: aPath]!

visitElementsOf: anObject by: aPath
	"The application runs meanwhile, and a collection that it shrinks may become a smaller object."
	| index |
	index := 0.
	[[(index := index + 1) <= anObject basicSize] whileTrue: [self visit: (anObject basicAt: index) by: aPath]]
		on: Error
		do: [:error | index > anObject basicSize ifTrue: [error return: nil] ifFalse: [error pass]]!

visitSlot: index of: anObject layout: layout by: aPath
	| value name |
	value := anObject instVarAt: index.
	(value == nil or: [value class == SmallInteger]) ifTrue: [^self].
	name := (layout at: 1) at: index.
	self visit: value by: (name isNil ifTrue: [aPath] ifFalse: [aPath then: name])!

layoutOf: aClass
	"Nil for objects that are not searched: those without references, roots of their own, proxies, and the bridge's."
	^layouts at: aClass ifAbsent: [
		layouts at: aClass put: ((self isSearched: aClass) ifTrue: [self layoutFor: aClass] ifFalse: [nil])]!

isSearched: aClass
	((aClass == Object or: [aClass inheritsFrom: Object]) and: [aClass ~~ Processor class]) ifFalse: [^false].
	(Array with: Behavior with: Process with: platform globals class with: CliBridgeObject)
		do: [:each | (aClass == each or: [aClass inheritsFrom: each]) ifTrue: [^false]].
	^aClass allInstVarNames size > 0 or: [aClass isVariable and: [platform holdsObjects: aClass]]!

layoutFor: aClass
	"The steps that its named slots add to a path, whether it has indexed ones, and whether it is a context. The insides
	of a collection add no steps."
	| isInside label |
	isInside := (aClass inheritsFrom: Collection) or: [aClass inheritsFrom: Magnitude].
	label := CliBridgeCatalog labelOf: aClass.
	^Array
		with: (aClass allInstVarNames asArray collect: [:each | isInside ifTrue: [nil] ifFalse: [label, '.', each asString]])
		with: (aClass isVariable and: [platform holdsObjects: aClass])
		with: (platform isContextClass: aClass)!

isNew: anObject
	"Notes that it has been seen. The hash of its class spreads equal hashes over more buckets."
	| index bucket size |
	index := anObject identityHash + (anObject class identityHash \\ 8 * 4096) \\ 32749 + 1.
	bucket := (buckets at: index) ifNil: [buckets at: index put: (Array new: 4)].
	(platform does: bucket hold: anObject) ifTrue: [^false].
	size := sizes at: index put: ((sizes at: index) ifNil: [0]) + 1.
	size > bucket size ifTrue: [bucket := buckets at: index put: bucket, (Array new: bucket size)].
	bucket at: size put: anObject.
	^true! !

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
