CliBridgeObject subclass: #CliBridgeStackFrame
	instanceVariableNames: 'context label receiver variables fields place receiverPrint hasSameReceiver'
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
	hasSameReceiver := false.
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
	"Now, before unwind blocks change them. Which of them are shown is decided later."
	fields := CliBridgeVariable fieldsOf: receiver.
	(self firstOf: variables) do: [:each | each readFields]!

follow: anInnerFrame
	hasSameReceiver := anInnerFrame receiver == receiver! !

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
	| before |
	before := variables.
	variables do: [:each | each findNameWith: someSources].
	self server shield: [variables := self platform complete: variables of: context].
	variables == before ifFalse: [variables do: [:each | each takeFieldsFrom: before]]!

showFieldsOnce: shown
	"Of the receiver, and of the arguments and the variables of this line, unless the objects are among those shown."
	(fields isEmpty or: [shown size >= 5 or: [self is: receiver among: shown]]) ifTrue: [fields := #()] ifFalse: [shown add: receiver].
	self variables do: [:each |
		(each hasFields and: [shown size < 5 and: [(self is: each value among: shown) not and: [each isArgument or: [place mentions: each name]]]])
			ifTrue: [shown add: each value]
			ifFalse: [each forgetFields]]!

printWith: aPrinter
	receiverPrint := aPrinter briefContents: receiver.
	(self firstOf: self variables) do: [:each | each printWith: aPrinter].
	(self firstOf: fields) do: [:each | each printWith: aPrinter]!

description
	| description |
	description := self briefDescription
		at: 'receiver' put: receiverPrint;
		at: 'variables' put: ((self firstOf: self variables) collect: [:each | each description]);
		yourself.
	hasSameReceiver ifTrue: [description at: 'sameReceiver' put: true].
	fields isEmpty ifFalse: [description at: 'fields' put: ((self firstOf: fields) collect: [:each | each description])].
	^description!

briefDescription
	^place addTo: (CliBridgeJsonObject new at: 'method' put: label; yourself)! !

!CliBridgeStackFrame methodsFor: 'private'!

is: anObject among: objects
	"A set would ask it for its hash."
	objects do: [:each | each == anObject ifTrue: [^true]].
	^false!

firstOf: someVariables
	^someVariables copyFrom: 1 to: (someVariables size min: 20)! !

CliBridgeObject subclass: #CliBridgeVariable
	instanceVariableNames: 'name value print context index fields'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeVariable comment: 'An argument or temporary of a frame, or a field of its receiver.'!

!CliBridgeVariable class methodsFor: 'instance creation'!

named: aName value: anObject
	^self new setName: aName value: anObject!

fieldsOf: anObject
	"The print string of a collection, a number or a class says more than its fields do. An unused buffer says nothing."
	| class names |
	class := self platform classOfObject: anObject.
	((class inheritsFrom: Object) and: [(self platform isBlockClass: class) not and: [(self platform isContextClass: class) not]]) ifFalse: [^#()].
	(Array with: Collection with: Magnitude with: Behavior with: CliBridgeObject) do: [:each | (class inheritsFrom: each) ifTrue: [^#()]].
	names := self platform slotNamesOf: class.
	^(((self platform inheritedFromSUnit: class) + 1 to: (names size min: 60)) asArray
		collect: [:index | self named: (names at: index) asString value: (self platform slot: index of: anObject)])
			reject: [:each | (CliBridgePrinter usedSizeOf: each value) = 0]!

allIn: aContext
	| values |
	values := self platform valuesOf: aContext.
	^(1 to: values size) asArray collect: [:index |
		(self named: 't', index printString value: (values at: index)) setContext: aContext index: index]! !

!CliBridgeVariable methodsFor: 'initialization'!

setName: aName value: anObject
	name := aName.
	value := anObject.
	fields := #()!

readFields
	"Only for an object that prints as no more than its class."
	| class |
	class := self platform classOfObject: value.
	((class whichClassIncludesSelector: #printOn:) == Object and: [(self platform isExceptionClass: class) not]) ifFalse: [^self].
	fields := self class fieldsOf: value.
	fields := fields copyFrom: 1 to: (fields size min: 12)!

takeFieldsFrom: variables
	fields := (variables detect: [:each | each value == value] ifNone: [^self]) fields!

forgetFields
	fields := #()!

setContext: aContext index: anInteger
	context := aContext.
	index := anInteger! !

!CliBridgeVariable methodsFor: 'accessing'!

name
	^name!

value
	^value!

fields
	^fields!

hasFields
	^fields size > 0!

isArgument
	^index isInteger and: [index <= context method numArgs]!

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
	print := aPrinter briefContents: value.
	fields do: [:each | each printWith: aPrinter]!

description
	| description |
	description := CliBridgeJsonObject new
		at: 'name' put: name;
		at: 'value' put: (print ifNil: [CliBridgePrinter placeholderFor: value]);
		yourself.
	fields isEmpty ifFalse: [description at: 'fields' put: (fields collect: [:each | each description])].
	^description! !
