CliBridgeObject subclass: #CliBridgeCredential
	instanceVariableNames: 'key digest access person token proof'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCredential comment: 'A key that the bridge accepts, with its token and its proof for the present challenge. Of
a personal key only the digest is known. No instance is kept through a snapshot.'!

!CliBridgeCredential class methodsFor: 'instance creation'!

key: aKey access: aSymbol
	^self new setKey: aKey digest: nil access: aSymbol person: nil!

digest: aString access: aSymbol person: aName
	^self new setKey: nil digest: aString access: aSymbol person: aName! !

!CliBridgeCredential class methodsFor: 'hashing'!

digestOf: aKey
	^CliBridgeText hex: (CliBridgeSha256 hash: (self platform bytesFrom: aKey))!

isToken: bytes
	^bytes size = 67 and: [(bytes copyFrom: 1 to: 3) = (self platform bytesFrom: 't1.')]! !

!CliBridgeCredential methodsFor: 'initialization'!

setKey: aKey digest: aString access: aSymbol person: aName
	key := aKey.
	digest := aString.
	access := aSymbol.
	person := aName! !

!CliBridgeCredential methodsFor: 'accessing'!

access
	"#read or #write."
	^access!

person
	^person!

key
	^key!

digest
	^digest ifNil: [digest := self class digestOf: key]!

token
	"What a client sends in place of the key."
	^token ifNil: [token := 't1.', (self sign: 'client')]!

hasToken
	^token notNil!

proof
	"Shows a client that the server has the key too."
	^proof ifNil: [proof := self sign: 'server']! !

!CliBridgeCredential methodsFor: 'private'!

sign: aRole
	| message |
	message := 'clibridge 1 ', aRole, ' ', self server listener port printString, ' ', self server keys nonce.
	^CliBridgeText hex: (CliBridgeSha256 hmac: (self platform bytesFrom: message) key: (self platform bytesFrom: self digest))! !
