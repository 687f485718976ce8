WriteStream subclass: #CliBridgeLimitedStream
	instanceVariableNames: 'room count ceiling whenFull capacity'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLimitedStream comment: 'Keeps the start of what is written to it and counts the rest. At its ceiling, if it has
one, it runs a block that does not return. It reads on a little beyond the cut, to see whether that falls inside a key.'!

!CliBridgeLimitedStream class methodsFor: 'instance creation'!

keeping: aSize
	^(self on: CliBridgePlatform current newStreamText) setRoom: aSize! !

!CliBridgeLimitedStream methodsFor: 'initialization'!

setRoom: aSize
	room := aSize.
	count := 0!

above: aSize do: aBlock
	ceiling := aSize.
	whenFull := aBlock! !

!CliBridgeLimitedStream methodsFor: 'accessing'!

count
	^count!

isCut
	^count > room!

start
	^self isCut ifTrue: [CliBridgeRedactor new first: room of: self contents] ifFalse: [self contents]!

abridged
	^self isCut ifTrue: [self start, '...'] ifFalse: [self start]! !

!CliBridgeLimitedStream methodsFor: 'writing'!

nextPut: aCharacter
	(count < room or: [count < self capacity]) ifTrue: [super nextPut: aCharacter].
	self advance: 1.
	^aCharacter!

nextPutAll: aCollection
	| wanted |
	aCollection isString ifFalse: [aCollection do: [:each | self nextPut: each]. ^aCollection].
	wanted := aCollection size.
	count + wanted > room ifTrue: [wanted := self capacity - count min: wanted].
	1 to: wanted do: [:index | super nextPut: (aCollection at: index)].
	self advance: aCollection size.
	^aCollection!

next: size putAll: aCollection startingAt: start
	self nextPutAll: (aCollection copyFrom: start to: start + size - 1).
	^aCollection! !

!CliBridgeLimitedStream methodsFor: 'private'!

capacity
	^capacity ifNil: [capacity := room + CliBridgeRedactor new reach]!

advance: size
	count := count + size.
	(ceiling notNil and: [count > ceiling and: [count >= self capacity]]) ifTrue: [whenFull value]! !

CliBridgeObject subclass: #CliBridgePrinter
	instanceVariableNames: 'job budget unprintable redactor'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgePrinter comment: 'Prints the application''s objects from within a job, although their printOn: may fail,
recurse or never end.'!

!CliBridgePrinter class methodsFor: 'instance creation'!

for: aJob
	^self new setJob: aJob! !

!CliBridgePrinter class methodsFor: 'printing'!

classNameOf: anObject
	^CliBridgeCatalog labelOf: (self platform namedClassOf: (self platform classOfObject: anObject))!

isPlainText: aClass
	"Whether it is a class of strings that the application has given no size of its own."
	^(aClass == String or: [aClass inheritsFrom: String])
		and: [(aClass whichClassIncludesSelector: #size) == (String whichClassIncludesSelector: #size) or: [self platform isBaseClass: aClass]]!

usedSizeOf: anObject
	"Nil unless it is a buffer: an array, a string or bytes that end in at least four slots that were never written."
	| class used last |
	class := self platform classOfObject: anObject.
	(class == Array or: [class == ByteArray or: [self isPlainText: class]]) ifFalse: [^nil].
	anObject size > 100000 ifTrue: [^nil].
	used := anObject size.
	[used > 0 and: [(last := anObject at: used) == nil or: [class ~~ Array and: [last asInteger = 0]]]] whileTrue: [used := used - 1].
	^anObject size - used >= 4 ifTrue: [used] ifFalse: [nil]!

placeholderFor: anObject
	^'<', (self classNameOf: anObject), '>'! !

!CliBridgePrinter methodsFor: 'initialization'!

setJob: aJob
	job := aJob.
	unprintable := OrderedCollection new.
	redactor := CliBridgeRedactor new! !

!CliBridgePrinter methodsFor: 'printing'!

attempt: aBlock
	job failureOf: aBlock!

brief: anObject
	"Cut at 200 characters, with no keys. Never fails. An object whose printing recurses is in every frame, and is tried once."
	| text |
	unprintable do: [:each | each == anObject ifTrue: [^self class placeholderFor: anObject]].
	self attempt: [((self reachesProxy: anObject) or: [self isTooCostly: anObject]) ifFalse: [text := redactor hide: (self startOf: anObject)]].
	text isNil ifFalse: [^text].
	unprintable size < 20 ifTrue: [unprintable add: anObject].
	^self class placeholderFor: anObject!

briefContents: anObject
	"Like brief:, but counts the unused end of a buffer."
	| used |
	used := (self class usedSizeOf: anObject) ifNil: [^self brief: anObject].
	^(self brief: (anObject copyFrom: 1 to: used)), ' and ', (anObject size - used) printString,
		(anObject class == Array ifTrue: [' nils'] ifFalse: [' zeros'])!

whole: anObject
	"Answers a limited stream. Fails as printing does."
	| stream ceiling |
	ceiling := self limit: #printCharacters.
	stream := CliBridgeLimitedStream keeping: (self limit: #resultCharacters).
	stream above: ceiling do: [
		self error: 'Printing did not end within ', ceiling printString, ' characters'].
	self print: anObject on: stream.
	^stream! !

!CliBridgePrinter methodsFor: 'private'!

startOf: anObject
	| stream |
	stream := CliBridgeLimitedStream keeping: 200.
	stream above: 200 do: [^stream abridged].
	self print: anObject on: stream.
	^stream abridged!

print: anObject on: aStream
	"Some classes define printString in place of printOn:."
	((self platform classOfObject: anObject) whichClassIncludesSelector: #printString) == Object
		ifTrue: [anObject printOn: aStream]
		ifFalse: [aStream nextPutAll: anObject printString]!

isTooCostly: anObject
	"A collection that holds itself prints without end. A huge integer, and a large dictionary in a dialect that sorts
	its keys, take long before their first character. Finding any of these is much cheaper than recovering from them."
	budget := 200.
	^self isTooCostly: anObject depth: 20!

isTooCostly: anObject depth: depth
	| class |
	depth = 0 ifTrue: [^true].
	class := self platform classOfObject: anObject.
	(class inheritsFrom: Integer) ifTrue: [^anObject basicSize > 400].
	class == Fraction ifTrue: [^anObject numerator basicSize + anObject denominator basicSize > 400].
	((class == Dictionary or: [class inheritsFrom: Dictionary]) and: [anObject size > 1000]) ifTrue: [^true].
	(self isContainer: class) ifFalse: [^false].
	anObject do: [:each |
		(budget := budget - 1) < 0 ifTrue: [^false].
		(self isTooCostly: each depth: depth - 1) ifTrue: [^true]].
	^false!

isContainer: aClass
	^aClass == Array or: [aClass == OrderedCollection or: [aClass == Dictionary or: [aClass == Set]]]!

reachesProxy: anObject
	"Whether it is one, or a collection that would print one among its first elements."
	budget := 1000.
	^self reachesProxy: anObject depth: 8!

reachesProxy: anObject depth: depth
	| platform class |
	(anObject == nil or: [depth = 0 or: [(budget := budget - 1) < 0]]) ifTrue: [^false].
	platform := self platform.
	class := platform classOfObject: anObject.
	class == SmallInteger ifTrue: [^false].
	((class inheritsFrom: Collection) or: [class == Association]) ifFalse: [^self isProxyClass: class].
	1 to: class instSize do: [:index | (self reachesProxy: (platform slot: index of: anObject) depth: depth - 1) ifTrue: [^true]].
	(platform holdsObjects: class) ifFalse: [^false].
	1 to: ((platform indexedSizeOf: anObject) min: 4000) do: [:index |
		(self reachesProxy: (platform element: index of: anObject) depth: depth - 1) ifTrue: [^true].
		budget < 0 ifTrue: [^false]].
	^false!

isProxyClass: aClass
	"Its instances would get printOn: as a message that they do not understand, or be asked for a class that is not theirs."
	(aClass == Object or: [aClass inheritsFrom: Object]) ifFalse: [^true].
	^(aClass whichClassIncludesSelector: #printOn:) == Object
		and: [(aClass whichClassIncludesSelector: #class) ~~ (Object whichClassIncludesSelector: #class)]! !
