!CliBridgeScanner methodsFor: 'words'!

words
	"The names outside comments and literals, keywords aside."
	| words |
	words := Set new.
	self wordsDo: [:each | words add: each].
	^words asArray!

lineOfWord: aString
	"The first that has it, or 1."
	self wordsDo: [:each | each = aString ifTrue: [^(self before select: [:one | one asInteger = 10]) size + 1]].
	^1!

wordsDo: aBlock
	| word |
	[self atEnd] whileFalse: [
		word := self readWord.
		word isEmpty ifTrue: [self skipToken] ifFalse: [self atColon ifFalse: [aBlock value: word]]]! !
