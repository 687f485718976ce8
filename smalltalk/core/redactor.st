CliBridgeObject subclass: #CliBridgeRedactor
	instanceVariableNames: 'keys'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeRedactor comment: 'Takes keys out of text: the keys of this image, and any that looks generated. A connector
hides whole keys too, but it cannot recognize the part of one that a cut has left, or a key that it does not hold.'!

!CliBridgeRedactor methodsFor: 'initialization'!

initialize
	"A key shorter than eight characters would be found in ordinary words. A print string doubles the quotes in a key."
	keys := OrderedCollection new.
	self server keys all do: [:each |
		each size < 8 ifFalse: [
			keys add: each.
			(each includes: each printString first) ifTrue: [keys add: (each printString copyFrom: 2 to: each printString size - 1)]]]! !

!CliBridgeRedactor methodsFor: 'accessing'!

reach
	"How far beyond a cut a key can go on."
	^keys inject: self generatedSize into: [:longest :each | longest max: each size]! !

!CliBridgeRedactor methodsFor: 'hiding'!

hide: aString
	^self copy: aString from: 1 to: aString size!

first: count of: aString
	"Hides the keys near the cut, and leaves the rest as it is."
	| size start window |
	size := (self platform first: count of: aString) size.
	start := size - self reach max: 0.
	window := aString copyFrom: start + 1 to: (size + self reach min: aString size).
	^(aString copyFrom: 1 to: start), (self copy: window from: 1 to: size - start)!

copy: aString from: first to: last
	"Each key that is in that range, whole or in part, becomes a placeholder."
	| result next |
	result := ''.
	next := first.
	(self rangesIn: aString) do: [:each |
		(each value >= next and: [each key <= last]) ifTrue: [
			result := result, (aString copyFrom: next to: (each key max: next) - 1), '[clibridge:hidden-key]'.
			next := each value + 1]].
	^next > last ifTrue: [result] ifFalse: [result, (aString copyFrom: next to: last)]! !

!CliBridgeRedactor methodsFor: 'private'!

generatedSize
	^35!

rangesIn: aString
	"Associations of the first and the last index of each key, in order."
	| ranges |
	ranges := OrderedCollection new.
	keys do: [:key | self in: aString find: key do: [:index | ranges add: index -> (index + key size - 1)]].
	self in: aString find: 'vw_' do: [:index |
		(self isGeneratedKeyIn: aString at: index) ifTrue: [ranges add: index -> (index + self generatedSize - 1)]].
	^ranges size < 2 ifTrue: [ranges] ifFalse: [ranges asSortedCollection: [:a :b | a key <= b key]]!

in: aString find: aPart do: aBlock
	| index |
	index := 0.
	[index + aPart size <= aString size and: [(index := aString indexOfSubCollection: aPart startingAt: index + 1) > 0]]
		whileTrue: [aBlock value: index]!

isGeneratedKeyIn: aString at: start
	start + self generatedSize - 1 > aString size ifTrue: [^false].
	start + 3 to: start + self generatedSize - 1 do: [:index |
		('0123456789abcdefABCDEF' includes: (aString at: index)) ifFalse: [^false]].
	^true! !
