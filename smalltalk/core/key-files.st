CliBridgeObject subclass: #CliBridgeKeyFiles
	instanceVariableNames: 'folder'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeKeyFiles comment: 'The files from which the bridge on one port can have its key. ~/.clibridge/api-key is shared by
the images of an account, so it is never replaced. A rotated key is in the state folder, beside the digests of the keys
that it has retired.'!

!CliBridgeKeyFiles class methodsFor: 'instance creation'!

in: aFolder
	^self new setFolder: aFolder! !

!CliBridgeKeyFiles methodsFor: 'initialization'!

setFolder: aFolder
	folder := aFolder! !

!CliBridgeKeyFiles methodsFor: 'shared key'!

sharedFolder
	^self platform pathOf: '.clibridge' in: (self platform homeFolder ifNil: [^nil])!

sharedPath
	^self platform pathOf: 'api-key' in: (self sharedFolder ifNil: [^nil])!

hasSharedFile
	^self sharedPath notNil and: [(self platform sizeOfFile: self sharedPath) notNil]!

sharedKey
	^self keyInFile: self sharedPath!

makeSharedKey
	| bytes draft |
	self sharedPath isNil ifFalse: [bytes := [self platform randomBytes: 20] on: Error do: [:error | error return: nil]].
	(bytes isNil or: [bytes size < 20]) ifTrue: [
		^self error: 'This image cannot make and save a secure key. Give it one with CliBridge apiKey:'].
	draft := self sharedPath, '.', (CliBridgeText hex: (bytes copyFrom: 17 to: 20)).
	self platform
		makeFolder: self sharedFolder;
		append: (self platform bytesFrom: 'vw_', (CliBridgeText hex: (bytes copyFrom: 1 to: 16))) toFile: draft;
		renameFile: draft to: self sharedPath;
		log: 'a new key is in ', self sharedPath.
	^self sharedKey ifNil: [self error: 'The new key cannot be read from ', self sharedPath]! !

!CliBridgeKeyFiles methodsFor: 'rotated key'!

rotatedPath
	^folder pathOf: 'api-key'!

rotatedKey
	^self keyInFile: self rotatedPath!

rotatedKeyInPlaceOf: aKey
	"Nil if there is none. It gives way to a key that no rotation has retired, since somebody has set that on purpose."
	| rotated |
	rotated := self rotatedKey ifNil: [^nil].
	(aKey isNil or: [aKey = rotated]) ifTrue: [^rotated].
	^(self retired rows includes: (self rowFor: aKey)) ifTrue: [rotated] ifFalse: [nil]!

store: aKey retiring: oldKeys
	"A rotated key that is not among the old ones has given way, and must not come back if a write fails."
	| rows |
	(oldKeys includes: self rotatedKey) ifFalse: [folder remove: 'api-key'].
	rows := oldKeys asArray collect: [:each | self rowFor: each].
	rows := (self retired rows reject: [:each | rows includes: each]), rows.
	self retired rows: (rows copyFrom: (rows size - 999 max: 1) to: rows size).
	[folder replace: 'api-key' with: (self platform bytesFrom: aKey)] on: Error do: [:error | folder refuseToWrite: 'api-key' after: error]! !

!CliBridgeKeyFiles methodsFor: 'private'!

retired
	^CliBridgeRowFile named: 'retired' in: folder!

rowFor: aKey
	^Array with: (CliBridgeCredential digestOf: aKey)!

keyInFile: aPath
	| size |
	size := (self platform sizeOfFile: (aPath ifNil: [^nil])) ifNil: [^nil].
	^CliBridgeKeys keyIn: (CliBridgeText fromFile: (self platform read: (size min: 1024) from: aPath after: 0)) from: aPath! !
