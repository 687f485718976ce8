CliBridgeObject subclass: #CliBridgeStackFrame
	instanceVariableNames: 'context label receiver variables fields place receiverPrint'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeStackFrame comment: 'One activation on a stack, with the values that it had when the frame was made. Making one reads
no source and runs none of the application''s code.'!

!CliBridgeStackFrame methodsFor: 'initialization'!

setContext: aContext
	context := aContext.
	label := self platform labelOf: aContext.
	place := CliBridgePlace of: aContext.
	self readValues!

beExpression: aContext
	label := self platform labelOf: aContext!

readValues
	| scopes |
	scopes := self platform scopesOf: context.
	receiver := self platform receiverOf: scopes last.
	receiverPrint := CliBridgePrinter placeholderFor: receiver.
	variables := OrderedCollection new.
	scopes do: [:each | variables addAll: (CliBridgeVariable allIn: each)].
	fields := #()!

readFields
	"Answers whether the receiver has any. The print string of a collection, a number or a class says more than they do."
	| class names |
	class := receiver class.
	((class inheritsFrom: Object) and: [(receiver isKindOf: Collection) not and: [(receiver isKindOf: Magnitude) not
		and: [(receiver isKindOf: Behavior) not and: [class ~~ [nil] class]]]]) ifFalse: [^false].
	names := class allInstVarNames asArray.
	fields := ((self inheritedFromSUnit: class) + 1 to: names size) asArray
		collect: [:index | CliBridgeVariable named: (names at: index) asString value: (receiver instVarAt: index)].
	^fields size > 0! !

!CliBridgeStackFrame methodsFor: 'accessing'!

context
	^context!

label
	^label!

place
	^place!

receiver
	^receiver!

variables
	"Those with a name. An outer variable that an inner one hides comes later."
	^variables reject: [:each | each name isNil]! !

!CliBridgeStackFrame methodsFor: 'describing'!

findNamesWith: someSources
	variables do: [:each | each findNameWith: someSources].
	self server shield: [variables := self platform complete: variables of: context]!

printWith: aPrinter
	receiverPrint := aPrinter brief: receiver.
	(self firstOf: self variables) do: [:each | each printWith: aPrinter].
	(self firstOf: fields) do: [:each | each printWith: aPrinter]!

description
	| description |
	description := self briefDescription
		at: 'receiver' put: receiverPrint;
		at: 'variables' put: ((self firstOf: self variables) collect: [:each | each description]);
		yourself.
	fields isEmpty ifFalse: [description at: 'fields' put: ((self firstOf: fields) collect: [:each | each description])].
	^description!

briefDescription
	^place addTo: (CliBridgeJsonObject new at: 'method' put: label; yourself)! !

!CliBridgeStackFrame methodsFor: 'private'!

firstOf: someVariables
	^someVariables copyFrom: 1 to: (someVariables size min: 20)!

inheritedFromSUnit: aClass
	^(aClass allSuperclasses detect: [:each | each name == #TestCase] ifNone: [^0]) allInstVarNames size! !

CliBridgeObject subclass: #CliBridgeVariable
	instanceVariableNames: 'name value print context index'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeVariable comment: 'An argument or temporary of a frame, or a field of its receiver.'!

!CliBridgeVariable class methodsFor: 'instance creation'!

named: aName value: anObject
	^self new setName: aName value: anObject!

allIn: aContext
	| values |
	values := self platform valuesOf: aContext.
	^(1 to: values size) asArray collect: [:index |
		(self named: 't', index printString value: (values at: index)) setContext: aContext index: index]! !

!CliBridgeVariable methodsFor: 'initialization'!

setName: aName value: anObject
	name := aName.
	value := anObject!

setContext: aContext index: anInteger
	context := aContext.
	index := anInteger! !

!CliBridgeVariable methodsFor: 'accessing'!

name
	^name!

value
	^value!

assign: anObject
	self platform setValue: anObject at: index in: context! !

!CliBridgeVariable methodsFor: 'describing'!

findNameWith: someSources
	"The name is nil for a variable that the compiler or the bridge has added."
	| names |
	names := someSources variableNamesIn: context.
	index <= names size ifTrue: [name := names at: index].
	name = 'frameValues' ifTrue: [name := nil]!

printWith: aPrinter
	print := aPrinter brief: value!

description
	^CliBridgeJsonObject new
		at: 'name' put: name;
		at: 'value' put: (print ifNil: [CliBridgePrinter placeholderFor: value]);
		yourself! !
