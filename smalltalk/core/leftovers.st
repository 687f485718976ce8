CliBridgeObject subclass: #CliBridgeLeftovers
	instanceVariableNames: 'set sentences departed users nameChecks specials filter stillUsed userMethods'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLeftovers comment: 'What a change set leaves behind, as warnings: senders of deleted methods, users and instances
of deleted classes, messages that nothing implements, and processes that are inside replaced methods.'!

!CliBridgeLeftovers class methodsFor: 'instance creation'!

of: aChangeSet
	^self new setChangeSet: aChangeSet! !

!CliBridgeLeftovers class methodsFor: 'wording'!

list: names
	| all |
	all := names asArray.
	all size <= 20 ifTrue: [^CliBridgeText join: all with: ', '].
	^(CliBridgeText join: (all copyFrom: 1 to: 20) with: ', '), ' and ', (all size - 20) printString, ' more'!

count: anInteger of: singular plural: plural
	^anInteger printString, ' ', (anInteger = 1 ifTrue: [singular] ifFalse: [plural])! !

!CliBridgeLeftovers methodsFor: 'initialization'!

setChangeSet: aChangeSet
	set := aChangeSet.
	sentences := OrderedCollection new.
	departed := OrderedCollection new.
	stillUsed := IdentityDictionary new.
	nameChecks := CliBridgeNames of: aChangeSet! !

!CliBridgeLeftovers methodsFor: 'collecting'!

warn: aString
	sentences add: aString!

noteName: aSymbol of: aClass
	"The class is deleted or renamed."
	departed add: aSymbol -> aClass.
	nameChecks noteOldName: aSymbol! !

!CliBridgeLeftovers methodsFor: 'accessing'!

nameChecks
	^nameChecks!

usersOf: aClassName
	users isNil ifTrue: [users := self findUsers].
	^CliBridgeText sort: (users at: aClassName ifAbsent: [#()])!

methodsUsingOldNames
	users isNil ifTrue: [users := self findUsers].
	^userMethods asArray!

isStillUsed: aDeletedClass
	^stillUsed at: aDeletedClass ifAbsent: [
		stillUsed at: aDeletedClass put: ((CliBridgeObjectPaths heldAmong: [self platform instancesOf: aDeletedClass]) notNil
			or: [CliBridgeLiveCode existsWhere: [:code | (CliBridgeCatalog classOf: code behavior) == aDeletedClass]])]!

hasValuesOf: aClass
	^(self platform instancesOf: aClass) size > 0
		or: [((self platform classVariableBindingsOf: aClass) detect: [:each | each value ~~ nil] ifNone: [nil]) notNil
		or: [((Object class allInstVarNames size + 1 to: aClass class allInstVarNames size)
			detect: [:index | (aClass instVarAt: index) ~~ nil]
			ifNone: [nil]) notNil]]!

warnings
	| edits |
	edits := set edits all select: [:each | set isLive: each method owner].
	self warnOfUndeclared: edits; warnOfUnimplemented: edits; warnOfSenders: edits; warnOfUsers; warnOfInstances; warnOfProcesses: edits.
	nameChecks warn.
	sentences addAll: set guard warnings.
	sentences size <= 100 ifTrue: [^sentences].
	^(sentences asArray copyFrom: 1 to: 100) copyWith: (sentences size - 100) printString, ' more warnings are left out.'!

lendNameOf: aClass
	"Sent before the application runs again. Old code that is still running must find the class at every moment."
	departed do: [:each | each value == aClass ifTrue: [self platform lend: each key to: aClass]]!

releaseNames
	"A name that no method uses need not wait for another class."
	departed do: [:each |
		(self usersOf: each key) isEmpty ifTrue: [self release: each] ifFalse: [self platform lend: each key to: nil]]! !

!CliBridgeLeftovers methodsFor: 'warning'!

warnOfUndeclared: edits
	edits do: [:each |
		each undeclared isEmpty ifFalse: [
			self warn: each method label, ' uses ', (self class list: (CliBridgeText sort: each undeclared asSet)), ', which nothing declares.']]!

warnOfUnimplemented: edits
	| sent missing |
	sent := (edits select: [:each | each trial notNil and: [each keepsSource not]])
		collect: [:each | each -> (self platform messagesOf: each trial)].
	missing := IdentitySet new.
	sent do: [:each | missing addAll: each value].
	self removeImplementedFrom: missing.
	sent do: [:each | self warnOf: (each value asArray select: [:one | missing includes: one]) sentBy: each key]!

warnOf: selectors sentBy: anEdit
	selectors isEmpty ifTrue: [^self].
	self warn: anEdit method label, ' sends ', (self class list: ((CliBridgeText sort: selectors) collect: [:each | '#', each])),
		', which no class implements.'!

warnOfSenders: edits
	"A method that a superclass takes over leaves no sender in the lurch."
	| gone selectors senders |
	gone := edits select: [:each | each removesMethod and: [(self is: each method selector understoodBy: each method behavior) not]].
	gone isEmpty ifTrue: [^self].
	selectors := IdentitySet new.
	gone do: [:each | selectors add: each method selector asSymbol].
	senders := self sendersOf: selectors.
	selectors := IdentitySet new addAll: senders keys; yourself.
	self removeImplementedFrom: selectors.
	gone do: [:each |
		self
			warnOf: each method
			sentBy: (senders at: each method selector asSymbol ifAbsent: [#()])
			isLast: (selectors includes: each method selector asSymbol)]!

warnOf: aMethod sentBy: allLabels isLast: isLast
	"The bridge sends its messages only to the system's classes."
	| labels |
	labels := (self platform isBaseClass: aMethod owner)
		ifTrue: [allLabels]
		ifFalse: [allLabels reject: [:each | CliBridgeText does: each startWith: 'CliBridge']].
	labels isEmpty ifTrue: [^self].
	self warn: aMethod label, ' is gone, but #', aMethod selector, ' is still sent by ', (self class list: (CliBridgeText sort: labels)),
		(isLast ifTrue: ['.'] ifFalse: ['. Other classes implement it too.'])!

warnOfProcesses: edits
	| deleted |
	deleted := (departed collect: [:each | each value]) select: [:each | set isDeleted: each].
	self server shield: [sentences addAll: (CliBridgeOldCode edits: edits deleted: deleted) warnings]!

warnOfUsers
	(CliBridgeText sort: (departed collect: [:each | each key]) asSet) do: [:name |
		(self usersOf: name asSymbol) isEmpty
			ifFalse: [self warn: 'No class is named ', name, ' now, but it is still used by ', (self class list: (self usersOf: name asSymbol)), '.']]!

warnOfInstances
	| classes count |
	classes := (departed collect: [:each | each value]) asSet
		select: [:each | (set isDeleted: each) and: [(self platform instancesOf: each) size > 0]].
	classes isEmpty ifFalse: [self platform collectGarbage].
	classes do: [:each |
		count := (self platform instancesOf: each) size.
		count = 0 ifFalse: [
			self warn: (CliBridgeCatalog labelOf: each), ' is gone, but still has ', (self class count: count of: 'live instance' plural: 'live instances'), '.']]! !

!CliBridgeLeftovers methodsFor: 'private'!

release: aNameAndClass
	set transaction onCommit: [self platform release: aNameAndClass key to: aNameAndClass value]!

behaviorsDo: aBlock
	set catalog classes do: [:each | (set isDeleted: each) ifFalse: [aBlock value: each; value: each class]]!

methodsDo: aBlock
	"With the code that the set leaves, whether that is installed yet or not."
	self behaviorsDo: [:behavior |
		(set edits touches: behavior)
			ifTrue: [self in: behavior editedMethodsDo: aBlock]
			ifFalse: [behavior selectorsAndMethodsDo: [:selector :method | aBlock value: behavior value: selector value: method]]]!

in: aBehavior editedMethodsDo: aBlock
	| method |
	(set edits selectorsIn: aBehavior) do: [:each |
		method := set edits compiledAt: (CliBridgeMethod named: each in: aBehavior).
		method isNil ifFalse: [aBlock value: aBehavior value: each value: method]]!

note: aBehavior selector: aSelector under: aKey in: aDictionary
	(aDictionary at: aKey ifAbsent: [aDictionary at: aKey put: Set new])
		add: (CliBridgeMethod named: aSelector asString in: aBehavior) label!

findUsers
	| found names variable platform |
	found := IdentityDictionary new.
	userMethods := OrderedCollection new.
	names := IdentitySet new addAll: (departed collect: [:each | each key]); yourself.
	platform := self platform.
	self methodsDo: [:behavior :selector :method |
		(platform literalsOf: method) do: [:literal |
			variable := platform variableIn: literal.
			(variable notNil and: [(names includes: variable key) and: [(self isOrphaned: variable)
				and: [(CliBridgeLayout does: behavior see: variable key) not]]])
				ifTrue: [
					userMethods add: (CliBridgeMethod named: selector asString in: behavior).
					self note: behavior selector: selector under: variable key in: found]]].
	^found!

isOrphaned: aVariable
	"Another class may have the name by now, or in another name space."
	^aVariable value isNil
		ifTrue: [(self platform classesNamed: aVariable key asString) isEmpty or: [Undeclared includesKey: aVariable key]]
		ifFalse: [(departed detect: [:each | each value == aVariable value and: [each key == aVariable key]] ifNone: [nil]) notNil
			and: [(set isDeleted: aVariable value) or: [(self platform symbolOf: aVariable value) ~~ aVariable key]]]!

sendersOf: selectors
	"The dialect's own search is quicker for a few selectors, and one pass for many."
	| found platform |
	found := IdentityDictionary new.
	platform := self platform.
	specials := platform specialSelectorsAmong: selectors.
	filter := platform filterFor: selectors.
	selectors size > 4
		ifTrue: [self methodsDo: [:behavior :selector :method | self note: behavior selector: selector sending: selectors by: method in: found]]
		ifFalse: [self behaviorsDo: [:each | self in: each noteSendersOf: selectors in: found]].
	^found!

in: aBehavior noteSendersOf: selectors in: found
	(set edits touches: aBehavior) ifTrue: [
		^self in: aBehavior editedMethodsDo: [:behavior :selector :method |
			self note: behavior selector: selector sending: selectors by: method in: found]].
	selectors do: [:sent |
		(self platform sendersOf: sent in: aBehavior) do: [:each | self note: aBehavior selector: each under: sent in: found]]!

note: aBehavior selector: aSelector sending: selectors by: aMethod in: found
	(self platform mayName: filter in: aMethod) ifTrue: [
		(self platform symbolsOf: aMethod) do: [:each | (selectors includes: each) ifTrue: [self note: aBehavior selector: aSelector under: each in: found]]].
	specials size = 0 ifTrue: [^self].
	(self platform specialMessagesOf: aMethod among: specials)
		do: [:each | (selectors includes: each) ifTrue: [self note: aBehavior selector: aSelector under: each in: found]]!

is: aSelector understoodBy: aBehavior
	^aBehavior notNil and: [
		(set edits compiledAt: (CliBridgeMethod named: aSelector in: aBehavior)) notNil
			or: [self is: aSelector understoodBy: aBehavior superclass]]!

removeImplementedFrom: selectors
	"Most selectors are the set's own or those of the basic classes, so these come first."
	set edits all do: [:each | each exists ifTrue: [selectors remove: each method selector asSymbol ifAbsent: [nil]]].
	(Array with: Object with: Number with: OrderedCollection with: String) do: [:each | self remove: selectors implementedFrom: each].
	selectors isEmpty ifTrue: [^self].
	self behaviorsDo: [:each |
		self remove: selectors implementedBy: each.
		selectors isEmpty ifTrue: [^self]]!

remove: selectors implementedFrom: aClass
	aClass isNil ifFalse: [self remove: selectors implementedBy: aClass; remove: selectors implementedFrom: aClass superclass]!

remove: selectors implementedBy: aBehavior
	(selectors size > 8 ifTrue: [aBehavior selectors] ifFalse: [selectors asArray]) do: [:each |
		((selectors includes: each) and: [(aBehavior includesSelector: each)
			and: [(set edits compiledAt: (CliBridgeMethod named: each asString in: aBehavior)) notNil]])
				ifTrue: [selectors remove: each ifAbsent: [nil]]]! !
