CliBridgeObject subclass: #CliBridgePlace
	instanceVariableNames: 'code method owner selector position isAhead line text'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgePlace comment: 'Where a frame is in its method. Its line is that of the message that the frame is sending or,
for a frame that is held between two instructions, the line that runs next.'!

!CliBridgePlace class methodsFor: 'instance creation'!

of: aContext
	^self new setContext: aContext! !

!CliBridgePlace methodsFor: 'initialization'!

setContext: aContext
	| platform |
	platform := self platform.
	code := aContext method.
	method := platform homeMethodOf: aContext.
	owner := platform ownerOf: aContext.
	selector := platform selectorOf: aContext.
	position := platform positionOf: aContext.
	isAhead := false!

beAhead
	isAhead := true!

beAheadIf: aContext
	"Only the top of a stack is between two instructions, and that frame may be a hidden one."
	isAhead := code == aContext method and: [position = (self platform positionOf: aContext)]! !

!CliBridgePlace methodsFor: 'accessing'!

code
	^code!

method
	^method!

owner
	^owner!

selector
	^selector!

line
	^line! !

!CliBridgePlace methodsFor: 'testing'!

isExpression
	^self platform isScriptSelector: selector!

mentions: aName
	"Whether its line has that word."
	^text notNil and: [
		(CliBridgeText words: (text collect: [:each | (CliBridgeText isWordCharacter: each) ifTrue: [each] ifFalse: [Character space]])) includes: aName]!

isOutdated
	| present |
	(self isExpression or: [position isNil]) ifTrue: [^false].
	present := owner compiledMethodAt: selector asSymbol ifAbsent: [nil].
	^present notNil and: [present ~~ method]! !

!CliBridgePlace methodsFor: 'finding the line'!

findLineWith: someSources
	| lines found |
	position isNil ifTrue: [^self].
	isAhead ifTrue: [found := self nextLineWith: someSources].
	found isNil ifTrue: [found := (self previousLineWith: someSources) ifNil: [self nextLineWith: someSources]].
	lines := someSources linesAt: self.
	(found notNil and: [found <= lines size]) ifFalse: [^self].
	text := CliBridgeRedactor new hide: (CliBridgeText cut: (CliBridgeText trim: (lines at: found)) to: 200).
	line := found!

nextLineWith: someSources
	"Nil when a jump comes first, or the end of the method."
	^self line: ((someSources tableAt: self) detect: [:each | each key >= position] ifNone: [^nil]) value within: someSources!

previousLineWith: someSources
	| found |
	(someSources tableAt: self) do: [:each | (each key < position and: [each value notNil]) ifTrue: [found := each value]].
	^self line: found within: someSources!

line: aNumberOrNil within: someSources
	"What the bridge puts after an expression counts as its last line."
	| count |
	(aNumberOrNil notNil and: [self isExpression]) ifFalse: [^aNumberOrNil].
	count := (someSources linesAt: self) size.
	^count = 0 ifTrue: [aNumberOrNil] ifFalse: [aNumberOrNil min: count]!

addTo: aJsonObject
	line isNil ifFalse: [aJsonObject at: 'line' put: line; at: 'text' put: text].
	self isOutdated ifTrue: [aJsonObject at: 'outdated' put: true].
	^aJsonObject! !

CliBridgeObject subclass: #CliBridgeFrameSources
	instanceVariableNames: 'texts tables names'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeFrameSources comment: 'Reads the source of the methods on a stack, each only once. That may take a compiler.'!

!CliBridgeFrameSources methodsFor: 'initialization'!

initialize
	texts := IdentityDictionary new.
	tables := IdentityDictionary new.
	names := IdentityDictionary new! !

!CliBridgeFrameSources methodsFor: 'accessing'!

linesAt: aPlace
	| text |
	text := CliBridgeText wireLines: ((self textAt: aPlace) ifNil: [^#()]).
	^CliBridgeText split: (aPlace isExpression ifTrue: [self expressionIn: text] ifFalse: [text]) at: (Character value: 10)!

textAt: aPlace
	^self in: texts at: aPlace method find: [
		self platform runningTextOf: aPlace method as: aPlace selector asSymbol in: aPlace owner]!

tableAt: aPlace
	^(self in: tables at: aPlace code find: [
		(self textAt: aPlace) isNil ifFalse: [self platform linesOf: aPlace code text: (self textAt: aPlace) in: aPlace owner]])
			ifNil: [#()]!

variableNamesIn: aContext
	| method |
	method := (self platform namedMethodOf: aContext) ifNil: [^#()].
	^(self in: names at: method find: [self platform variableNamesOf: method]) ifNil: [#()]! !

!CliBridgeFrameSources methodsFor: 'private'!

in: aDictionary at: aKey find: aBlock
	"Nil when that fails, as it does for source that no longer compiles."
	| value |
	^aDictionary at: aKey ifAbsent: [
		self server shield: [value := aBlock value].
		aDictionary at: aKey put: value]!

expressionIn: aString
	"Takes off what the bridge put around an expression, which adds no line before it and one after it."
	| lines |
	lines := CliBridgeText split: (self platform withoutOpening: aString) at: (Character value: 10).
	lines size > 1 ifTrue: [lines removeLast].
	^CliBridgeText join: lines with: CliBridgeText lf! !
