CliBridgeScanner subclass: #CliBridgeCodeSize
	instanceVariableNames: 'statements tokens outer literalDepth'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCodeSize comment: 'Measures how deep a compiler would have to recurse for some source. It goes one level down for
each statement, for each token of a statement, and some more for each bracket. A compiler that is part of the virtual
machine ends the image when its stack is full.'!

!CliBridgeCodeSize class methodsFor: 'checking'!

check: aString
	(self allows: aString) ifTrue: [^self].
	self basicNew refuse: 'TOO_LARGE' because:
		'The code is too large for the compiler: more than 20000 statements or tokens in a row, or 2000 brackets inside each other. Split it into methods'!

allows: aString
	^aString size <= 2000 or: [(self on: aString) staysWithin: 20000]! !

!CliBridgeCodeSize methodsFor: 'measuring'!

staysWithin: aDepth
	"Statements has the depth at which the present statement began."
	statements := tokens := literalDepth := 0.
	outer := OrderedCollection new.
	[self atEnd] whileFalse: [
		self readToken.
		statements + tokens > aDepth ifTrue: [^false]].
	^true! !

!CliBridgeCodeSize methodsFor: 'private'!

readToken
	"The elements of a literal array cost nothing. The time for a number grows with the square of its length."
	| first start |
	first := source at: position.
	start := position.
	(CliBridgeText isWordCharacter: first)
		ifTrue: [[CliBridgeText isWordCharacter: self peek] whileTrue: [position := position + 1]]
		ifFalse: [self skipToken].
	((CliBridgeText isBlank: first) or: [first = $"]) ifTrue: [^self].
	('([{' includes: first) ifTrue: [^self openLiteral: (start > 1 and: [(source at: start - 1) = $#])].
	(')]}' includes: first) ifTrue: [^self close].
	(first isDigit and: [position - start > 1000]) ifTrue: [tokens := tokens + position - start].
	(literalDepth > 0 or: [first = $:]) ifTrue: [^self].
	(first = $. and: [self peek isDigit not])
		ifTrue: [statements := statements + 1. tokens := 0]
		ifFalse: [tokens := tokens + 1]!

openLiteral: aBoolean
	(aBoolean or: [literalDepth > 0]) ifTrue: [literalDepth := literalDepth + 1].
	outer add: statements -> tokens.
	statements := statements + tokens + 10.
	tokens := 0!

close
	| before |
	outer isEmpty ifTrue: [^self].
	literalDepth := literalDepth - 1 max: 0.
	before := outer removeLast.
	statements := before key.
	tokens := before value + (literalDepth > 0 ifTrue: [0] ifFalse: [1])! !

!CliBridgePlatform methodsFor: 'limits'!

mostInstancesToMove
	"How many instances one class change may give other variables, or nil for any number."
	^nil! !
