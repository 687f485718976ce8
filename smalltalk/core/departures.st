CliBridgeObject subclass: #CliBridgeDepartures
	instanceVariableNames: 'set edits going selectors filter wanted isApplication canReceive serials isElsewhere'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDepartures comment: 'The methods and class names that a change set takes away, or that its rollback would.
A method that live code still sends stays installed, with those that it sends in turn, and the reply says so. A set
that would do nothing else is refused.'!

!CliBridgeDepartures class methodsFor: 'instance creation'!

of: aChangeSet
	^self new setChangeSet: aChangeSet! !

!CliBridgeDepartures methodsFor: 'initialization'!

setChangeSet: aChangeSet
	"The guard asks its questions while the set is undone too, and the set then has other edits."
	set := aChangeSet.
	edits := aChangeSet edits.
	going := #().
	isApplication := IdentityDictionary new.
	canReceive := IdentityDictionary new.
	isElsewhere := IdentityDictionary new! !

!CliBridgeDepartures methodsFor: 'checking'!

check
	"Sent when the methods of the set are compiled, before they are installed."
	| codes kept |
	self checkClassNames.
	(CliBridgeInheritance of: set) check.
	going := edits all select: [:each | each removesMethod and: [each change notNil and: [each change editsMethod and: [set isLive: each method owner]]]].
	selectors := IdentityDictionary new.
	going do: [:each |
		((self isInherited: each method after: [:method | edits compiledAt: method]) and: [(self isRenamed: each method) not])
			ifFalse: [self noteWaysTo: each method]].
	selectors isEmpty ifTrue: [^self].
	codes := self findNeedy.
	codes isEmpty ifTrue: [^self].
	kept := self withThoseSent: (codes inject: #() into: [:all :each | all, (self methodsNeededBy: each)]) code: [:edit | edit original compiled].
	kept size = set changes size ifTrue: [set guard refuse: 'Running methods or stored blocks still need ', (self list: kept) for: codes].
	kept do: [:each | each keep: each original. set problems check: each].
	set leftovers nameChecks warnLater: [
		(self list: kept), (kept size = 1 ifTrue: [' stays'] ifFalse: [' stay']), ', for the sake of running code: ', (CliBridgeLiveCode describe: codes),
			'. Delete ', (kept size = 1 ifTrue: ['it'] ifFalse: ['them']), ' once that code has ended or has been restarted.']!

codeNeeding: methods
	"The live code that may get to one of them."
	selectors := IdentityDictionary new.
	methods do: [:each | self noteWaysTo: each].
	^selectors isEmpty ifTrue: [#()] ifFalse: [self findNeedy]!

selectorsNeededBy: codes
	"Of the methods that codeNeeding: was given."
	^CliBridgeText sort: ((codes inject: #() into: [:all :each | all, (self methodsNeededBy: each)]) collect: [:each | '#', each selector]) asSet!

guardRollback
	"Older code has done without the added methods, so only the set's own code can miss them. This runs for every edit,
	and leaves the work to the rollback."
	| fresh |
	going := edits all select: [:each | each exists and: [each original compiled isNil]].
	fresh := IdentitySet new.
	edits all do: [:each | (each exists and: [each keepsSource not]) ifTrue: [fresh add: each method compiled]].
	(CliBridgeInheritance of: set) guardRollbackOf: fresh.
	going isEmpty ifTrue: [^self].
	set guard
		onRollbackFind: [:code | (fresh includes: code method) and: [(self addedMethodsSentBy: code method) size > 0]]
		do: [:codes | self spareFor: codes]! !

!CliBridgeDepartures methodsFor: 'removing methods'!

isRenamed: aMethod
	"Old code would then get the inherited method, which the new code is not meant to."
	| isAdded isDropped |
	isAdded := isDropped := false.
	edits all do: [:each |
		(each exists and: [each original compiled isNil and: [each method behavior == aMethod behavior]]) ifTrue: [isAdded := true].
		(each exists and: [(self does: each original compiled send: aMethod selector asSymbol)
			and: [(self does: each compiled send: aMethod selector asSymbol) not]]) ifTrue: [isDropped := true]].
	^isAdded & isDropped!

noteWaysTo: aMethod
	"Its own selector leads to it, and so do those of the methods around it that send one that does."
	| waiting selector family |
	family := (self isApplication: aMethod behavior)
		ifTrue: [(aMethod behavior allSuperclasses asArray, (aMethod behavior allSubclasses asArray copyWith: aMethod behavior))
			select: [:each | self isApplication: each]]
		ifFalse: [#()].
	waiting := OrderedCollection with: aMethod selector asSymbol.
	[waiting isEmpty] whileFalse: [
		selector := waiting removeFirst.
		((self methodsBehind: selector) includes: aMethod) ifFalse: [
			selectors at: selector put: ((self methodsBehind: selector) copyWith: aMethod).
			family do: [:each | waiting addAll: (self sendersOf: selector in: each)]]]!

methodsBehind: aSelector
	^selectors at: aSelector ifAbsent: [#()]!

sendersOf: aSelector in: aBehavior
	"Among the methods that the set leaves."
	| found |
	found := (self platform sendersOf: aSelector in: aBehavior) asArray
		select: [:each | (edits existingAt: (CliBridgeMethod named: each asString in: aBehavior)) isNil].
	(edits touches: aBehavior) ifFalse: [^found].
	^found, ((edits all asArray select: [:each | each method behavior == aBehavior and: [self does: each compiled send: aSelector]])
		collect: [:each | each method selector asSymbol])!

findNeedy
	| sought isNeedy |
	sought := IdentitySet new addAll: selectors keys; yourself.
	wanted := self platform specialSelectorsAmong: sought.
	filter := self platform filterFor: sought.
	isNeedy := [:code | (self methodsNeededBy: code) size > 0].
	^(set guard find: isNeedy), (CliBridgeLiveCode sendsWhere: isNeedy), (self methodsOfDeletedClassesWhere: isNeedy)!

methodsOfDeletedClassesWhere: aBlock
	"No change can reach these, so they are like live code for as long as their class is in use."
	| found |
	found := OrderedCollection new.
	self platform deletedClasses do: [:class |
		(Array with: class with: class class) do: [:side |
			side selectorsAndMethodsDo: [:selector :method | found add: (CliBridgeLiveCode method: method in: side)]]].
	^(found asArray select: aBlock) select: [:each | set leftovers isStillUsed: (CliBridgeCatalog classOf: each behavior)]!

methodsNeededBy: aLiveCode
	| needed |
	needed := #().
	aLiveCode class == CliBridgeStoredSend
		ifTrue: [^(self methodsBehind: aLiveCode selector) select: [:method | self isRelated: aLiveCode behavior to: method behavior]].
	(wanted size = 0 and: [aLiveCode method isNil or: [(self platform mayName: filter in: aLiveCode method) not]]) ifTrue: [^needed].
	(self selectorsIn: aLiveCode method) do: [:each |
		(selectors includesKey: each) ifTrue: [needed := needed, ((selectors at: each) select: [:method |
			(self may: aLiveCode reach: method) and: [(self did: aLiveCode without: method sending: each) not]])]].
	^needed!

isRelated: aBehavior to: another
	^aBehavior == another or: [(aBehavior inheritsFrom: another) or: [(self isApplication: aBehavior) and: [another inheritsFrom: aBehavior]]]!

may: aLiveCode reach: aMethod
	"A send does not tell its receiver. It may be self, or in the application's code any instance that exists."
	| behavior |
	behavior := aLiveCode behavior.
	(behavior == aMethod behavior or: [behavior inheritsFrom: aMethod behavior]) ifTrue: [^true].
	^(behavior == nil class or: [self isApplication: aLiveCode owner]) and: [self canReceive: aMethod behavior]!

did: aLiveCode without: aMethod sending: aSelector
	"A revert takes away a method that a change has lately added. Code that is older than that means another implementor."
	(set takesBack and: [aMethod selector = aSelector asString and: [aLiveCode behavior ~~ nil class]]) ifFalse: [^false].
	serials isNil ifTrue: [serials := self server undoCopies serialsByLabel].
	^(serials at: aLiveCode label ifAbsent: [0]) < (serials at: aMethod label ifAbsent: [0]) and: [self isImplementedElsewhere: aSelector]!

isImplementedElsewhere: aSelector
	^isElsewhere at: aSelector ifAbsent: [
		isElsewhere at: aSelector put: ((set catalog methodsIn: set catalog classes selectedBy: [:behavior |
			(behavior includesSelector: aSelector) ifTrue: [Array with: aSelector] ifFalse: [#()]])
				detect: [:each | (going detect: [:edit | edit method isSameAs: each] ifNone: [nil]) isNil] ifNone: [nil]) notNil]!

canReceive: aBehavior
	^canReceive at: aBehavior ifAbsent: [
		canReceive at: aBehavior put: ((CliBridgeCatalog isClassSide: aBehavior) or: [(self isApplication: aBehavior) not or: [self isInUse: aBehavior]])]!

isInUse: aClass
	"A class with no instances may get some from the code that names it."
	(aClass allSubclasses asArray copyWith: aClass) do: [:each |
		((self platform instancesOf: each) size > 0 or: [CliBridgeReferences existTo: each]) ifTrue: [^true]].
	^false! !

!CliBridgeDepartures methodsFor: 'removing classes'!

checkClassNames
	"The name of a class that is gone reads as nil, if installed methods still use it."
	| names used codes |
	names := set leftovers nameChecks oldClassNames.
	names isEmpty ifTrue: [^self].
	self checkLookUpsOf: (names reject: [:each | set leftovers nameChecks isGlobal: each asString]).
	used := names reject: [:each | (set leftovers usersOf: each) isEmpty].
	used isEmpty ifTrue: [^self].
	codes := set guard find: [:code | self does: code method name: used].
	codes isEmpty ifTrue: [codes := (self class of: set) codeNeeding: set leftovers methodsUsingOldNames].
	codes isEmpty ifFalse: [
		set guard refuse: (CliBridgeLeftovers list: used), ' would read as nil while installed methods use that name, and live code uses it too' for: codes]!

checkLookUpsOf: names
	| sought codes |
	names isEmpty ifTrue: [^self].
	sought := self platform filterFor: (IdentitySet new addAll: names; yourself).
	codes := set guard find: [:code |
		code method notNil and: [(self platform mayName: sought in: code method) and: [(self isApplication: code owner)
			and: [(self does: code method sendAnyOf: names) and: [self does: code method sendAnyOf: #(#at: #at:ifAbsent: #classNamed:)]]]]].
	codes isEmpty ifFalse: [set guard refuse: 'Live code looks up ', (CliBridgeLeftovers list: names), ' by name' for: codes]!

does: aCompiledMethod name: names
	| variable |
	aCompiledMethod isNil ifTrue: [^false].
	(self platform literalsOf: aCompiledMethod) do: [:each |
		variable := self platform variableIn: each.
		(variable notNil and: [names includes: variable key]) ifTrue: [^true]].
	^false! !

!CliBridgeDepartures methodsFor: 'rolling back'!

addedMethodsSentBy: aCompiledMethod
	^((going asArray collect: [:each | each method]) select: [:each | self does: aCompiledMethod send: each selector asSymbol])
		reject: [:each | self isInherited: each after: [:method | ((edits existingAt: method) ifNil: [CliBridgeEdit of: method version]) original compiled]]!

spareFor: codes
	"Answers the compiled methods that stay."
	| forCode kept |
	forCode := self
		withThoseSent: (codes inject: #() into: [:all :each | all, (self addedMethodsSentBy: each method)])
		code: [:edit | edit method compiled].
	forCode isEmpty
		ifFalse: [set guard left: (self list: forCode), (forCode size = 1 ifTrue: [' stays'] ifFalse: [' stay']), ', for the sake of running code' for: codes].
	kept := self withThoseSent: (forCode asArray, self editsOfHeldClasses collect: [:each | each method]) code: [:edit | edit method compiled].
	kept do: [:each | edits spare: each method].
	^kept collect: [:each | each method compiled]!

editsOfHeldClasses
	"A class that the set has made goes, but the application may have kept an instance."
	| held path |
	held := IdentitySet new.
	((going collect: [:each | each method owner]) asSet select: [:each | set isNew: each]) do: [:class |
		path := CliBridgeObjectPaths heldAmong: [self instancesBelow: class].
		path isNil ifFalse: [
			held add: class.
			set guard left: (CliBridgeCatalog labelOf: class), ' keeps its methods, but not its name, for an instance held by ', path for: #()]].
	^going asArray select: [:each | held includes: each method owner]! !

!CliBridgeDepartures methodsFor: 'private'!

instancesBelow: aClass
	"Classes that are older than the set return to their superclasses."
	^((self platform familyOf: aClass) select: [:each | set isNew: each]) inject: #() into: [:all :each | all, (self platform instancesOf: each)]!

withThoseSent: methods code: aBlock
	"The edits of those that stay. All methods of one selector stay together, or a subclass would run its superclass's."
	| names kept size |
	names := Set new addAll: (methods collect: [:each | each selector]); yourself.
	[size := names size.
	kept := going select: [:each | names includes: each method selector].
	kept do: [:edit |
		going do: [:each | (self does: (aBlock value: edit) send: each method selector asSymbol) ifTrue: [names add: each method selector]]].
	names size > size] whileTrue.
	^kept!

isInherited: aMethod after: aBlock
	"The block answers the code that is left in a place."
	aMethod behavior allSuperclasses do: [:each | (aBlock value: (CliBridgeMethod named: aMethod selector in: each)) isNil ifFalse: [^true]].
	^false!

does: aCompiledMethod send: aSelector
	"A symbol counts, since it may be performed."
	aCompiledMethod isNil ifTrue: [^false].
	(self platform literalsOf: aCompiledMethod) do: [:each | each == aSelector ifTrue: [^true]].
	^(self platform specialMessagesOf: aCompiledMethod among: (Array with: aSelector)) includes: aSelector!

does: aCompiledMethod sendAnyOf: someSelectors
	^(someSelectors detect: [:each | self does: aCompiledMethod send: each] ifNone: [nil]) notNil!

selectorsIn: aCompiledMethod
	aCompiledMethod isNil ifTrue: [^#()].
	^((self platform literalsOf: aCompiledMethod) asArray select: [:each | each class == #hash class]),
		(self platform specialMessagesOf: aCompiledMethod among: wanted)!

isApplication: aBehavior
	^isApplication at: aBehavior ifAbsent: [
		isApplication at: aBehavior put: ((CliBridgeCatalog isBridge: aBehavior) or: [self platform isBaseClass: (CliBridgeCatalog classOf: aBehavior)]) not]!

list: someEdits
	^CliBridgeLeftovers list: (someEdits collect: [:each | each method label])! !
