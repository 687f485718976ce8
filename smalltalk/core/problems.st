CliBridgeObject subclass: #CliBridgeProblems
	instanceVariableNames: 'entries lostNames users'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeProblems comment: 'All that keeps the methods of a change set from compiling: errors in new source, and methods
that still use a variable that the set has taken away.'!

!CliBridgeProblems methodsFor: 'initialization'!

initialize
	entries := OrderedCollection new.
	lostNames := Set new.
	users := Dictionary new! !

!CliBridgeProblems methodsFor: 'collecting'!

noteLost: names
	lostNames addAll: names!

check: anEdit
	[anEdit check] on: CliBridgeRefusal do: [:refusal | self add: refusal for: anEdit]!

add: aRefusal target: aLabel source: aString change: aChange
	| line lines |
	lines := CliBridgeText split: (CliBridgeSource ofCode: aString) text at: (Character value: 10).
	line := ((self lineOf: aRefusal in: lines) max: 1) min: lines size.
	entries add: aRefusal -> (CliBridgeJsonObject new
		at: 'index' put: aChange index;
		at: 'target' put: aLabel;
		at: 'message' put: (aRefusal reply at: 'message');
		at: 'line' put: line;
		at: 'text' put: (CliBridgeText cut: (lines at: line) to: 200);
		yourself)! !

!CliBridgeProblems methodsFor: 'refusing'!

refuseIfAny: namesTargets
	| refusal first |
	users isEmpty ifFalse: [self refuseUsers].
	entries isEmpty ifTrue: [^self].
	refusal := entries first key.
	first := entries first value.
	namesTargets ifTrue: [refusal := refusal prefixedBy: (first at: 'target'), ': '].
	entries size > 1 ifTrue: [
		refusal reply at: 'message' replace: (refusal reply at: 'message'), ' (and ', (entries size - 1) printString, ' more)'].
	(refusal prefixedBy: '')
		at: 'index' put: (first at: 'index');
		at: 'problems' put: (entries collect: [:each | each value]);
		throw! !

!CliBridgeProblems methodsFor: 'private'!

add: aRefusal for: anEdit
	| label lost |
	label := anEdit method label.
	lost := (anEdit keepsSource and: [anEdit source notNil]) ifTrue: [self lostNamesIn: anEdit] ifFalse: [#()].
	lost isEmpty ifTrue: [^self add: aRefusal target: label source: (anEdit source ifNil: ['']) change: anEdit change].
	lost do: [:each | (users at: each ifAbsent: [users at: each put: OrderedCollection new]) add: label]!

lostNamesIn: anEdit
	| visible |
	visible := CliBridgeLayout namesSeenBy: anEdit method behavior.
	^(CliBridgeScanner on: anEdit source) words select: [:each | (lostNames includes: each) and: [(visible includes: each) not]]!

refuseUsers
	self refuse: 'REFUSED' because: (CliBridgeText
		join: ((CliBridgeText sort: users keys) collect: [:each |
			'The variable ', each, ' is still used by ', (CliBridgeLeftovers list: (CliBridgeText sort: (users at: each)))])
		with: '. ')!

lineOf: aRefusal in: lines
	"A compiler gives the line in its message. An undeclared name is looked for."
	| words |
	words := CliBridgeText words: ((aRefusal reply at: 'message') collect: [:each |
		(each = $: or: [each = $,]) ifTrue: [Character space] ifFalse: [each]]).
	words size < 3 ifTrue: [^1].
	(words first = 'Line' and: [CliBridgeText isDigits: (words at: 2)]) ifTrue: [^CliBridgeText integerFrom: (words at: 2)].
	words first = 'Undeclared' ifFalse: [^1].
	^(CliBridgeScanner on: (CliBridgeText join: lines with: CliBridgeText lf)) lineOfWord: (words at: 3)! !
