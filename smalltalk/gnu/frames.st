CliBridgeObject subclass: #CliBridgeGnuLines
	instanceVariableNames: 'compiled plain'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeGnuLines comment: 'Finds a line of the source that was compiled in the plain source that clients see, which
lacks the category and may lack blank lines.'!

!CliBridgeGnuLines methodsFor: 'initialization'!

method: aMethod text: aString
	compiled := self linesOf: (self platform atomically: [aMethod methodSourceString]).
	plain := self linesOf: aString! !

!CliBridgeGnuLines methodsFor: 'accessing'!

inText: aLine
	"No line after the category is missing, so the same number is missing before each of them."
	| last |
	last := self lastCodeLineOf: compiled.
	(compiled at: last) = ']' ifTrue: [last := self lastCodeLineOf: (compiled copyFrom: 1 to: last - 1)].
	^(aLine - last + (self lastCodeLineOf: plain) max: 1) min: plain size! !

!CliBridgeGnuLines methodsFor: 'private'!

linesOf: aString
	^(CliBridgeText split: aString at: Character nl) collect: [:each | CliBridgeText trim: each]!

lastCodeLineOf: lines
	^(lines findLast: [:each | each notEmpty]) max: 1! !

CliBridgeObject subclass: #CliBridgeGnuVariables
	instanceVariableNames: 'method methodNames blockNames'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeGnuVariables comment: 'Names the variables of a method and of its blocks, by going through the source as the
compiler does. The variable of a loop that it inlines belongs to the enclosing code. Where the result does not fit the
compiled code, the variables stay without names.'!

!CliBridgeGnuVariables methodsFor: 'initialization'!

in: aMethod text: aString
	| scanner root |
	method := aMethod.
	scanner := CliBridgeBlockScanner on: aString.
	methodNames := scanner variableNames asOrderedCollection.
	blockNames := OrderedCollection new.
	root := CliBridgeSourceBlock new.
	scanner readInto: root.
	self addBlocksIn: root to: methodNames! !

!CliBridgeGnuVariables methodsFor: 'accessing'!

namesOf: code
	"Blocks are matched in order among those with equally many variables."
	| size compiled found |
	size := self sizeOf: code.
	code == method ifTrue: [^methodNames size = size ifTrue: [methodNames] ifFalse: [self declaredByMethod]].
	compiled := self compiledBlocks select: [:each | (self sizeOf: each) = size].
	found := blockNames select: [:each | each size = size].
	found size = compiled size ifFalse: [^#()].
	^found at: (compiled findFirst: [:each | each == code]) ifAbsent: [#()]! !

!CliBridgeGnuVariables methodsFor: 'private'!

sizeOf: code
	^code numArgs + code numTemps!

declaredByMethod
	^(CliBridgeScanner on: (self platform sourceOf: method)) variableNames!

compiledBlocks
	^(method literals collect: [:each | each class == BlockClosure ifTrue: [each block] ifFalse: [each]])
		select: [:each | each class == CompiledBlock]!

addBlocksIn: aSourceBlock to: names
	aSourceBlock children do: [:each | | own |
		(self isInlined: each)
			ifTrue: [
				names addAll: each declaredNames.
				self addBlocksIn: each to: names]
			ifFalse: [
				own := each declaredNames asOrderedCollection.
				self addBlocksIn: each to: own.
				blockNames add: own]]!

isInlined: aSourceBlock
	aSourceBlock declaredNames size > aSourceBlock argumentCount ifTrue: [^false].
	aSourceBlock argumentCount = 1 ifTrue: [^#('to:do:' 'to:by:do:') includes: aSourceBlock keywordsBefore].
	^aSourceBlock argumentCount = 0 and: [
		(#('whileTrue' 'whileFalse' 'repeat') includes: aSourceBlock wordAfter) or: [
			#('ifTrue:' 'ifFalse:' 'ifTrue:ifFalse:' 'ifFalse:ifTrue:' 'and:' 'or:' 'whileTrue:' 'whileFalse:' 'timesRepeat:')
				includes: aSourceBlock keywordsBefore]]! !
