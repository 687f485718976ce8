CliBridgeObject subclass: #CliBridgePeople
	instanceVariableNames: 'lastUse saved'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgePeople comment: 'Those who have a personal key. The file "people" of the state folder has a row for each: the
name, read or write, the digest of the key, and when it was added. The file "last-use" is at most a minute behind.'!

!CliBridgePeople methodsFor: 'initialization'!

initialize
	lastUse := Dictionary new.
	saved := Dictionary new! !

!CliBridgePeople methodsFor: 'accessing'!

credentials
	^self rows collect: [:each |
		CliBridgeCredential digest: (each at: 3) access: ((each at: 2) = 'write' ifTrue: [#write] ifFalse: [#read]) person: each first]!

describe
	| times |
	times := self timesOfUse.
	^self rows collect: [:each |
		CliBridgeJsonObject new
			at: 'name' put: each first;
			at: 'readOnly' put: (each at: 2) ~= 'write';
			at: 'fingerprint' put: ((each at: 3) copyFrom: 1 to: 8);
			at: 'added' put: (CliBridgeText integerFrom: each last);
			at: 'lastUse' put: (times at: each first ifAbsent: [nil]);
			yourself]! !

!CliBridgePeople methodsFor: 'changing'!

add: aName digest: aDigest readOnly: aBoolean
	"It can be repeated."
	| row present |
	row := Array with: aName with: (aBoolean ifTrue: ['read'] ifFalse: ['write']) with: aDigest with: self platform unixSeconds printString.
	present := self rowNamed: aName.
	present isNil ifFalse: [
		(present copyFrom: 2 to: 3) = (row copyFrom: 2 to: 3) ifTrue: [^self].
		self refuse: 'CONFLICT' because: present first, ' has a key already'].
	self rows size < 200 ifFalse: [self refuse: 'TOO_LARGE' because: 'An image has at most 200 personal keys'].
	self file rows: (self rows copyWith: row)!

remove: aName
	| row |
	row := (self rowNamed: aName) ifNil: [self refuse: 'NOT_FOUND' because: 'Nobody named ', aName, ' has a key'].
	self file rows: (self rows reject: [:each | each first asLowercase = aName asLowercase]).
	lastUse removeKey: row first ifAbsent: [nil].
	saved removeKey: row first ifAbsent: [nil].
	self server shield: [self saveTimesOfUse].
	self server connections clients do: [:each | each person = row first ifTrue: [each dismiss]]!

noteUseBy: aName
	| now |
	now := self platform unixSeconds.
	lastUse at: aName put: now.
	(now - (saved at: aName ifAbsent: [0])) abs < 60 ifTrue: [^self].
	saved at: aName put: now.
	self saveTimesOfUse! !

!CliBridgePeople methodsFor: 'private'!

file
	^CliBridgeRowFile named: 'people' in: self server folder!

useFile
	^CliBridgeRowFile named: 'last-use' in: self server folder!

rows
	^self file rows select: [:each | each size = 4 and: [(each at: 3) size = 64 and: [CliBridgeText isDigits: each last]]]!

rowNamed: aName
	^self rows detect: [:each | each first asLowercase = aName asLowercase] ifNone: [nil]!

timesOfUse
	"Memory is behind the file in an image that has come back from a snapshot."
	| times |
	times := Dictionary new.
	self server shield: [
		self useFile rows do: [:each |
			(CliBridgeText isDigits: each last) ifTrue: [times at: each first put: (CliBridgeText integerFrom: each last)]]].
	lastUse keysAndValuesDo: [:name :time | times at: name put: (time max: (times at: name ifAbsent: [0]))].
	^times!

saveTimesOfUse
	| times |
	times := self timesOfUse.
	self useFile rows: ((self rows select: [:each | times includesKey: each first])
		collect: [:each | Array with: each first with: (times at: each first) printString])! !
