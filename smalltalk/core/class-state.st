CliBridgeObject subclass: #CliBridgeClassState
	instanceVariableNames: 'definition superclassPath methods key inheritsIndexing'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeClassState comment: 'A class as the wire shows it at one point of a change set: its definition and comment, and
where the change makes or deletes it, its methods.'!

!CliBridgeClassState class methodsFor: 'instance creation'!

of: aClass in: aCatalog
	^self new setClass: aClass catalog: aCatalog! !

!CliBridgeClassState methodsFor: 'initialization'!

setClass: aClass catalog: aCatalog
	definition := CliBridgeDefinition describe: aClass in: aCatalog.
	superclassPath := CliBridgeCatalog pathIn: (aClass superclass isNil ifTrue: ['nil'] ifFalse: [aCatalog fullNameOf: aClass superclass]).
	inheritsIndexing := aClass superclass notNil
		and: [(CliBridgeDefinition of: aClass) hasIndexingOf: (CliBridgeDefinition of: aClass superclass)]!

methods: someEdits
	methods := someEdits!

key: aString
	key := aString! !

!CliBridgeClassState methodsFor: 'accessing'!

whyIrreversible
	| lost |
	lost := methods select: [:each | each state inexact notNil].
	lost isEmpty ifTrue: [^nil].
	^(CliBridgeLeftovers list: (lost collect: [:each | each method label])), ': ', lost first state inexact! !

!CliBridgeClassState methodsFor: 'comparing'!

matches: expected
	^(self hasSuperclass: (expected text: 'superclass' ifAbsent: nil))
		and: [(self has: 'instanceVariables' asIn: expected)
		and: [(self has: 'classInstanceVariables' asIn: expected)
		and: [(CliBridgeText sort: (expected texts: 'classVariables')) = (definition at: 'classVariables')
		and: [(expected text: 'category' ifAbsent: '') = (definition at: 'category')
		and: [(self hasShape: (expected text: 'shape' ifAbsent: ''))
		and: [(self has: 'package' unlessAbsentIn: expected)
		and: [methods isNil or: [(expected has: 'methods') not or: [self hasContentsOf: expected]]]]]]]]]! !

!CliBridgeClassState methodsFor: 'describing'!

describe
	| described |
	described := CliBridgeJsonObject new.
	definition keysAndValuesDo: [:name :value | described at: name put: value].
	methods isNil ifFalse: [described at: 'methods' put: (methods collect: [:each | self describeMethod: each])].
	^CliBridgeJsonObject new at: 'definition' put: described; at: 'undoToken' putUnlessEmpty: key; yourself! !

!CliBridgeClassState methodsFor: 'private'!

hasShape: aString
	"An earlier change of the set may have given the class the indexing of its superclass."
	^aString = (definition at: 'shape')
		or: [inheritsIndexing and: [(self withoutIndexing: aString) = (self withoutIndexing: (definition at: 'shape'))]]!

withoutIndexing: aShape
	^((CliBridgeText split: aShape at: $;) asArray collect: [:each | CliBridgeText trim: each])
		reject: [:each | each isEmpty or: [CliBridgeText does: each startWith: 'indexed:']]!

hasSuperclass: aName
	^aName isNil or: [aName = superclassPath last or: [(CliBridgeCatalog pathIn: aName) = superclassPath]]!

has: aName asIn: expected
	^(expected texts: aName) = ((definition at: aName) collect: [:each | each asString])!

has: aName unlessAbsentIn: expected
	^(definition at: aName) isNil or: [(expected text: aName ifAbsent: (definition at: aName)) = (definition at: aName)]!

hasContentsOf: expected
	| states state |
	((CliBridgeText wireLines: (expected text: 'comment' ifAbsent: '')) = (definition at: 'comment')
		and: [(expected list: 'methods') size = methods size]) ifFalse: [^false].
	states := Dictionary new.
	methods do: [:each | states at: each method side, ' ', each method selector put: each state].
	(expected objects: 'methods') do: [:each |
		state := states removeKey: (each side ifNil: ['instance']), ' ', (self selectorIn: each) ifAbsent: [^false].
		(state matches: each textIn: 'source') ifFalse: [^false]].
	^true!

selectorIn: aMethodShape
	^(aMethodShape text: 'selector' ifAbsent: nil)
		ifNil: [(CliBridgeScanner on: (aMethodShape text: 'source')) readSelector ifNil: ['']]!

describeMethod: anEdit
	^anEdit state describeIn: (CliBridgeJsonObject new
		at: 'class' put: (definition at: 'name');
		at: 'selector' put: anEdit method selector;
		at: 'side' put: anEdit method side;
		at: 'fullName' put: (definition at: 'fullName');
		yourself)! !
