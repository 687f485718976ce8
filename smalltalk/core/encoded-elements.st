CliBridgeObject subclass: #CliBridgeEncodedElements
	instanceVariableNames: 'form shape subject size values ends start step'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeEncodedElements comment: 'The elements of a bag, a run array, an interval or a linked list, worked out from its
variables. A repeated element is held once, so a collection of billions takes no room.'!

!CliBridgeEncodedElements class methodsFor: 'instance creation'!

of: aCollection in: aNaturalForm
	"Nil if its variables are not as the system leaves them."
	^self new read: aCollection in: aNaturalForm! !

!CliBridgeEncodedElements methodsFor: 'initialization'!

read: aCollection in: aNaturalForm
	| kind |
	form := aNaturalForm.
	subject := aCollection.
	shape := form shapeOf: aCollection.
	kind := shape kind.
	values := OrderedCollection new.
	ends := OrderedCollection new.
	size := 0.
	kind == #bag ifTrue: [^self readBag].
	kind == #runs ifTrue: [^self readRuns].
	^kind == #links ifTrue: [self readLinks] ifFalse: [self readInterval]! !

!CliBridgeEncodedElements methodsFor: 'accessing'!

size
	^size!

at: index
	| low high middle |
	step isNil ifFalse: [^start + (step * (index - 1))].
	low := 1.
	high := ends size.
	[low < high] whileTrue: [
		middle := (low + high) // 2.
		(ends at: middle) < index ifTrue: [low := middle + 1] ifFalse: [high := middle]].
	^values at: low! !

!CliBridgeEncodedElements methodsFor: 'private'!

readBag
	| counts |
	counts := (self slotsOf: 'contents' kind: #dictionary) ifNil: [^nil].
	counts namedSize + 1 to: counts size do: [:index | (self add: (counts keyAt: index) times: (counts valueAt: index)) ifFalse: [^nil]]!

readRuns
	| counts repeated |
	(shape indexOf: 'map') > 0 ifTrue: [^self readPairs].
	counts := (self slotsOf: 'runs' kind: #array) ifNil: [^nil].
	repeated := (self slotsOf: 'values' kind: #array) ifNil: [^nil].
	counts size = repeated size ifFalse: [^nil].
	1 to: counts size do: [:index | (self add: (repeated valueAt: index) times: (counts valueAt: index)) ifFalse: [^nil]]!

readPairs
	| pairs pair |
	pairs := (self slotsOf: 'map' kind: #sequence) ifNil: [^nil].
	1 to: pairs size do: [:index |
		pair := pairs valueAt: index.
		(self add: ((form shapeOf: pair) slot: 'key' of: pair) times: ((form shapeOf: pair) slot: 'value' of: pair)) ifFalse: [^nil]]!

readLinks
	"A damaged list may be a ring. The mark moves at each power of two, so it comes to lie on the ring."
	| link mark |
	link := shape slot: 'firstLink' of: subject.
	[link == nil] whileFalse: [
		link == mark ifTrue: [^nil].
		self add: link times: 1.
		(size bitAnd: size - 1) = 0 ifTrue: [mark := link].
		link := (form shapeOf: link) slot: 'nextLink' of: link]!

readInterval
	| stop |
	start := shape slot: 'start' of: subject.
	stop := shape slot: 'stop' of: subject.
	step := shape slot: 'step' of: subject.
	((form isPlainNumber: start) and: [(form isPlainNumber: stop) and: [(form isPlainNumber: step) and: [step ~= 0]]]) ifFalse: [^nil].
	size := [(stop - start) // step + 1 max: 0] on: Error do: [:error | error return: nil].
	(form isInteger: size) ifFalse: [^nil]!

slotsOf: aName kind: aKind
	| part |
	part := shape slot: aName of: subject.
	^(form shapeOf: part) kind == aKind ifTrue: [CliBridgeSlots of: part in: form atMost: nil] ifFalse: [nil]!

add: anObject times: count
	((form isInteger: count) and: [count >= 0]) ifFalse: [^false].
	values add: anObject.
	ends add: (size := size + count).
	^true! !
