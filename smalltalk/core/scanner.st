CliBridgeObject subclass: #CliBridgeScanner
	instanceVariableNames: 'source position names'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeScanner comment: 'Reads just enough of a method or expression, without compiling it: its signature, its
variables and its brackets.'!

!CliBridgeScanner class methodsFor: 'instance creation'!

on: aString
	^self new setSource: aString! !

!CliBridgeScanner methodsFor: 'initialization'!

setSource: aString
	source := aString.
	position := 1.
	names := OrderedCollection new! !

!CliBridgeScanner methodsFor: 'accessing'!

before
	^source copyFrom: 1 to: position - 1!

rest
	^source copyFrom: position to: source size!

position
	^position!

variableNames
	"Arguments, then temporaries."
	self readSelector; skipPragmas; readTemporaries.
	^names asArray! !

!CliBridgeScanner methodsFor: 'reading'!

readSelector
	"Moves past the signature. Answers the selector as a string, or nil when the source has none."
	| start word |
	self skipBlanks.
	start := position.
	word := self readWord.
	word isEmpty ifTrue: [^self readBinarySelector].
	self atColon ifFalse: [^word].
	position := start.
	^self readKeywordSelector!

readTemporaries
	| word |
	self skipBlanks.
	(self accept: $|) ifFalse: [^self].
	[self skipBlanks. (word := self readWord) isEmpty] whileFalse: [names add: word].
	self accept: $|!

skipPragmas
	[self skipBlanks. self accept: $<] whileTrue: [self skipPast: $>]!

skipPast: aCharacter
	[self atEnd or: [self accept: aCharacter]] whileFalse: [self skipToken]!

skipBlanks
	"Comments are blank too."
	[self atEnd not and: [(CliBridgeText isBlank: self peek) or: [self peek = $"]]] whileTrue: [self skipToken]!

accept: aCharacter
	self peek = aCharacter ifFalse: [^false].
	position := position + 1.
	^true!

acceptAll: aString
	1 to: aString size do: [:index | (self peekAt: index - 1) = (aString at: index) ifFalse: [^false]].
	position := position + aString size.
	^true!

skipToken
	"A string, a comment and a character literal are one token; so is any other character."
	| first |
	first := source at: position.
	position := position + 1.
	first = $$ ifTrue: [^position := position + 1 min: source size + 1].
	(first = $" or: [first asInteger = 39]) ifFalse: [^self].
	[self atEnd or: [self accept: first]] whileFalse: [position := position + 1]! !

!CliBridgeScanner methodsFor: 'testing'!

atEnd
	^position > source size!

closesTooMuch
	"Such text would escape from the brackets that it is put in, and a compiler might ignore the rest."
	| depth char |
	depth := 0.
	[position > source size] whileFalse: [
		char := source at: position.
		char = $[ ifTrue: [depth := depth + 1].
		(char = $] and: [(depth := depth - 1) < 0]) ifTrue: [^true].
		(char asInteger = 39 or: [char = $" or: [char = $$]]) ifTrue: [self skipToken] ifFalse: [position := position + 1]].
	^false! !

!CliBridgeScanner methodsFor: 'private'!

peek
	^position > source size ifTrue: [Character space] ifFalse: [source at: position]!

peekAt: offset
	^position + offset > source size ifTrue: [Character space] ifFalse: [source at: position + offset]!

atColon
	^self peek = $: and: [(self peekAt: 1) ~= $=]!

atOperator
	"Squeak also takes signs from outside ASCII, such as that for times."
	^('+-*/\~<>=@%|&?,' includes: self peek)
		or: [self peek asInteger = 33 or: [self peek asInteger > 127 and: [self peek isLetter not]]]!

readWord
	| start |
	start := position.
	self peek isDigit ifFalse: [
		[CliBridgeText isWordCharacter: self peek] whileTrue: [position := position + 1]].
	^source copyFrom: start to: position - 1!

readArgument
	self skipBlanks.
	^(names add: self readWord) size > 0!

readBinarySelector
	| start selector |
	start := position.
	[self atOperator] whileTrue: [position := position + 1].
	selector := source copyFrom: start to: position - 1.
	^(selector size > 0 and: [self readArgument]) ifTrue: [selector] ifFalse: [nil]!

readKeywordSelector
	| keywords end word |
	keywords := OrderedCollection new.
	[end := position.
	self skipBlanks.
	(word := self readWord) size > 0 and: [self atColon]] whileTrue: [
		keywords add: word, ':'.
		position := position + 1.
		self readArgument ifFalse: [^nil]].
	position := end.
	^keywords inject: '' into: [:selector :each | selector, each]! !
