CliBridgeObject subclass: #CliBridgeJsonObject
	instanceVariableNames: 'members size'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeJsonObject comment: 'The members of a JSON object, in the order in which they are written.'!

!CliBridgeJsonObject methodsFor: 'initialization'!

initialize
	members := Array new: 8.
	size := 0! !

!CliBridgeJsonObject methodsFor: 'accessing'!

at: aName put: anObject
	"Adds a member. The caller gives each name once."
	size = members size ifTrue: [members := members, (Array new: size)].
	members at: size + 1 put: aName; at: (size := size + 2) put: anObject!

moveToEnd: aName
	| value |
	1 to: size by: 2 do: [:index |
		(members at: index) = aName ifTrue: [
			value := members at: index + 1.
			index to: size - 2 do: [:each | members at: each put: (members at: each + 2)].
			members at: size - 1 put: aName; at: size put: value.
			^self]]!

at: aName replace: anObject
	1 to: size by: 2 do: [:index | (members at: index) = aName ifTrue: [members at: index + 1 put: anObject]]!

at: aName putUnlessEmpty: aStringOrNil
	(aStringOrNil isNil or: [aStringOrNil isEmpty]) ifFalse: [self at: aName put: aStringOrNil]!

keysAndValuesDo: aBlock
	1 to: size by: 2 do: [:index | aBlock value: (members at: index) value: (members at: index + 1)]!

at: aName
	1 to: size by: 2 do: [:index | (members at: index) = aName ifTrue: [^members at: index + 1]].
	^nil! !

!CliBridgeJsonObject methodsFor: 'writing'!

writeWith: aWriter
	1 to: size by: 2 do: [:index |
		aWriter member: (members at: index) value: (members at: index + 1) isFirst: index = 1]! !

CliBridgeObject subclass: #CliBridgeJsonWriter
	instanceVariableNames: 'buffer platform specials'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeJsonWriter comment: 'Turns a reply into one line of valid UTF-8 JSON, and stops as soon as that passes the
reply limit.'!

!CliBridgeJsonWriter class methodsFor: 'writing'!

lineFor: anObject
	^self new lineFor: anObject! !

!CliBridgeJsonWriter methodsFor: 'initialization'!

initialize
	buffer := CliBridgeBuffer new atMost: (self limit: #replyBytes).
	platform := self platform.
	specials := CliBridgeByteSets jsonSpecials! !

!CliBridgeJsonWriter methodsFor: 'writing'!

part: anObject
	"Encodes a part of a long reply early, so that the limit stops a request before all its parts are in memory.
	A byte array stands for itself in JSON."
	| start |
	start := buffer size.
	self write: anObject.
	^buffer contentsAfter: start!

lineFor: anObject
	self write: anObject.
	^buffer add: 10; contents!

write: anObject
	(anObject isString or: [anObject isSymbol]) ifTrue: [^self string: anObject].
	anObject class == CliBridgeJsonObject ifTrue: [^self object: anObject].
	anObject isNil ifTrue: [^self verbatim: 'null'].
	(anObject isInteger or: [anObject == true or: [anObject == false]]) ifTrue: [^self verbatim: anObject printString].
	anObject class == ByteArray ifTrue: [^buffer addAll: anObject].
	self array: anObject!

object: aJsonObject
	buffer add: 123.
	aJsonObject writeWith: self.
	buffer add: 125!

member: aName value: anObject isFirst: isFirst
	isFirst ifFalse: [buffer add: 44].
	self string: aName.
	buffer add: 58.
	self write: anObject!

array: aCollection
	buffer add: 91.
	aCollection do: [:each | self write: each] separatedBy: [buffer add: 44].
	buffer add: 93!

string: aString
	| bytes start special |
	bytes := platform bytesFrom: aString.
	buffer add: 34.
	start := 1.
	[(special := platform indexOfAny: specials in: bytes from: start) = 0] whileFalse: [
		buffer addAll: bytes from: start to: special - 1.
		self escape: (bytes at: special).
		start := special + 1].
	buffer addAll: bytes from: start to: bytes size; add: 34! !

!CliBridgeJsonWriter methodsFor: 'private'!

escape: byte
	buffer add: 92.
	byte >= 32 ifTrue: [^buffer add: byte].
	byte = 10 ifTrue: [^buffer add: 110].
	byte = 9 ifTrue: [^buffer add: 116].
	self verbatim: 'u00', (CliBridgeText hex: (Array with: byte))!

verbatim: aString
	buffer addAll: (platform bytesFrom: aString)! !
