CliBridgeObject subclass: #CliBridgeKeys
	instanceVariableNames: 'givenKey givenReadKey found mayRemember otherKeys newKey newKeyDeadline nonce credentials people needsSave'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeKeys comment: 'Decides whom a key or a token admits. A key that is given in the image stays in it. One from the
environment or a file is forgotten before a snapshot, and found again afterwards. While the key is being replaced, the
old and the new one are both accepted.'!

!CliBridgeKeys class methodsFor: 'checking'!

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
	^true! !

!CliBridgeKeys methodsFor: 'initialization'!

initialize
	mayRemember := true.
	needsSave := false.
	otherKeys := #().
	people := CliBridgePeople new!

renew
	"For each start of a listener. A token that a stranger got while the port was free is then of no use."
	self changing: [nonce := nil]!

changing: aBlock
	"What was found is found anew for the next request, also if the block fails."
	^self platform atomically: [aBlock ensure: [found := credentials := nil]]! !

!CliBridgeKeys methodsFor: 'accessing'!

key
	^self foundKeys at: 1!

key: aString
	self changing: [givenKey := aString isNil ifTrue: [nil] ifFalse: [self class check: aString from: 'apiKey:']]!

readKey
	^self foundKeys at: 2!

readKey: aString
	self changing: [givenReadKey := aString isNil ifTrue: [nil] ifFalse: [self class check: aString from: 'readOnlyKey:']]!

all
	"Those that can be found."
	| keys |
	keys := OrderedCollection new.
	self server shield: [keys addAll: otherKeys; add: givenKey; add: self key; add: self readKey; add: self ownKey].
	^(keys reject: [:each | each isNil]) asSet!

requireKeyIn: aFolder
	"Answers the key of a bridge with that state folder. It is made and saved if there is none."
	^self changing: [(self keyIn: aFolder) ifNil: [self files makeSharedKey]]!

people
	^people!

nonce
	^self platform atomically: [nonce ifNil: [nonce := self newNonce]]!

challenge
	"What a client makes its token from. It is no secret."
	^CliBridgeJsonObject new at: 'port' put: self server listener port; at: 'nonce' put: self nonce; yourself! !

!CliBridgeKeys methodsFor: 'testing'!

areGiven
	^givenKey notNil or: [givenReadKey notNil]!

areGivenOrRotatedIn: aFolder
	^self areGiven or: [(CliBridgeKeyFiles in: aFolder) rotatedKey notNil]!

areConfigured
	"An empty key file counts: somebody meant there to be a key."
	^self key notNil or: [self readKey notNil or: [self files hasSharedFile]]!

credentialFor: bytes
	"For a key or a token; nil if it is wrong. Keys that cannot be found admit nobody."
	| credential |
	self server shield: [
		[(credential := self platform atomically: [self findCredentialFor: bytes]) == #unfinished]
			whileTrue: [self platform sleep: 1].
		^credential].
	^nil! !

!CliBridgeKeys methodsFor: 'replacing'!

origin
	(self files rotatedKeyInPlaceOf: self ownKey) isNil ifFalse: [^'rotated'].
	givenKey isNil ifFalse: [^'given'].
	self ownKey isNil ifFalse: [^'environment'].
	^self key isNil ifTrue: ['none'] ifFalse: ['file']!

files
	^CliBridgeKeyFiles in: self server folder!

isReplacing
	^otherKeys size > 0!

accepts: aKey
	^aKey = self key or: [otherKeys includes: aKey]!

claimFor: aKey beginning: isFirstStep
	"One replacement at a time, or the end of each would drop the other's key. One that has stalled can be taken over."
	(newKey isNil or: [newKey = aKey or: [isFirstStep and: [newKeyDeadline hasPassed]]])
		ifFalse: [self refuse: 'BUSY' because: 'Somebody else is replacing the key; try again in a few minutes'].
	newKey := aKey.
	newKeyDeadline := CliBridgeDeadline inSeconds: (self limit: #newKeySeconds)!

alsoAccept: aKey
	"The present key is noted too, so that it goes on working once the new one is stored. The first and the latest few are kept."
	| keys |
	keys := OrderedCollection new addAll: otherKeys; yourself.
	(Array with: self key with: aKey) do: [:each | (each isNil or: [keys includes: each]) ifFalse: [keys add: each]].
	[keys size > 8] whileTrue: [keys remove: (keys at: 2) ifAbsent: [nil]].
	otherKeys := keys asArray!

store: aKey
	"Answers whether it is stored. Without a state folder, an image that keeps its key in itself keeps the new one so too."
	| old |
	(self files rotatedKeyInPlaceOf: self ownKey) = aKey ifTrue: [^true].
	((#('given' 'none') includes: self origin) and: [self hasFolder not]) ifTrue: [^false].
	CliBridgeCapabilities require: #stateFolder.
	old := otherKeys, (Array with: self key with: self ownKey) reject: [:each | each isNil or: [each = aKey]].
	self files store: aKey retiring: old asSet.
	^true!

acceptOnly: aKey
	(self store: aKey) ifFalse: [givenKey := aKey].
	newKey := nil.
	otherKeys := #()!

withdraw: aKey
	"Ends a replacement whose key was never stored."
	aKey = self key ifTrue: [self refuse: 'CONFLICT' because: 'The new key is stored already'].
	newKey := nil.
	otherKeys := otherKeys reject: [:each | each = aKey].
	otherKeys = (Array with: self key) ifTrue: [otherKeys := #()]! !

!CliBridgeKeys methodsFor: 'snapshots'!

needsSave
	"Whether a restart brings back a server that knows no state folder, and so takes the key that a rotation has retired."
	^needsSave!

needsSave: aBoolean
	needsSave := aBoolean!

forget
	self changing: [
		mayRemember := false.
		newKey := nil.
		otherKeys := #()]!

remember
	mayRemember := true! !

!CliBridgeKeys methodsFor: 'private'!

findCredentialFor: bytes
	"Hashing is slow, and no other process runs meanwhile. So only what has the size of a personal key is hashed, and
	after a few new tokens this answers #unfinished, for the application to have its turn."
	| all isToken digest made |
	all := self credentials.
	isToken := CliBridgeCredential isToken: bytes.
	made := 0.
	all do: [:each |
		(isToken and: [mayRemember and: [each hasToken not and: [(made := made + 1) > 4]]]) ifTrue: [^#unfinished].
		((self is: bytes sameAs: each key) or: [isToken and: [self is: bytes sameAs: each token]]) ifTrue: [^each]].
	(bytes size = 35 and: [all size > 0 and: [all last person notNil]]) ifFalse: [^nil].
	digest := self platform bytesFrom: (CliBridgeText hex: (CliBridgeSha256 hash: bytes)).
	^all detect: [:each | each person notNil and: [self is: digest sameAs: each digest]] ifNone: [nil]!

credentials
	"The read-only key comes first, so it only reads even if it is a full key too. A damaged list of people does not keep
	out the image's own keys."
	| all |
	credentials isNil ifFalse: [^credentials].
	all := OrderedCollection new.
	self readKey isNil ifFalse: [all add: (CliBridgeCredential key: self readKey access: #read)].
	(otherKeys copyWith: self key) do: [:each | each isNil ifFalse: [all add: (CliBridgeCredential key: each access: #write)]].
	self server shield: [all addAll: people credentials].
	mayRemember ifTrue: [credentials := all].
	^all!

is: bytes sameAs: aKey
	"Takes the same time wherever the two differ."
	| difference |
	aKey isNil ifTrue: [^false].
	difference := bytes size bitXor: aKey size.
	1 to: bytes size do: [:index |
		difference := difference bitOr: ((bytes at: index) bitXor: (aKey at: index - 1 \\ aKey size + 1) asInteger)].
	^difference = 0!

hasFolder
	^(CliBridgeCapabilities isOff: #stateFolder) not and: [self server shield: [self server folder prepare]]!

foundKeys
	| keys |
	^found ifNil: [self platform atomically: [
		keys := Array with: (self keyIn: self server folder) with: (givenReadKey ifNil: [self variable: 'CLIBRIDGE_READ_KEY']).
		mayRemember ifTrue: [found := keys].
		keys]]!

keyIn: aFolder
	| files |
	files := CliBridgeKeyFiles in: aFolder.
	^(files rotatedKeyInPlaceOf: self ownKey) ifNil: [self ownKey ifNil: [files sharedKey]]!

ownKey
	"The key that this image was started with, if it is not the account's."
	^givenKey ifNil: [self variable: 'CLIBRIDGE_API_KEY']!

variable: aName
	^self class keyIn: ((self platform environmentAt: aName) ifNil: ['']) from: aName!

newNonce
	"With no random source, the key makes it one that a stranger cannot foresee, and the clocks make it a new one."
	| bytes clocks |
	self server shield: [bytes := self platform randomBytes: 16].
	bytes isNil ifTrue: [
		clocks := self server imageId, ' ', self platform unixSeconds printString, ' ', Time millisecondClockValue printString, ' ',
			Object new identityHash printString.
		bytes := CliBridgeSha256 hmac: (self platform bytesFrom: clocks) key: (self platform bytesFrom: (self key ifNil: [self readKey ifNil: ['']]))].
	^CliBridgeText hex: (bytes copyFrom: 1 to: 16)! !
