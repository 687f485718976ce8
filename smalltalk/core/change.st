CliBridgeObject subclass: #CliBridgeChange
	instanceVariableNames: 'set arguments index className'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeChange comment: 'One change of a set: what it expects to find, and what it puts there. It remembers both states
as the image gives them, for the reply.'!

!CliBridgeChange class methodsFor: 'instance creation'!

in: aSet from: someArguments index: anInteger
	| kind |
	kind := #('method' 'class' 'comment' 'initializer' 'repair') indexOf: (someArguments word: 'kind').
	kind = 0 ifTrue: [self new badRequest: 'The argument kind must be method, class, comment, initializer or repair'].
	^(((Array with: CliBridgeMethodChange with: CliBridgeClassChange with: CliBridgeCommentChange with: CliBridgeInitializer)
		copyWith: CliBridgeRepair) at: kind) new
		setSet: aSet arguments: someArguments index: anInteger! !

!CliBridgeChange methodsFor: 'initialization'!

setSet: aSet arguments: someArguments index: anInteger
	set := aSet.
	arguments := someArguments.
	index := anInteger! !

!CliBridgeChange methodsFor: 'accessing'!

set
	^set!

index
	"From 0, as on the wire."
	^index!

target
	^arguments text: 'class' ifAbsent: '?'!

isForced
	^arguments flag: 'force'!

allowsUndeclared
	^arguments flag: 'allowUndeclared'!

allowsUndeclared: aName
	^self allowsUndeclared or: [set allowsUndeclaredGlobals and: [aName first isUppercase]]!

keepsUndoCopy
	^false!

editsMethod
	^false! !

!CliBridgeChange methodsFor: 'applying'!

checkAtEnd
	"Sent when all changes of the set have been applied, before its methods are compiled."
	^self!

checkUsers
	"Sent when the methods of the set are compiled, before they are installed."
	^self!

runFor: aRequest
	"Sent when all of the set is installed, before its tests."
	^self! !

!CliBridgeChange methodsFor: 'describing'!

describe
	| reply |
	reply := CliBridgeJsonObject new at: 'kind' put: (arguments at: 'kind'); at: 'class' put: className; yourself.
	self describePlaceIn: reply.
	^reply
		at: 'before' put: (self shorten: self describeBefore sentAs: 'before');
		at: 'after' put: (self shorten: self describeAfter sentAs: 'after');
		at: 'irreversible' putUnlessEmpty: self whyIrreversible;
		yourself!

describeWhole
	"For the history: both states in full, and what is needed to make the change again."
	| whole renamed |
	whole := CliBridgeJsonObject new at: 'kind' put: (arguments at: 'kind'); at: 'class' put: className; yourself.
	self describePlaceIn: whole.
	whole at: 'before' put: self describeBefore; at: 'after' put: self describeAfter; at: 'irreversible' putUnlessEmpty: self whyIrreversible.
	self isForced ifTrue: [whole at: 'force' put: true].
	(arguments flag: 'makeNameSpace') ifTrue: [whole at: 'makeNameSpace' put: true].
	(self allowsUndeclared or: [set allowsUndeclaredGlobals]) ifTrue: [whole at: 'allowUndeclared' put: true].
	renamed := (self sent: 'renamed') ifNil: [^whole].
	renamed values keysAndValuesDo: [:old :new |
		whole at: 'renamedVariable' put: (CliBridgeJsonObject new at: 'from' put: old; at: 'to' put: new; yourself)].
	^whole!

describePlaceIn: aJsonObject
	^self!

whyIrreversible
	^nil! !

!CliBridgeChange methodsFor: 'private'!

sent: aName
	^(arguments has: aName) ifTrue: [CliBridgeArguments on: (arguments at: aName)] ifFalse: [nil]!

expectsAnything
	^(self sent: 'before') notNil and: [(self sent: 'before') flag: 'unknown']!

findClass
	| class |
	class := set editableClassNamed: (arguments word: 'class').
	className := set catalog fullNameOf: class.
	^class!

conflictWith: aState
	^(CliBridgeRefusal code: 'CONFLICT' message: 'The code has changed since it was read') at: 'state' put: aState; yourself!

shorten: aState sentAs: aName
	^(set isBrief and: [aState notNil and: [self is: aState asSent: (arguments at: aName)]])
		ifTrue: [CliBridgeJsonObject new at: 'same' put: true; yourself]
		ifFalse: [aState]!

is: aValue asSent: sent
	"A client leaves out what is empty or false."
	sent isNil ifTrue: [^aValue == false or: [aValue class ~~ CliBridgeJsonObject and: [aValue ~~ true and: [aValue isEmpty]]]].
	(aValue isString or: [aValue isSymbol]) ifTrue: [^aValue asString = sent].
	(aValue == true or: [aValue == false]) ifTrue: [^aValue == sent].
	aValue class == CliBridgeJsonObject ifTrue: [^self isObject: aValue asSent: sent].
	(sent class == Array and: [sent size = aValue size]) ifFalse: [^false].
	1 to: sent size do: [:each | (self is: (aValue at: each) asSent: (sent at: each)) ifFalse: [^false]].
	^true!

isObject: aJsonObject asSent: sent
	(sent isKindOf: Dictionary) ifFalse: [^false].
	aJsonObject keysAndValuesDo: [:name :value | (self is: value asSent: (sent at: name ifAbsent: [nil])) ifFalse: [^false]].
	#('unknown' 'exact' 'inexact' 'decompiled' 'package' 'undoToken' 'commentExact') do: [:each |
		((aJsonObject at: each) isNil and: [(sent at: each ifAbsent: [nil]) notNil]) ifTrue: [^false]].
	^true!

edit: anEdit toBe: aState textIn: aName
	"Puts a method's state from the wire into an edit. The same text keeps the code, which may have no source."
	| present |
	present := anEdit state.
	anEdit protocol: (aState text: 'protocol' ifAbsent: nil) package: (aState text: 'package' ifAbsent: nil).
	(present notNil and: [self is: present shownBy: aState textIn: aName]) ifTrue: [^anEdit].
	(aState text: 'inexact' ifAbsent: nil) isNil
		ifFalse: [self refuse: 'REFUSED' because: 'This code cannot be brought back: ', (aState text: 'inexact')].
	anEdit source: (CliBridgeSource fromText: (aState text: aName) exact: (aState text: 'exact' ifAbsent: '')).
	^anEdit!

is: aMethodState shownBy: aState textIn: aName
	^aMethodState text = (CliBridgeText wireLines: (aState text: aName ifAbsent: ''))
		and: [aMethodState exact = (aState text: 'exact' ifAbsent: '')]!

selectorIn: aState textIn: aName namedIn: someArguments
	"A method without source has no signature to read."
	| given selector |
	given := someArguments text: 'selector' ifAbsent: nil.
	selector := (CliBridgeScanner on: (aState text: aName ifAbsent: '')) readSelector.
	(given notNil and: [(aState at: aName) = CliBridgeMethodState new text]) ifTrue: [^given].
	selector isNil ifTrue: [self platform compileError: 'The source must begin with the method''s signature'].
	(given ifNil: [selector]) = selector ifFalse: [self platform compileError: 'The source is for ', selector, ', not for ', given].
	^selector! !

CliBridgeChange subclass: #CliBridgeCommentChange
	instanceVariableNames: 'before after'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCommentChange comment: 'Sets the comment of a class.'!

!CliBridgeCommentChange class methodsFor: 'describing'!

describe: aString
	| source |
	source := CliBridgeSource ofComment: aString.
	^CliBridgeJsonObject new at: 'text' put: source text; at: 'exact' putUnlessEmpty: source exact; yourself! !

!CliBridgeCommentChange methodsFor: 'applying'!

apply
	| class |
	class := self findClass.
	before := (self platform commentOf: class) asString.
	self expectsAnything ifFalse: [self check: self describeBefore].
	after := (self sent: 'after') isNil
		ifTrue: ['']
		ifFalse: [CliBridgeSource
			fromText: ((self sent: 'after') text: 'text' ifAbsent: '')
			exact: ((self sent: 'after') text: 'exact' ifAbsent: '')].
	set comment: class with: after.
	after := (self platform commentOf: class) asString! !

!CliBridgeCommentChange methodsFor: 'describing'!

describeBefore
	^self class describe: before!

describeAfter
	^self class describe: after! !

!CliBridgeCommentChange methodsFor: 'private'!

check: aState
	"No comment and an empty one are the same."
	| expected |
	expected := (self sent: 'before') ifNil: [CliBridgeArguments on: Dictionary new].
	((CliBridgeText wireLines: (expected text: 'text' ifAbsent: '')) = (aState at: 'text')
		and: [(expected text: 'exact' ifAbsent: (aState at: 'exact')) = (aState at: 'exact')])
			ifFalse: [(self conflictWith: aState) at: 'current' put: (aState at: 'text'); throw]! !
