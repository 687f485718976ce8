CliBridgeObject subclass: #CliBridgeSqueakSieve
	instanceVariableNames: 'text words'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakSieve class instanceVariableNames: 'latest'!

CliBridgeSqueakSieve comment: 'Rules out methods whose decompiled source cannot hold a text, since decompiling a whole
image takes a minute. Each word of such source is the decompiler''s own, or comes from the selector, a variable or a
literal.'!

!CliBridgeSqueakSieve class methodsFor: 'instance creation'!

for: aString
	| sieve |
	sieve := latest.
	(sieve notNil and: [sieve text == aString]) ifFalse: [latest := sieve := self new setText: aString].
	^sieve! !

!CliBridgeSqueakSieve methodsFor: 'initialization'!

setText: aString
	| own |
	text := aString.
	own := 'self super true false nil thisContext ifTrue ifFalse whileTrue whileFalse and or to by do ifNil ifNotNil ',
		'caseOf otherwise primitive module ', Smalltalk specialSelectors printString.
	words := (aString collect: [:each | each isLetter ifTrue: [each] ifFalse: [Character space]]) substrings
		reject: [:each | self does: own hold: each]! !

!CliBridgeSqueakSieve methodsFor: 'accessing'!

text
	^text! !

!CliBridgeSqueakSieve methodsFor: 'testing'!

mayBeIn: aMethod as: aSelector in: aBehavior
	aMethod holdsTempNames ifTrue: [^true].
	^words allSatisfy: [:word |
		(self does: aSelector hold: word) or: [(self literalsOf: aMethod hold: word) or: [self variablesOf: aBehavior hold: word]]]! !

!CliBridgeSqueakSieve methodsFor: 'private'!

does: aString hold: aWord
	^aString includesSubstring: aWord caseSensitive: false!

literalsOf: aMethod hold: aWord
	^(self platform literalsOf: aMethod) anySatisfy: [:each | self does: (self textOf: each) hold: aWord]!

textOf: aLiteral
	aLiteral isString ifTrue: [^aLiteral].
	^aLiteral isVariableBinding ifTrue: [aLiteral key asString] ifFalse: [aLiteral printString]!

variablesOf: aBehavior hold: aWord
	^aBehavior notNil and: [
		(aBehavior instVarNames anySatisfy: [:each | self does: each hold: aWord])
			or: [self variablesOf: aBehavior superclass hold: aWord]]! !
