CliBridgeCommands subclass: #CliBridgeKeyCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeKeyCommands comment: 'Commands that replace the key, and give and take personal keys. They take a key as data,
so it is never compiled or logged.'!

!CliBridgeKeyCommands class methodsFor: 'tables'!

namedCommands
	^#(#('KEYS' #describeKeys #status) #('SETKEY' #setKey #control) #('ACCESS' #listPeople #status) #('SETACCESS' #setAccess #control))! !

!CliBridgeKeyCommands methodsFor: 'commands'!

describeKeys
	^self object
		at: 'required' put: self server listener requiresKey;
		at: 'origin' put: self keys origin;
		at: 'file' put: self keys files rotatedPath;
		at: 'replacing' put: self keys isReplacing;
		at: 'needsSave' put: self keys needsSave;
		at: 'person' put: request person;
		yourself!

setKey
	| key step |
	self checkOwnKey.
	key := arguments word: 'key'.
	step := arguments word: 'step'.
	((CliBridgeKeys isKey: key) and: [key ~= self keys readKey])
		ifFalse: [self badRequest: 'A key is 1 to 256 printable ASCII characters without spaces, and not the read-only key'].
	(#('add' 'store' 'finish' 'withdraw') includes: step)
		ifFalse: [self badRequest: 'The argument step must be add, store, finish or withdraw'].
	self keys changing: [self take: step with: key].
	^self describeKeys!

listPeople
	self checkOwnKey.
	^self platform atomically: [self keys people describe]!

setAccess
	| action name |
	self checkOwnKey.
	action := arguments word: 'action'.
	name := self personName.
	(#('add' 'remove') includes: action) ifFalse: [self badRequest: 'The argument action must be add or remove'].
	self keys changing: [action = 'add' ifTrue: [self addPerson: name] ifFalse: [self keys people remove: name]].
	^self listPeople! !

!CliBridgeKeyCommands methodsFor: 'private'!

keys
	^self server keys!

checkOwnKey
	(request person isNil and: [request isReadOnly not])
		ifFalse: [self refuse: 'REFUSED' because: 'Only the image''s own full key can manage keys']!

take: aStep with: aKey
	(aStep = 'add' or: [self keys accepts: aKey])
		ifFalse: [self refuse: 'CONFLICT' because: 'The new key has not been added, or has been dropped since'].
	self keys claimFor: aKey beginning: aStep = 'add'.
	aStep = 'add' ifTrue: [self keys alsoAccept: aKey].
	aStep = 'store' ifTrue: [self keys store: aKey].
	aStep = 'withdraw' ifTrue: [self keys withdraw: aKey].
	aStep = 'finish' ifTrue: [self keys acceptOnly: aKey. self server listener requireKey]!

personName
	| name |
	name := arguments word: 'name'.
	(name size <= 64 and: [self is: name asLowercase madeOf: 'abcdefghijklmnopqrstuvwxyz0123456789.-_@'])
		ifFalse: [self badRequest: 'A name has at most 64 ASCII letters, digits and any of . - _ @'].
	^name!

addPerson: aName
	| digest |
	digest := arguments word: 'digest'.
	(digest size = 64 and: [self is: digest madeOf: '0123456789abcdef'])
		ifFalse: [self badRequest: 'The argument digest must be the SHA-256 of the key, in lower-case hexadecimal'].
	self server listener requiresKey ifFalse: [self refuse: 'REFUSED' because: 'This bridge admits everybody, with or without a key'].
	CliBridgeCapabilities require: #stateFolder.
	self keys people add: aName digest: digest readOnly: (arguments flag: 'readOnly')!

is: aString madeOf: characters
	aString do: [:each | (characters includes: each) ifFalse: [^false]].
	^true! !
