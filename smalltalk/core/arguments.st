CliBridgeObject subclass: #CliBridgeArguments
	instanceVariableNames: 'values'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeArguments comment: 'The named arguments of a command, with checks of their types. Null means absent, except for
expect.'!

!CliBridgeArguments class methodsFor: 'instance creation'!

on: anObject
	^self new setValues: anObject! !

!CliBridgeArguments methodsFor: 'initialization'!

setValues: anObject
	(anObject isKindOf: Dictionary) ifFalse: [self badRequest: 'Expected a JSON object'].
	values := anObject! !

!CliBridgeArguments methodsFor: 'testing'!

has: aName
	^(self at: aName) notNil!

mentions: aName
	^values includesKey: aName! !

!CliBridgeArguments methodsFor: 'accessing'!

values
	^values!

at: aName
	^values at: aName ifAbsent: [nil]!

text: aName
	"May be empty."
	(self has: aName) ifFalse: [self missing: aName].
	^self asText: (self at: aName) for: aName!

text: aName ifAbsent: aString
	"Empty counts as absent."
	^((self has: aName) and: [(self text: aName) size > 0]) ifTrue: [self at: aName] ifFalse: [aString]!

word: aName
	^(self text: aName ifAbsent: nil) ifNil: [self missing: aName]!

flag: aName
	| value |
	value := (self at: aName) ifNil: [false].
	(value == true or: [value == false]) ifFalse: [self expected: 'true or false' for: aName].
	^value!

count: aName ifAbsent: anInteger
	| value |
	value := (self at: aName) ifNil: [^anInteger].
	(value isString and: [value size <= 18 and: [CliBridgeText isDigits: value]])
		ifTrue: [^CliBridgeText integerFrom: value].
	(value isInteger and: [value >= 0]) ifFalse: [self expected: 'a whole number, 0 or more' for: aName].
	^value!

list: aName
	| value |
	value := (self at: aName) ifNil: [#()].
	value class == Array ifFalse: [self expected: 'an array' for: aName].
	^value!

texts: aName
	^(self list: aName) collect: [:each | self asText: each for: aName]!

objects: aName
	^(self list: aName) collect: [:each | CliBridgeArguments on: each]! !

!CliBridgeArguments methodsFor: 'common arguments'!

id
	| id |
	id := (self at: 'id') isInteger ifTrue: [(self at: 'id') printString] ifFalse: [self text: 'id'].
	id size > 200 ifTrue: [self expected: 'at most 200 characters' for: 'id'].
	^id!

side
	"Nil when it is not given."
	| side |
	side := ((self text: 'side' ifAbsent: nil) ifNil: [^nil]) asLowercase.
	(side = 'instance' or: [side = 'class']) ifFalse: [self expected: 'instance or class' for: 'side'].
	^side!

pattern
	^CliBridgePattern on: (self text: 'pattern' ifAbsent: '')!

offset
	^self count: 'offset' ifAbsent: 0!

pageOf: total limit: defaultLimit
	"The indices that were asked for."
	^(self offset min: total) + 1 to: (self offset + (self count: 'limit' ifAbsent: defaultLimit) min: total)! !

!CliBridgeArguments methodsFor: 'private'!

asText: anObject for: aName
	(anObject isString and: [anObject isSymbol not]) ifFalse: [self expected: 'a string' for: aName].
	^anObject!

missing: aName
	^self badRequest: 'Missing argument: ', aName!

expected: aString for: aName
	^self badRequest: 'The argument ', aName, ' must be ', aString! !
