CliBridgeObject subclass: #CliBridgeCondition
	instanceVariableNames: 'form platform path wanted isText class index wasFound example'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCondition comment: 'One part of a where: the value that an object must have in a slot, or at the end of a path.'!

!CliBridgeCondition class methodsFor: 'instance creation'!

from: someArguments in: aNaturalForm
	^self new setArguments: someArguments form: aNaturalForm! !

!CliBridgeCondition methodsFor: 'initialization'!

setArguments: someArguments form: aNaturalForm
	"A number comes as a fraction, because a request has only integers."
	form := aNaturalForm.
	platform := self platform.
	path := (CliBridgeText split: (someArguments word: 'slot') at: $.) asArray.
	wanted := someArguments at: 'value'.
	isText := wanted isString and: [wanted isSymbol not].
	wasFound := false.
	(isText or: [wanted isInteger or: [wanted isNil or: [wanted == true or: [wanted == false]]]])
		ifFalse: [self badRequest: 'A value in where must be a number of up to 18 digits, a string, true, false or null'].
	isText ifTrue: [wanted := CliBridgeText imageLines: wanted].
	wanted isInteger ifTrue: [wanted := wanted / ((someArguments count: 'denominator' ifAbsent: 1) max: 1)]! !

!CliBridgeCondition methodsFor: 'testing'!

holdsFor: anObject
	"This runs for every instance of a class."
	| value |
	(platform classOfObject: anObject) == class ifFalse: [self prepareFor: anObject].
	index = 0 ifTrue: [^self holdsAlongPathFrom: anObject].
	value := platform slot: index of: anObject.
	^value == wanted or: [self matches: value]!

takeComplaint
	"Nil unless it has seen objects, and none had the slot. It then forgets them."
	| names |
	(wasFound or: [example isNil]) ifTrue: [^nil].
	names := (CliBridgeSlots of: example first in: form atMost: 20) someNames.
	example := class := nil.
	^'No object has the slot ', (CliBridgeText join: path with: '.'), '. One has: ', names! !

!CliBridgeCondition methodsFor: 'private'!

prepareFor: anObject
	| shape |
	shape := form shapeOf: anObject.
	class := shape subject.
	index := (path size = 1 and: [shape kind == #plain]) ifTrue: [shape indexOf: path first] ifFalse: [0].
	wasFound := wasFound or: [index > 0].
	example isNil ifTrue: [example := Array with: anObject]!

holdsAlongPathFrom: anObject
	| value slots position |
	value := anObject.
	path do: [:each |
		slots := CliBridgeSlots of: value in: form atMost: nil.
		position := slots indexOf: each.
		position = 0 ifTrue: [^false].
		value := slots valueAt: position].
	wasFound := true.
	^value == wanted or: [self matches: value]!

matches: anObject
	"A string stands for a symbol too, and for a date or a time as it is shown."
	| kind |
	isText ifFalse: [^self matchesNumber: anObject].
	kind := (form shapeOf: anObject) kind.
	^(kind == #time or: [kind == #class]) ifTrue: [(form scalar: anObject) = wanted] ifFalse: [form is: anObject text: wanted]!

matchesNumber: anObject
	"Subtracting rounds the number that is wanted to the precision of a float."
	((platform classOfObject: anObject) == SmallInteger or: [wanted == nil or: [wanted == true or: [wanted == false]]]) ifTrue: [^false].
	(form isPlainNumber: anObject) ifFalse: [^false].
	^anObject = wanted or: [anObject - wanted = 0]! !
