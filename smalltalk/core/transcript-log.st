CliBridgeObject subclass: #CliBridgeTranscriptLog
	instanceVariableNames: 'pages'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeTranscriptLog comment: 'The end of what has been written to the Transcript. A cursor counts all the characters
that were ever written.

It has two pages, and drops the older when the newer is full. Writers take turns at the Transcript''s own lock. Readers
take none, so the pages are replaced together: an array of the cursor at which they start, the older page as text, a
stream on the newer, and the size at which that is full.'!

!CliBridgeTranscriptLog methodsFor: 'initialization'!

initialize
	pages := Array with: 0 with: '' with: nil with: 0! !

!CliBridgeTranscriptLog methodsFor: 'accessing'!

add: aString
	| stream |
	stream := pages at: 3.
	(stream notNil and: [stream position + aString size <= (pages at: 4)])
		ifTrue: [stream nextPutAll: aString]
		ifFalse: [self turnPageAdding: aString]!

since: aCursorOrNil atMost: countOrNil
	"With no cursor it answers the end, and otherwise what follows the cursor."
	| now text start oldest first last count redactor |
	now := pages.
	text := (now at: 2), ((now at: 3) isNil ifTrue: [''] ifFalse: [(now at: 3) contents]).
	start := now at: 1.
	redactor := CliBridgeRedactor new.
	oldest := start = 0 ifTrue: [0] ifFalse: [redactor reach min: text size].
	count := (countOrNil ifNil: [text size]) max: 8.
	(aCursorOrNil notNil and: [aCursorOrNil > (start + text size)])
		ifTrue: [self badRequest: 'That cursor is not from this Transcript, or the image has been restarted since'].
	first := self boundaryIn: text at: ((aCursorOrNil isNil ifTrue: [text size - count] ifFalse: [aCursorOrNil - start]) max: oldest).
	last := aCursorOrNil isNil ifTrue: [text size] ifFalse: [self boundaryIn: text at: (first + count min: text size)].
	^CliBridgeJsonObject new
		at: 'text' put: (CliBridgeText wireLines: (redactor copy: text from: first + 1 to: last));
		at: 'cursor' put: start + last;
		at: 'skipped' put: (start + first - (aCursorOrNil ifNil: [0]) max: 0);
		at: 'more' put: last < text size;
		yourself! !

!CliBridgeTranscriptLog methodsFor: 'private'!

boundaryIn: aString at: index
	"Never inside a character."
	^index >= aString size ifTrue: [index] ifFalse: [(self platform first: index of: aString) size]!

turnPageAdding: aString
	| size text dropped |
	size := self limit: #transcriptLogCharacters.
	text := (pages at: 2), ((pages at: 3) isNil ifTrue: [''] ifFalse: [(pages at: 3) contents]), aString asString.
	dropped := text size - size max: 0.
	pages := Array
		with: (pages at: 1) + dropped
		with: (text copyFrom: dropped + 1 to: text size)
		with: (WriteStream on: self platform newStreamText)
		with: size! !
