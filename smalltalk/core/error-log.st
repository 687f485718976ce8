CliBridgeObject subclass: #CliBridgeErrorLog
	instanceVariableNames: 'entries recordsUnhandled lastNumber kept'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeErrorLog comment: 'The latest errors that the application has recorded, newest first. Each is text with a
number. For the last few it also keeps the receivers and variables of the first ten frames, but never a frame itself.'!

!CliBridgeErrorLog methodsFor: 'initialization'!

initialize
	entries := OrderedCollection new.
	recordsUnhandled := false.
	lastNumber := 0.
	kept := OrderedCollection new! !

!CliBridgeErrorLog methodsFor: 'accessing'!

entries
	^self platform atomically: [entries asArray]!

frame: aFrameNumber of: anErrorNumber
	| frames |
	(self entries detect: [:each | (each at: 'number') = anErrorNumber] ifNone: [nil]) isNil
		ifTrue: [self refuse: 'NOT_FOUND' because: 'There is no error ', anErrorNumber printString, ' among the recent ones'].
	frames := ((self platform atomically: [kept asArray]) detect: [:each | each key = anErrorNumber] ifNone: [
		self refuse: 'NOT_FOUND' because: 'Only the last ', self errorsWithObjects printString, ' errors keep their objects']) value.
	(aFrameNumber between: 1 and: frames size)
		ifFalse: [self refuse: 'NOT_FOUND' because: 'This error has kept ', (CliBridgeLeftovers count: frames size of: 'frame' plural: 'frames')].
	^frames at: aFrameNumber!

recordsUnhandled
	^recordsUnhandled!

recordUnhandled: aBoolean
	aBoolean ifTrue: [CliBridgeCapabilities require: #unhandledErrors].
	self platform watchUnhandledErrors: aBoolean.
	recordsUnhandled := aBoolean!

record: anException
	"An error in printing the frames of another is left out, or each would bring more without end."
	| job failure entry frames |
	job := self server activeJob.
	(job notNil and: [job isDescribing]) ifTrue: [^self].
	failure := CliBridgeFailure for: anException.
	entry := failure describeAt: (Processor activePriority min: self platform urgentPriority).
	frames := #().
	self server shield: [frames := self valuesOf: failure frames].
	self server shield: [entry at: 'time' put: (self timestampFor: self platform unixSeconds)].
	self server shield: [entry at: 'processName' put: (CliBridgeProcesses new nameOf: Processor activeProcess)].
	self platform atomically: [self add: entry; keep: frames for: (entry at: 'number')]! !

!CliBridgeErrorLog methodsFor: 'private'!

add: anEntry
	"One that repeats takes the place of its last occurrence, so that it cannot push all others out."
	| earlier |
	earlier := entries detect: [:each | self is: each sameAs: anEntry] ifNone: [nil].
	earlier isNil ifFalse: [
		entries remove: earlier ifAbsent: [nil].
		anEntry at: 'count' put: ((earlier at: 'count') ifNil: [1]) + 1].
	anEntry at: 'number' put: ((earlier isNil ifTrue: [nil] ifFalse: [earlier at: 'number']) ifNil: [lastNumber := lastNumber + 1]).
	entries addFirst: anEntry.
	[entries size > (self limit: #recordedErrors)] whileTrue: [entries removeLast]!

errorsWithObjects
	^10!

valuesOf: frames
	| shapes |
	shapes := CliBridgeShapes new.
	^(frames asArray copyFrom: 1 to: (frames size min: 10)) collect: [:each | (CliBridgeFrameValues of: each) dropStacksWith: shapes; yourself]!

keep: frames for: aNumber
	kept := kept reject: [:each | each key = aNumber].
	kept addFirst: aNumber -> frames.
	[kept size > (self errorsWithObjects min: entries size)] whileTrue: [kept removeLast]!

is: anEntry sameAs: another
	^(anEntry at: 'message') = (another at: 'message')
		and: [(anEntry at: 'exception') = (another at: 'exception') and: [(self placesOf: anEntry) = (self placesOf: another)]]!

placesOf: anEntry
	^(anEntry at: 'frames') asArray collect: [:each | Array with: (each at: 'method') with: (each at: 'line')]!

timestampFor: unixSeconds
	| seconds clock |
	seconds := unixSeconds \\ 86400.
	clock := Array with: seconds // 3600 with: seconds // 60 \\ 60 with: seconds \\ 60.
	^(self dateFor: unixSeconds // 86400), 'T',
		(CliBridgeText join: (clock collect: [:each | CliBridgeText pad: each to: 2]) with: ':'), 'Z'!

dateFor: daysSince1970
	| year month days |
	year := 1970.
	month := 1.
	days := daysSince1970.
	[days >= (self daysIn: month of: year)] whileTrue: [
		days := days - (self daysIn: month of: year).
		year := year + (month // 12).
		month := month \\ 12 + 1].
	^year printString, '-', (CliBridgeText pad: month to: 2), '-', (CliBridgeText pad: days + 1 to: 2)!

daysIn: month of: year
	(month = 2 and: [year \\ 4 = 0 and: [year \\ 100 ~= 0 or: [year \\ 400 = 0]]]) ifTrue: [^29].
	^#(31 28 31 30 31 30 31 31 30 31 30 31) at: month! !

!CliBridgeFailure methodsFor: 'accessing'!

frames
	^frames! !
