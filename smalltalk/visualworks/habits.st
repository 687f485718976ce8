!CliBridgeVisualWorksPlatform methodsFor: 'habits'!

haltNames
	"The methods of this protocol need no class of VisualWorks, so the tests also run them, in a stand-in."
	^#(#HaltInterrupt #BreakInterrupt)!

testFailureNames
	^#(#TestFailure #FailedAssertion)!

cycleSelectors
	^#(#runCase #doTestCycle)!

testSelectorsOf: aClass
	"SUnitToo marks a test with a pragma, whatever its name."
	| selectors |
	(aClass respondsTo: #testSelectorsDo:) ifFalse: [^super testSelectorsOf: aClass].
	selectors := Set new.
	aClass testSelectorsDo: [:each | selectors add: each].
	^selectors!

isScriptSelector: aString
	^aString = 'unboundMethod' or: [super isScriptSelector: aString]!

blockOf: aString
	^'[', aString, (String with: self lineEnd), ']'!

withoutOpening: aString
	^(aString size > 0 and: [aString first = $[]) ifTrue: [aString copyFrom: 2 to: aString size] ifFalse: [super withoutOpening: aString]! !

!CliBridgeVisualWorksPlatform methodsFor: 'line ends'!

exactSourceOf: aMethod
	"Source is read back by an XML parser, which folds line ends. The compiled literals still have them."
	| source texts stream matches |
	source := (self sourceOf: aMethod) ifNil: [^nil].
	texts := self lineEndLiteralsOf: aMethod.
	(texts detect: [:each | each includes: self foreignLineEnd] ifNone: [nil]) isNil ifTrue: [^source].
	stream := WriteStream on: self newStreamText.
	(self tokensOf: source) do: [:token |
		matches := (texts select: [:each | (CliBridgeText imageLines: each) = token]) asSet asArray.
		stream nextPutAll: (matches size = 1 ifTrue: [matches first] ifFalse: [token])].
	^stream contents!

doubtAboutLineEndsIn: aVersion
	"Two literals that differ only in their line ends cannot be told apart in the source."
	| texts tokens |
	texts := (self lineEndLiteralsOf: aVersion compiled) select: [:each | each includes: self foreignLineEnd].
	texts isEmpty ifTrue: [^nil].
	tokens := self tokensOf: aVersion source.
	^(texts detect: [:each | (tokens includes: each) not] ifNone: [nil]) isNil
		ifFalse: ['a literal in it has a line end that the image does not keep in its source']!

foreignLineEnd
	^Character value: (self lineEnd asInteger = 10 ifTrue: [13] ifFalse: [10])!

lineEndLiteralsOf: aMethod
	"The strings, symbols and characters with a line end, as source spells them, less the hash mark of a symbol."
	| found quote |
	found := OrderedCollection new.
	quote := String with: (Character value: 39).
	self leavesOf: (self literalsOf: aMethod) depth: 20 do: [:each |
		(each == self lineEnd or: [each == self foreignLineEnd]) ifTrue: [found add: (String with: $$ with: each)].
		((each isString or: [each isSymbol]) and: [(each includes: self lineEnd) or: [each includes: self foreignLineEnd]])
			ifTrue: [found add: quote, (CliBridgeText join: (CliBridgeText split: each asString at: quote first) with: quote, quote), quote]].
	^found!

leavesOf: literals depth: aDepth do: aBlock
	literals do: [:each |
		each class == Array
			ifTrue: [aDepth > 0 ifTrue: [self leavesOf: each depth: aDepth - 1 do: aBlock]]
			ifFalse: [aBlock value: each]]!

tokensOf: aString
	"Joined, they are the source again. A string is one token, whatever quotes it has inside."
	| scanner tokens start token |
	scanner := CliBridgeScanner on: aString.
	tokens := OrderedCollection new.
	[scanner atEnd] whileFalse: [
		start := scanner position.
		scanner skipToken.
		token := aString copyFrom: start to: scanner position - 1.
		(token first asInteger = 39 and: [tokens size > 0 and: [tokens last first asInteger = 39]])
			ifTrue: [token := tokens removeLast, token].
		tokens add: token].
	^tokens! !
