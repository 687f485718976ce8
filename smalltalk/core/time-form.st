CliBridgeObject subclass: #CliBridgeTimeForm
	instanceVariableNames: 'form object shape'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTimeForm comment: 'Shows dates, times and durations as ISO 8601 does. It goes by the names of their variables, and
answers nil for a layout that it does not know.'!

!CliBridgeTimeForm class methodsFor: 'instance creation'!

in: aNaturalForm
	^self new setForm: aNaturalForm! !

!CliBridgeTimeForm methodsFor: 'initialization'!

setForm: aNaturalForm
	form := aNaturalForm! !

!CliBridgeTimeForm methodsFor: 'showing'!

show: anObject
	| date clock |
	self open: anObject.
	shape name = 'Duration' ifTrue: [^self duration].
	(shape indexOf: 'start') > 0 ifTrue: [^self open: (shape slot: 'start' of: anObject); date].
	date := self date.
	clock := self clock.
	(date isNil or: [clock isNil]) ifTrue: [^date ifNil: [clock]].
	^date, 'T', clock, self zone! !

!CliBridgeTimeForm methodsFor: 'private'!

open: anObject
	object := anObject.
	shape := form shapeOf: anObject!

at: aName
	"An integer, or nil."
	| value |
	value := shape slot: aName of: object.
	^(form isInteger: value) ifTrue: [value] ifFalse: [nil]!

date
	| year day |
	(self at: 'jdn') isNil ifFalse: [^self dateOfJulianDay: (self at: 'jdn')].
	year := (self at: 'year') ifNil: [^nil].
	day := (self at: 'day') ifNil: [^nil].
	(self at: 'month') isNil ifFalse: [^self year: year month: (self at: 'month') day: day].
	year := year - 1.
	^self dateOfJulianDay: 1721425 + (year * 365) + (year // 4) - (year // 100) + (year // 400) + day!

dateOfJulianDay: aNumber
	"It counts in years that begin in March, so that a leap day comes last."
	| days centuries years month |
	days := aNumber + 32044.
	centuries := 4 * days + 3 // 146097.
	days := days - (146097 * centuries // 4).
	years := 4 * days + 3 // 1461.
	days := days - (1461 * years // 4).
	month := 5 * days + 2 // 153.
	^self year: 100 * centuries + years - 4800 + (month // 10) month: month + 2 \\ 12 + 1 day: days - (153 * month + 2 // 5) + 1!

year: year month: month day: day
	^year printString, '-', (CliBridgeText pad: month to: 2), '-', (CliBridgeText pad: day to: 2)!

clock
	| seconds |
	seconds := (self at: 'seconds') ifNil: [(self at: 'second') ifNil: [^nil]].
	seconds := seconds + (((self at: 'minutes') ifNil: [(self at: 'minute') ifNil: [0]]) * 60)
		+ (((self at: 'hours') ifNil: [(self at: 'hour') ifNil: [0]]) * 3600).
	^(self minutesIn: seconds), ':', (CliBridgeText pad: seconds \\ 60 to: 2), self fraction!

minutesIn: seconds
	^(CliBridgeText pad: seconds // 3600 to: 2), ':', (CliBridgeText pad: seconds // 60 \\ 60 to: 2)!

fraction
	| milliseconds |
	milliseconds := (self at: 'millisecond') ifNil: [((self at: 'nanos') ifNil: [0]) abs // 1000000].
	^milliseconds = 0 ifTrue: [''] ifFalse: ['.', (CliBridgeText pad: milliseconds to: 3)]!

zone
	| seconds |
	seconds := (self open: (shape slot: 'offset' of: object); at: 'seconds') ifNil: [^''].
	^(seconds < 0 ifTrue: ['-'] ifFalse: ['+']), (self minutesIn: seconds abs)!

duration
	| seconds |
	seconds := (self at: 'seconds') ifNil: [^nil].
	^((seconds < 0 or: [((self at: 'nanos') ifNil: [0]) < 0]) ifTrue: ['-PT'] ifFalse: ['PT']), seconds abs printString, self fraction, 'S'! !
