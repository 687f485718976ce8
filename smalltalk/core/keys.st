CliBridgeObject subclass: #CliBridgeKeys
	instanceVariableNames: 'givenKey givenReadKey found mayRemember otherKeys newKey newKeyDeadline'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeKeys comment: 'The key and the read-only key. One that is given in the image stays in it. One from the
environment or the key file is forgotten before a snapshot, and found again afterwards. While the key is being
replaced, the old and the new one are both accepted.'!

!CliBridgeKeys methodsFor: 'initialization'!

initialize
	mayRemember := true.
	otherKeys := #()! !

!CliBridgeKeys methodsFor: 'accessing'!

key
	^givenKey ifNil: [self foundKeys at: 1]!

key: aString
	givenKey := aString isNil ifTrue: [nil] ifFalse: [self check: aString from: 'apiKey:'].
	found := nil!

readKey
	^givenReadKey ifNil: [self foundKeys at: 2]!

readKey: aString
	givenReadKey := aString isNil ifTrue: [nil] ifFalse: [self check: aString from: 'readOnlyKey:'].
	found := nil!

all
	"Those that can be found."
	| keys |
	keys := OrderedCollection new.
	self server shield: [keys addAll: otherKeys; add: self key; add: self readKey].
	^keys reject: [:each | each isNil]!

requireKey
	"Answers the key, which is made and saved if there is none."
	found := nil.
	^self key ifNil: [self makeKey]! !

!CliBridgeKeys methodsFor: 'testing'!

areGiven
	^givenKey notNil or: [givenReadKey notNil]!

areConfigured
	"An empty key file counts: somebody meant there to be a key."
	^self key notNil or: [self readKey notNil or: [self fileBytes notNil]]!

accessFor: bytes
	"Answers #read, #write or nil. Keys that cannot be found admit nobody."
	| reads writes |
	reads := writes := false.
	self server shield: [
		reads := self is: bytes sameAs: self readKey.
		writes := otherKeys inject: (self is: bytes sameAs: self key) into: [:any :each | any | (self is: bytes sameAs: each)]].
	reads ifTrue: [^#read].
	^writes ifTrue: [#write] ifFalse: [nil]! !

!CliBridgeKeys methodsFor: 'replacing'!

origin
	givenKey isNil ifFalse: [^'given'].
	(self variable: 'CLIBRIDGE_API_KEY') isNil ifFalse: [^'environment'].
	^self key isNil ifTrue: ['none'] ifFalse: ['file']!

ownFile
	"Where a new key is to be written, or nil. A file that holds another key belongs to other images."
	| held |
	held := self fileKey.
	held isNil ifTrue: [^(self variable: 'CLIBRIDGE_API_KEY') isNil ifTrue: [self path] ifFalse: [nil]].
	^(self origin = 'file' or: [self accepts: held]) ifTrue: [self path] ifFalse: [nil]!

accepts: aKey
	^aKey = self key or: [otherKeys includes: aKey]!

claimFor: aKey beginning: isFirstStep
	"One replacement at a time, or the end of each would drop the other's key. One that has stalled can be taken over."
	(newKey isNil or: [newKey = aKey or: [isFirstStep and: [newKeyDeadline hasPassed]]])
		ifFalse: [self refuse: 'BUSY' because: 'Somebody else is replacing the key; try again in a few minutes'].
	newKey := aKey.
	newKeyDeadline := CliBridgeDeadline inSeconds: (self limit: #newKeySeconds)!

alsoAccept: aKey
	"The present key is noted too, so that it goes on working when the file changes. Only the latest few are kept."
	| keys |
	keys := OrderedCollection new addAll: otherKeys; yourself.
	(Array with: self key with: aKey) do: [:each | (each isNil or: [keys includes: each]) ifFalse: [keys add: each]].
	otherKeys := keys asArray copyFrom: (keys size - 7 max: 1) to: keys size!

store: aKey
	(self ownFile isNil or: [self fileKey = aKey]) ifTrue: [^self].
	[self write: aKey]
		on: Error do: [:error | self refuse: 'REFUSED' because: 'Cannot write ', self path, ': ', (self platform messageOf: error) asString]!

acceptOnly: aKey
	"A key that the environment or the file gives is not kept in the image, and so not saved with it."
	| outside |
	outside := (self variable: 'CLIBRIDGE_API_KEY') ifNil: [self fileKey].
	self key: (outside = aKey ifTrue: [nil] ifFalse: [aKey]).
	newKey := nil.
	otherKeys := #()! !

!CliBridgeKeys methodsFor: 'snapshots'!

forget
	mayRemember := false.
	found := newKey := nil.
	otherKeys := #()!

remember
	mayRemember := true! !

!CliBridgeKeys methodsFor: 'private'!

is: bytes sameAs: aKey
	"Takes the same time wherever the two differ."
	| difference |
	aKey isNil ifTrue: [^false].
	difference := bytes size bitXor: aKey size.
	1 to: bytes size do: [:index |
		difference := difference bitOr: ((bytes at: index) bitXor: (aKey at: index - 1 \\ aKey size + 1) asInteger)].
	^difference = 0!

foundKeys
	| keys |
	keys := found.
	keys isNil ifFalse: [^keys].
	keys := Array
		with: (givenKey isNil ifTrue: [(self variable: 'CLIBRIDGE_API_KEY') ifNil: [self fileKey]] ifFalse: [nil])
		with: (self variable: 'CLIBRIDGE_READ_KEY').
	mayRemember ifTrue: [found := keys].
	^keys!

variable: aName
	^self keyIn: ((self platform environmentAt: aName) ifNil: ['']) from: aName!

path
	"The key file that all images of an account share."
	^self platform pathOf: 'api-key' in: (self platform pathOf: '.clibridge' in: (self platform homeFolder ifNil: [^nil]))!

fileBytes
	| size |
	size := (self platform sizeOfFile: (self path ifNil: [^nil])) ifNil: [^nil].
	^self platform read: (size min: 1024) from: self path after: 0!

write: aKey
	| draft |
	draft := self path, '.new'.
	self platform makeFolder: (self platform pathOf: '.clibridge' in: self platform homeFolder).
	(self platform sizeOfFile: draft) isNil ifFalse: [self platform removeFile: draft].
	self platform append: (self platform bytesFrom: aKey) toFile: draft; renameFile: draft to: self path!

fileKey
	| bytes |
	bytes := self fileBytes ifNil: [^nil].
	(bytes size >= 3 and: [(bytes copyFrom: 1 to: 3) asArray = #(239 187 191)])
		ifTrue: [bytes := bytes copyFrom: 4 to: bytes size].
	^self keyIn: (self platform decode: (CliBridgeUtf8 on: bytes)) from: self path!

keyIn: aString from: anOrigin
	| key |
	key := CliBridgeText trim: aString.
	^key isEmpty ifTrue: [nil] ifFalse: [self check: key from: anOrigin]!

check: aString from: anOrigin
	(self isKey: aString) ifFalse: [
		^self error: 'The key from ', anOrigin, ' must be 1 to 256 printable ASCII characters without spaces'].
	^aString asString copy!

isKey: aString
	(aString isString and: [aString size between: 1 and: 256]) ifFalse: [^false].
	aString do: [:each | (each asInteger between: 33 and: 126) ifFalse: [^false]].
	^true!

makeKey
	| bytes |
	self path isNil ifFalse: [bytes := [self platform randomBytes: 16] on: Error do: [:error | error return: nil]].
	(bytes isNil or: [bytes size < 16]) ifTrue: [
		^self error: 'This image cannot make and save a secure key. Give it one with CliBridge apiKey:'].
	self write: 'vw_', (CliBridgeText hex: bytes).
	self platform log: 'a new key is in ', self path.
	found := nil.
	^self key ifNil: [self error: 'The new key cannot be read from ', self path]! !
