CliBridgeScanner subclass: #CliBridgeBlockScanner
	instanceVariableNames: 'words blocks'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeBlockScanner comment: 'Finds the words and the blocks of a method or an expression, with the variables that each
block declares and the words around it.'!

!CliBridgeBlockScanner methodsFor: 'accessing'!

wordsDo: aBlock
	words do: aBlock!

blocksDo: aBlock
	"In the order of their closing brackets."
	blocks do: aBlock! !

!CliBridgeBlockScanner methodsFor: 'reading'!

read
	self readInto: CliBridgeSourceBlock new!

readInto: root
	"The blocks that are not inside another become the children of root."
	| open keywords |
	words := OrderedCollection new.
	blocks := OrderedCollection new.
	open := OrderedCollection with: root.
	keywords := OrderedCollection with: ''.
	[self skipBlanks. self atEnd] whileFalse: [self readTokenIn: open keywords: keywords]! !

!CliBridgeBlockScanner methodsFor: 'private'!

readTokenIn: open keywords: keywords
	"For each open bracket or parenthesis, keywords has those of the message that is being read in it."
	| word |
	(word := self readWord) isEmpty ifFalse: [
		self atColon ifFalse: [^words add: word].
		^keywords add: keywords removeLast, word, ':'].
	((self acceptAll: '#[') and: [self skipPast: $]. true]) ifTrue: [^self].
	(self accept: $#) ifTrue: [^self skipSymbol].
	(self accept: $[) ifTrue: [
		open add: (open last addChild: (self readBlockAfter: keywords last)).
		^keywords add: ''].
	(open size > 1 and: [self accept: $]]) ifTrue: [
		keywords size > 1 ifTrue: [keywords removeLast].
		^(blocks add: open removeLast) wordAfter: self peekWord].
	('({' includes: self peek) ifTrue: [keywords add: ''].
	((')}' includes: self peek) and: [keywords size > 1]) ifTrue: [keywords removeLast].
	(self peek = $; or: [self peek = $. and: [(self peekAt: 1) isDigit not]]) ifTrue: [keywords at: keywords size put: ''].
	self skipToken!

skipSymbol
	[self readWord size > 0 and: [self accept: $:]] whileTrue!

readBlockAfter: someKeywords
	| count |
	names := OrderedCollection new.
	[self skipBlanks. self accept: $:] whileTrue: [self readArgument].
	count := names size.
	count > 0 ifTrue: [self accept: $|].
	self readTemporaries.
	^CliBridgeSourceBlock new setNames: names asArray argumentCount: count keywordsBefore: someKeywords!

peekWord
	| start word |
	start := position.
	word := self skipBlanks; readWord.
	position := start.
	^word! !

CliBridgeObject subclass: #CliBridgeSourceBlock
	instanceVariableNames: 'declaredNames argumentCount keywordsBefore wordAfter children'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSourceBlock comment: 'A block as it stands in source.'!

!CliBridgeSourceBlock methodsFor: 'initialization'!

initialize
	declaredNames := #().
	children := OrderedCollection new!

setNames: names argumentCount: anInteger keywordsBefore: aString
	declaredNames := names.
	argumentCount := anInteger.
	keywordsBefore := aString!

wordAfter: aString
	wordAfter := aString!

addChild: aBlock
	^children add: aBlock! !

!CliBridgeSourceBlock methodsFor: 'accessing'!

declaredNames
	"Arguments, then temporaries."
	^declaredNames!

argumentCount
	^argumentCount!

keywordsBefore
	"Those of the message of which it is an argument, as far as the block."
	^keywordsBefore!

wordAfter
	^wordAfter!

children
	^children! !
