CliBridgeObject subclass: #CliBridgeKeyedCollections
	instanceVariableNames: 'assignments classes keyClasses hashMatters collections displaced'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeKeyedCollections comment: 'The sets and dictionaries that might lose a key when some assignments are made, because its
hash changes. Finding them takes several passes over the memory, so that is done only if a hash may depend on the variable.'!

!CliBridgeKeyedCollections class methodsFor: 'instance creation'!

affectedBy: someAssignments
	"Sent before they are made."
	^self new setAssignments: someAssignments; yourself!

isRead: someAssignments
	^self new isRead: someAssignments! !

!CliBridgeKeyedCollections methodsFor: 'initialization'!

setAssignments: someAssignments
	| kinds |
	assignments := someAssignments.
	classes := someAssignments classes.
	collections := OrderedCollection new.
	classes isEmpty ifTrue: [^self].
	keyClasses := self classesHashingVariable.
	hashMatters := keyClasses size > 0.
	kinds := hashMatters ifTrue: [self platform collectGarbage. self hashedClasses] ifFalse: [self platform classesHashingByBlock].
	keyClasses addAll: classes.
	kinds do: [:kind | (self platform instancesOf: kind) do: [:each | self note: each]]! !

!CliBridgeKeyedCollections methodsFor: 'rehashing'!

check
	"Sent when the assignments are made."
	| codes |
	collections do: [:each |
		(hashMatters and: [(self keysOf: each key) asSet size < each key size]) ifTrue: [
			self refuse: 'REFUSED' because: 'No object was changed: two keys of ', (CliBridgeShapes new of: each key) title, ' would be equal']].
	self displaced isEmpty ifTrue: [^self].
	codes := CliBridgeLiveCode where: [:code | code process notNil and: [self isDisplaced: code receiver]].
	codes isEmpty ifFalse: [
		self refuse: 'REFUSED' because: 'No object was changed: a collection has to be rehashed, and is in use by ', (CliBridgeLiveCode describe: codes)]!

rehash
	self displaced do: [:each | self platform atomically: [each rehash]]! !

!CliBridgeKeyedCollections methodsFor: 'finding classes'!

isRead: someAssignments
	"Whether a method uses their variable."
	assignments := someAssignments.
	assignments classes do: [:class |
		(self applicationChainOf: class) do: [:each |
			(((CliBridgeLayout slotsIn: each) includes: assignments variable) and: [(self platform readersOf: assignments variable in: each) size > 0])
				ifTrue: [^true]]].
	^false!

classesHashingVariable
	"Those whose hash reads the variable, by itself or by asking a repaired object."
	| readers found |
	readers := IdentitySet new.
	classes do: [:each | readers addAll: (self readersIn: each)].
	found := IdentitySet new.
	CliBridgeCatalog new classes do: [:class |
		((class includesSelector: #hash) and: [(self platform isBaseClass: class) not and: [self doesHashOf: class send: readers]])
			ifTrue: [found add: class]].
	self changesOwnHash ifTrue: [found addAll: classes].
	^found!

changesOwnHash
	"Trying it finds what the code does not show, as with a hash of the print string."
	| objects before |
	(classes detect: [:each | (each whichClassIncludesSelector: #hash) ~~ (Object whichClassIncludesSelector: #hash)] ifNone: [nil]) isNil ifTrue: [^false].
	objects := assignments objects.
	before := objects collect: [:each | self hashOf: each].
	^assignments whileWritten: [(objects collect: [:each | self hashOf: each]) ~= before]!

hashOf: anObject
	"A damaged object may have none."
	^[anObject hash] on: Error do: [:error | error return: nil]!

readersIn: aClass
	"The selectors of the methods that read the variable, and of those that send one of these."
	| chain readers size |
	chain := self applicationChainOf: aClass.
	readers := IdentitySet new.
	chain do: [:each |
		((CliBridgeLayout slotsIn: each) includes: assignments variable) ifTrue: [readers addAll: (self platform readersOf: assignments variable in: each)]].
	[size := readers size.
	chain do: [:each |
		each selectorsAndMethodsDo: [:selector :method |
			(selector ~~ #hash and: [self does: method sendAny: readers]) ifTrue: [readers add: selector]]].
	readers size > size] whileTrue.
	readers remove: #hash ifAbsent: [nil].
	^readers!

doesHashOf: aClass send: readers
	| seen waiting method |
	seen := IdentitySet new.
	waiting := OrderedCollection with: #hash.
	[waiting isEmpty] whileFalse: [
		method := self method: waiting removeFirst of: aClass.
		method isNil ifFalse: [
			(self does: method sendAny: readers) ifTrue: [^true].
			(self platform messagesOf: method) do: [:each | (seen includes: each) ifFalse: [waiting add: (seen add: each)]]]].
	^false!

method: aSelector of: aClass
	| owner |
	owner := (aClass whichClassIncludesSelector: aSelector) ifNil: [^nil].
	^(self platform isBaseClass: owner) ifTrue: [nil] ifFalse: [owner compiledMethodAt: aSelector]!

does: aMethod sendAny: selectors
	^((self platform messagesOf: aMethod) detect: [:each | selectors includes: each] ifNone: [nil]) notNil!

applicationChainOf: aBehavior
	^(aBehavior allSuperclasses asArray copyWith: aBehavior) reject: [:each | self platform isCoreClass: (CliBridgeCatalog classOf: each)]!

hashedClasses
	| all |
	all := IdentitySet new.
	(Array with: Set with: Dictionary) do: [:each | all add: each; addAll: each allSubclasses].
	^all asArray reject: [:each |
		each == IdentitySet or: [each == IdentityDictionary or: [(each inheritsFrom: IdentitySet) or: [each inheritsFrom: IdentityDictionary]]]]! !

!CliBridgeKeyedCollections methodsFor: 'private'!

note: aCollection
	"One that cannot be enumerated is half made, or not the application's."
	| keys |
	keys := [(self keysOf: aCollection) select: [:each | self isSuspect: each depth: 2]] on: Error do: [:error | error return: #()].
	keys isEmpty ifFalse: [collections add: aCollection -> keys]!

keysOf: aCollection
	| keys |
	keys := OrderedCollection new.
	(aCollection isKindOf: Dictionary) ifTrue: [aCollection keysDo: [:each | keys add: each]] ifFalse: [aCollection do: [:each | keys add: each]].
	^keys!

isSuspect: aKey depth: depth
	"The hash of an array or an association comes from its parts."
	| class |
	class := self platform classOfObject: aKey.
	(class == SmallInteger or: [class == #hash class]) ifTrue: [^false].
	(depth > 0 and: [class == Array or: [class == OrderedCollection]]) ifTrue: [
		aKey do: [:each | (self isSuspect: each depth: depth - 1) ifTrue: [^true]].
		^false].
	(depth > 0 and: [class == Association]) ifTrue: [^self isSuspect: (Array with: aKey key with: aKey value) depth: depth].
	[class isNil or: [keyClasses includes: class]] whileFalse: [class := class superclass].
	^class notNil!

displaced
	^displaced ifNil: [displaced := (collections reject: [:each | self does: each key findAll: each value]) collect: [:each | each key]]!

does: aCollection findAll: keys
	keys do: [:each |
		((aCollection isKindOf: Dictionary) ifTrue: [aCollection includesKey: each] ifFalse: [aCollection includes: each]) ifFalse: [^false]].
	^true!

isDisplaced: anObject
	displaced do: [:each | each == anObject ifTrue: [^true]].
	^false! !

!CliBridgePlatform methodsFor: 'reading objects'!

classesHashingByBlock
	"The collections that do not ask a key for its hash."
	^#()! !
