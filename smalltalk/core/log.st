CliBridgeObject subclass: #CliBridgeLog
	instanceVariableNames: 'requests changes path identity hasIdentityFile run last lastChange lastInOlderFile running applied saving saved lost authors'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLog comment: 'The history on the image''s host: one series of lines for all requests that write, and one for the
change sets that were kept. Connectors make sense of the lines.

The files outlast the image, but this object is saved with it. So after a restart, the sets that the files have beyond
the last one applied are those that the image has lost.'!

!CliBridgeLog methodsFor: 'initialization'!

initialize
	requests := CliBridgeLogFile named: 'requests'.
	changes := CliBridgeLogFile named: 'changes'.
	last := 0.
	self forgetPosition! !

!CliBridgeLog methodsFor: 'accessing'!

run
	"Tells this start of the image from every other."
	^self opened: [run]!

authors
	^authors!

hasLostChanges
	^self opened: [lost isEmpty not]!

describe
	^self opened: [CliBridgeJsonObject new
		at: 'run' put: run;
		at: 'now' put: self platform unixSeconds;
		at: 'folder' put: path;
		at: 'running' put: running asArray;
		at: 'lost' put: lost;
		at: 'problem' putUnlessEmpty: (changes problem ifNil: [requests problem ifNil: [path isNil ifTrue: ['This image has no state folder']]]);
		yourself]!

series: aName do: aBlock
	(#('changes' 'requests') includes: aName) ifFalse: [self badRequest: 'The argument series must be changes or requests'].
	^self opened: [aBlock value: (aName = 'changes' ifTrue: [changes] ifFalse: [requests])]! !

!CliBridgeLog methodsFor: 'writing'!

begin: records atLeast: aNumber
	"Answers the new entry's number."
	^self opened: [
		last := last + 1 max: aNumber.
		running add: last.
		self addRequest: records id: last.
		last]!

finish: aNumber with: records
	self opened: [
		running remove: aNumber ifAbsent: [nil].
		self addRequest: records id: aNumber]!

commit: aNumber lines: bytes
	self opened: [
		(changes isFull and: [self needsOlderChanges not]) ifTrue: [changes dropOlderFile. lastInOlderFile := lastChange].
		changes append: bytes.
		applied := lastChange := aNumber]!

annotate: aNumber with: aRecord
	self opened: [changes append: (CliBridgeLogWriter lines: (Array with: aRecord) id: aNumber last: lastChange)]!

forgetLost
	"The entry that settles them has all that a later replay needs of them."
	lost isEmpty ifFalse: [saved := saved max: (lost last at: 2)].
	lost := #()! !

!CliBridgeLog methodsFor: 'snapshots'!

aboutToSave
	saving := applied!

saved
	saved := saving!

restarted
	saved := applied.
	run := nil! !

!CliBridgeLog methodsFor: 'private'!

opened: aBlock
	^self platform atomically: [
		(run notNil and: [path = self server folder path]) ifFalse: [self open].
		aBlock value]!

open
	"A lost range has its first and last number, and the first that was given out after the image was saved."
	| lastKnown |
	path := self server folder path.
	self readIdentity.
	lastKnown := last.
	lastChange := changes open.
	lastInOlderFile := changes hasOlderFile ifTrue: [lastChange] ifFalse: [0].
	last := (last max: requests open) max: lastChange.
	lastChange > applied ifTrue: [
		lost := lost copyWith: (Array with: applied + 1 with: last with: lastKnown + 1).
		applied := lastChange].
	running := Set new.
	run := self server newImageId!

readIdentity
	"Numbers mean nothing in another history, such as that of the machine to which the image has been copied."
	| bytes |
	self server shield: [bytes := self server folder read: 'history-id'].
	hasIdentityFile := bytes notNil.
	identity isNil ifTrue: [identity := self platform bytesFrom: self server newImageId].
	(bytes isNil or: [bytes = identity]) ifFalse: [identity := bytes. last := 0. self forgetPosition]!

forgetPosition
	applied := saving := saved := 0.
	lost := #().
	authors := CliBridgeAuthors new!

needsOlderChanges
	^lastInOlderFile > saved or: [lost size > 0 and: [lost first first <= lastInOlderFile]]!

addRequest: records id: aNumber
	requests isFull ifTrue: [requests dropOlderFile].
	requests append: (CliBridgeLogWriter lines: records id: aNumber last: last).
	(hasIdentityFile or: [requests problem notNil])
		ifFalse: [hasIdentityFile := self server shield: [self server folder replace: 'history-id' with: identity]]! !

!CliBridgeServer methodsFor: 'history'!

log
	^history log! !

CliBridgeJsonWriter subclass: #CliBridgeLogWriter
	instanceVariableNames: 'redactor'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLogWriter comment: 'Encodes the records of the history, of any size and without keys.'!

!CliBridgeLogWriter class methodsFor: 'writing'!

lines: records id: anId last: lastId
	"Gives each encoded record the members with which every line begins."
	| lines head |
	lines := CliBridgeBuffer new.
	head := CliBridgePlatform current bytesFrom: '{"v":1,"last":', lastId printString, ',"id":', anId printString, ','.
	records do: [:each | lines addAll: head; addAll: each from: 2 to: each size; add: 10].
	^lines contents! !

!CliBridgeLogWriter methodsFor: 'initialization'!

initialize
	super initialize.
	redactor := CliBridgeRedactor new! !

!CliBridgeLogWriter methodsFor: 'writing'!

record: aJsonObject
	buffer := CliBridgeBuffer new.
	self write: aJsonObject.
	^buffer contents!

write: anObject
	| members |
	(anObject isString or: [anObject isSymbol])
		ifTrue: [^self string: (anObject size < 8 ifTrue: [anObject] ifFalse: [redactor hide: anObject asString])].
	(anObject isKindOf: Dictionary) ifFalse: [^super write: anObject].
	members := CliBridgeJsonObject new.
	anObject keysAndValuesDo: [:name :value | members at: (redactor hide: name) put: value].
	self object: members! !
