CliBridgeObject subclass: #CliBridgeStaging
	instanceVariableNames: 'parts deadlines ticker'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeStaging comment: 'The parts of change sets that are larger than one request, until they are run or expire.'!

!CliBridgeStaging methodsFor: 'initialization'!

initialize
	parts := Dictionary new.
	deadlines := Dictionary new.
	ticker := CliBridgeTicker every: 1000! !

!CliBridgeStaging methodsFor: 'accessing'!

at: anId index: anInteger put: bytes
	"Answers the size so far. The first part starts the set anew, and any part may be sent again."
	| list refusal |
	self platform atomically: [
		anInteger = 0 ifTrue: [parts at: anId put: OrderedCollection new].
		list := parts at: anId ifAbsent: [#()].
		anInteger > list size ifTrue: [refusal := 'NOT_FOUND'] ifFalse: [
			anInteger = list size ifTrue: [list add: bytes] ifFalse: [list at: anInteger + 1 put: bytes].
			deadlines at: anId put: (CliBridgeDeadline inSeconds: (self limit: #stagedSeconds)).
			self isOverLimit ifTrue: [self forget: anId. refusal := 'TOO_LARGE']].
		ticker remove: self; add: self].
	refusal = 'NOT_FOUND' ifTrue: [self refuse: refusal because: 'The earlier parts of this change set are missing or have expired'].
	refusal isNil ifFalse: [
		self refuse: refusal because: 'A change set is at most ', (self limit: #stagedBytes) printString,
			' bytes, together with any others that are being sent'].
	^self sizeOf: list!

take: anId
	| list buffer |
	self platform atomically: [list := parts at: anId ifAbsent: [nil]. self forget: anId].
	list isNil ifTrue: [self refuse: 'NOT_FOUND' because: 'The parts of this change set are missing or have expired'].
	buffer := CliBridgeBuffer new.
	list do: [:each | buffer addAll: each].
	^buffer contents!

tick
	self platform atomically: [
		deadlines keys asArray do: [:each | (deadlines at: each) hasPassed ifTrue: [self forget: each]].
		parts isEmpty ifTrue: [ticker remove: self]]! !

!CliBridgeStaging methodsFor: 'private'!

forget: anId
	parts removeKey: anId ifAbsent: [nil].
	deadlines removeKey: anId ifAbsent: [nil]!

isOverLimit
	^(parts inject: 0 into: [:sum :each | sum + (self sizeOf: each)]) > (self limit: #stagedBytes)!

sizeOf: aList
	^aList inject: 0 into: [:sum :each | sum + (each size max: 1)]! !
