CliBridgeChange subclass: #CliBridgeMethodChange
	instanceVariableNames: 'before after restored'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeMethodChange comment: 'Adds, replaces, reclassifies or deletes a method.'!

!CliBridgeMethodChange methodsFor: 'initialization'!

restore: aVersion
	"UNDO puts back a version, in place of a state from the wire."
	restored := aVersion! !

!CliBridgeMethodChange methodsFor: 'accessing'!

method
	^after method!

wasNew
	^before isNil!

target
	| selector |
	selector := arguments text: 'selector' ifAbsent: nil.
	(selector isNil and: [arguments has: 'after'])
		ifTrue: [selector := (CliBridgeScanner on: self sentText) readSelector].
	^super target, (arguments side = 'class' ifTrue: [' class>>'] ifFalse: ['>>']), (selector ifNil: ['?'])!

sentText
	^(self sent: 'after') text: 'text' ifAbsent: ''!

allowsUndeclared
	^restored notNil or: [super allowsUndeclared]!

keepsUndoCopy
	^restored isNil!

editsMethod
	^true! !

!CliBridgeMethodChange methodsFor: 'applying'!

apply
	| class present |
	class := self findClass.
	present := set edits at: (CliBridgeMethod named: self selector side: arguments side of: class).
	before := present state.
	self expectsAnything ifFalse: [self check].
	after := present nextFor: self.
	restored isNil ifTrue: [self editAsSent] ifFalse: [self editAsRestored].
	set edits add: after! !

!CliBridgeMethodChange methodsFor: 'describing'!

describePlaceIn: aJsonObject
	aJsonObject at: 'side' put: self method side; at: 'selector' put: self method selector.
	((arguments has: 'after') or: [restored notNil or: [after exists not]]) ifFalse: [aJsonObject at: 'kept' put: true]!

describeBefore
	^(before ifNil: [^nil]) describe!

describeAfter
	^(after state ifNil: [^nil]) describe!

whyIrreversible
	^(before isNil or: [after keepsSource]) ifTrue: [nil] ifFalse: [before inexact]! !

!CliBridgeMethodChange methodsFor: 'private'!

selector
	(arguments has: 'after') ifFalse: [^arguments word: 'selector'].
	^self selectorIn: (self sent: 'after') textIn: 'text' namedIn: arguments!

check
	| expected |
	expected := self sent: 'before'.
	((expected isNil or: [before isNil]) ifTrue: [expected == before] ifFalse: [before matches: expected textIn: 'text'])
		ifTrue: [^self].
	(self conflictWith: self describeBefore)
		at: 'current' put: (before isNil ifTrue: [nil] ifFalse: [before text]);
		throw!

is: aMethodState shownBy: aState textIn: aName
	"A client that knows nothing of exact writes a method back unchanged, too."
	| expected |
	expected := self sent: 'before'.
	((aState has: 'exact') or: [expected notNil and: [expected has: 'exact']])
		ifTrue: [^super is: aMethodState shownBy: aState textIn: aName].
	^aMethodState text = (CliBridgeText wireLines: self sentText)!

editAsSent
	(arguments has: 'after') ifFalse: [
		before isNil ifTrue: [self refuse: 'NOT_FOUND' because: 'Method not found: ', self selector].
		^after remove].
	self edit: after toBe: (self sent: 'after') textIn: 'text'.
	(before notNil and: [before exact size > 0 and: [after state exact isEmpty]]) ifTrue: [
		set warn: self target, ' had Latin-1 text or unusual line ends in its literals (', before exact,
			'). The new source has the usual ones.'].
	(after keepsSource and: [self needsNewBindings]) ifTrue: [after beStale]!

needsNewBindings
	"The same source is sent again once the names in it are defined."
	^before inexact isNil and: [(self platform undeclaredIn: after original compiled) size > 0]!

editAsRestored
	"After some time a method's source pointer may be stale, so its own source is compiled again."
	after keep: restored.
	restored isDecompiled ifFalse: [after beStale]! !
