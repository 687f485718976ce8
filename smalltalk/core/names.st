CliBridgeObject subclass: #CliBridgeNames
	instanceVariableNames: 'set scopes newClasses oldClassNames isChecked postponed'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeNames comment: 'Finds the methods that a change set leaves as they are, but that mean something else afterwards
because a name has come or gone. What is certain needs force, and the rest is a warning.'!

!CliBridgeNames class methodsFor: 'instance creation'!

of: aChangeSet
	^self new setChangeSet: aChangeSet! !

!CliBridgeNames class methodsFor: 'testing'!

isProxy: aClass
	"Whether the application has given it a doesNotUnderstand: of its own."
	^(aClass includesSelector: #doesNotUnderstand:) and: [(CliBridgeCatalog isBridge: aClass) not
		and: [(self platform isBaseClass: (CliBridgeCatalog classOf: aClass)) not]]! !

!CliBridgeNames methodsFor: 'initialization'!

setChangeSet: aChangeSet
	set := aChangeSet.
	isChecked := false.
	postponed := OrderedCollection new.
	scopes := IdentityDictionary new.
	newClasses := OrderedCollection new.
	oldClassNames := OrderedCollection new! !

!CliBridgeNames methodsFor: 'collecting'!

noteScopeOf: aClass
	"Sent before the class is redefined."
	(aClass allSubclasses asArray copyWith: aClass) do: [:class |
		(Array with: class with: class class) do: [:each |
			(scopes includesKey: each) ifFalse: [scopes at: each put: (CliBridgeLayout namesSeenBy: each)]]]!

noteNewNameOf: aClass
	newClasses add: aClass!

oldClassNames
	^oldClassNames asArray!

warnLater: aBlock
	"For a sentence that takes too long while the application is held. The block may answer nil."
	postponed add: aBlock!

checkAgain
	isChecked := false!

noteOldName: aSymbol
	oldClassNames add: aSymbol! !

!CliBridgeNames methodsFor: 'checking'!

checkOnce
	"Sent when the methods of the set are compiled, before they are installed."
	| reasons first |
	isChecked ifTrue: [^self].
	isChecked := true.
	reasons := OrderedCollection new.
	set edits all do: [:edit |
		(self changedNamesIn: edit) do: [:each |
			(edit change isForced or: [set takesBack]) ifTrue: [set warn: each, '.'] ifFalse: [reasons add: each. first := first ifNil: [edit change]]]].
	reasons isEmpty ifTrue: [^self].
	(CliBridgeRefusal code: 'REFUSED' message: (CliBridgeText join: reasons with: '. '))
		at: 'index' put: first index;
		at: 'needsForce' put: true;
		throw!

warn
	(postponed collect: [:each | each value]) do: [:each | each isNil ifFalse: [set warn: each]].
	self warnOfHiddenGlobals; warnOfNamesakes; warnOfProxies; warnOfReflection! !

!CliBridgeNames methodsFor: 'variables'!

changedNamesIn: anEdit
	"A sentence for each name that was a global or came from a pool, and is a variable of the class now, or the reverse."
	| before after label undeclared kept dropped |
	(anEdit keepsSource and: [anEdit isStale and: [anEdit exists and: [anEdit change notNil]]]) ifFalse: [^#()].
	before := scopes at: anEdit method behavior ifAbsent: [^#()].
	after := CliBridgeLayout namesSeenBy: anEdit method behavior.
	label := anEdit method label.
	undeclared := (self platform undeclaredIn: anEdit original compiled) collect: [:each | each asString].
	kept := self variablesIn: anEdit trial.
	dropped := self namesOf: ((self variablesIn: anEdit original compiled) reject: [:each | kept includes: each]).
	^((dropped
		select: [:each | (after includes: each) and: [(before includes: each) not and: [(undeclared includes: each) not]]])
		collect: [:each | 'In ', label, ', the variable ', each, ' hides the ', (self kindOf: each), ' that the name has meant so far']),
	(((self namesOf: kept) select: [:each | (before includes: each) and: [(after includes: each) not]])
		collect: [:each | 'In ', label, ', ', each, ' means a ', (self kindOf: each), ' once the variable is gone']),
	((dropped select: [:each | (before includes: each) and: [(after includes: each) and: [self hasOtherParent: anEdit method behavior]]])
		collect: [:each | 'In ', label, ', ', each, ' means another class variable under the new superclass'])!

hasOtherParent: aBehavior
	^(set guard formerParents keys detect: [:each | aBehavior == each or: [aBehavior inheritsFrom: each]] ifNone: [nil]) notNil!

variablesIn: aCompiledMethod
	| variables variable |
	variables := IdentitySet new.
	aCompiledMethod isNil ifTrue: [^variables].
	(self platform literalsOf: aCompiledMethod) do: [:each |
		variable := self platform variableIn: each.
		(variable notNil and: [variable key notNil]) ifTrue: [variables add: variable]].
	^variables!

namesOf: variables
	^CliBridgeText sort: (variables asArray collect: [:each | each key asString]) asSet!

kindOf: aName
	^(self isGlobal: aName) ifTrue: ['global'] ifFalse: ['pool variable']!

isGlobal: aName
	^(self platform globals includesKey: aName asSymbol) or: [(self platform classesNamed: aName) size > 0]!

warnOfHiddenGlobals
	| seen |
	seen := Set new.
	scopes keysAndValuesDo: [:behavior :before |
		(CliBridgeLayout namesSeenBy: behavior) do: [:each |
			((before includes: each) not and: [self isGlobal: each]) ifTrue: [seen add: each]]].
	(CliBridgeText sort: seen) do: [:each | set warn: 'The variable ', each, ' hides the global of that name from its class.']!

isNewVariable: aName in: aBehavior
	^((scopes at: aBehavior ifAbsent: [^false]) includes: aName) not!

lostVariables
	| lost after |
	lost := Set new.
	scopes keysAndValuesDo: [:behavior :before |
		after := CliBridgeLayout namesSeenBy: behavior.
		before do: [:each | (after includes: each) ifFalse: [lost add: each]]].
	^lost! !

!CliBridgeNames methodsFor: 'classes'!

warnOfNamesakes
	"Compiled code keeps the class that it has. So the meaning changes later, when somebody edits the method."
	newClasses do: [:class |
		(self platform classesNamed: (CliBridgeCatalog labelOf: class)) do: [:other |
			(other == class or: [set isDeleted: other]) ifFalse: [self warnOf: class hiding: other]]]!

warnOf: aClass hiding: another
	| users |
	users := ((CliBridgeReferences in: set catalog) toClass: another) select: [:each |
		(self platform spaceOf: each owner) == (self platform spaceOf: aClass) and: [(self isNewSource: each) not]].
	users isEmpty ifTrue: [^self].
	set warn: (set catalog fullNameOf: aClass), ' hides ', (set catalog fullNameOf: another), ' from ',
		(CliBridgeLeftovers list: (users collect: [:each | each label])), ', once that is compiled again.'!

isNewSource: aMethod
	^((set edits existingAt: aMethod) ifNil: [^false]) keepsSource not! !

!CliBridgeNames methodsFor: 'proxies'!

warnOfProxies
	"A new method takes a message that doesNotUnderstand: has had so far."
	| proxies found |
	proxies := IdentityDictionary new.
	set edits all do: [:edit |
		(edit exists and: [edit original compiled isNil and: [(newClasses includes: edit method owner) not]]) ifTrue: [
			found := proxies at: edit method behavior ifAbsent: [proxies at: edit method behavior put: (self proxiesAround: edit method behavior)].
			found isEmpty ifFalse: [self warnOf: edit method takenFrom: found]]]!

proxiesAround: aBehavior
	^(aBehavior allSuperclasses asArray, (aBehavior allSubclasses asArray copyWith: aBehavior)) select: [:each | self class isProxy: each]!

warnOf: aMethod takenFrom: proxies
	| selector senders |
	selector := aMethod selector asSymbol.
	(aMethod behavior superclass notNil and: [(aMethod behavior superclass whichClassIncludesSelector: selector) notNil]) ifTrue: [^self].
	senders := (set catalog methodsIn: set catalog classes selectedBy: [:behavior | self platform sendersOf: selector in: behavior])
		reject: [:each | (CliBridgeCatalog isBridge: each behavior) or: [self isNewSource: each]].
	senders isEmpty ifTrue: [^self].
	set warn: aMethod label, ' now takes #', selector, ' from doesNotUnderstand: in ',
		(CliBridgeLeftovers list: (proxies collect: [:each | CliBridgeCatalog labelOf: each])), '. It is sent by ',
		(CliBridgeLeftovers list: (senders collect: [:each | each label])), '.'! !

!CliBridgeNames methodsFor: 'reflection'!

warnOfReflection
	"The system's own code cannot know the application's names, so it is not searched."
	| names found |
	names := Dictionary new.
	self lostVariables do: [:each | names at: each put: #variable].
	set edits all do: [:each | (each removesMethod and: [each change notNil and: [each change editsMethod]])
		ifTrue: [names at: each method selector put: #selector]].
	oldClassNames do: [:each | (self isGlobal: each asString) ifFalse: [names at: each asString put: #class]].
	names isEmpty ifTrue: [^self].
	found := Dictionary new.
	set catalog classes do: [:class |
		((set isDeleted: class) or: [(CliBridgeCatalog isBridge: class) or: [self platform isBaseClass: class]])
			ifFalse: [self find: names in: class noting: found; find: names in: class class noting: found]].
	(CliBridgeText sort: found keys) do: [:each |
		set warn: 'The ', (names at: each), ' ', each, ' is gone, but may still be reached by name from ',
			(CliBridgeLeftovers list: (CliBridgeText sort: (found at: each))), '.']!

find: names in: aBehavior noting: found
	aBehavior selectorsAndMethodsDo: [:selector :method |
		self textsIn: (self platform literalsOf: method) depth: 5 do: [:text |
			(self may: method reach: (names at: text asString ifAbsent: [nil]) by: text) ifTrue: [
				(found at: text asString ifAbsent: [found at: text asString put: Set new]) add: (CliBridgeMethod named: selector asString in: aBehavior) label]]]!

may: aMethod reach: aKind by: aText
	"A selector's symbol counts among its senders. The name of a variable is often a plain word, or a selector."
	aKind isNil ifTrue: [^false].
	aKind == #selector ifTrue: [^aText isSymbol not].
	^aKind == #class or: [((self platform messagesOf: aMethod)
		detect: [:each | #(#instVarNamed: #instVarNamed:put: #classPool #allInstVarNames #instVarNames) includes: each]
		ifNone: [nil]) notNil]!

textsIn: literals depth: aDepth do: aBlock
	| each |
	1 to: literals size do: [:index |
		each := literals at: index.
		(each class == Array and: [aDepth > 0]) ifTrue: [self textsIn: each depth: aDepth - 1 do: aBlock].
		(each isString or: [each isSymbol]) ifTrue: [aBlock value: each]]! !

!CliBridgeLeftovers methodsFor: 'collecting'!

beginStage
	"The next changes of the set may add users of a name, or take them away."
	users := nil.
	nameChecks checkAgain! !

!CliBridgePlatform methodsFor: 'deleting classes'!

lend: aSymbol to: aClassOrNil
	"Sets what compiled code finds under the former name of a class, while that name still waits for the next class."
	^self! !

!CliBridgePlatform methodsFor: 'the base system'!

isBaseClass: aClass
	"Whether it came with the Smalltalk system, and not with the application."
	^self isSystemClass: aClass!

isBaseMethod: aMethod
	"Likewise. An extension is the application's."
	^(self isBaseClass: aMethod owner) and: [(CliBridgeText does: aMethod protocol startWith: '*') not]! !
