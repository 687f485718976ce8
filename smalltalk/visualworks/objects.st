!CliBridgeVisualWorksPlatform methodsFor: 'reading objects'!

classOfObject: anObject
	^self askContext: 'objectClass:' with: (Array with: anObject)!

identityHashOf: anObject
	^(self does: anObject inherit: #identityHash) ifTrue: [anObject identityHash] ifFalse: [0]!

slot: index of: anObject
	((self classOfObject: anObject) whichClassIncludesSelector: #instVarAt:) == Object ifTrue: [^anObject instVarAt: index].
	^self optionally: [self askContext: 'object:instVarAt:' with: (Array with: anObject with: index)]!

indexedSizeOf: anObject
	^(self does: anObject inherit: #basicSize) ifTrue: [anObject basicSize] ifFalse: [0]!

element: index of: anObject
	^(self does: anObject inherit: #basicAt:) ifTrue: [self optionally: [anObject basicAt: index]] ifFalse: [nil]!

setSlot: index of: anObject to: aValue
	(self does: anObject inherit: #instVarAt:put:) ifFalse: [self error: 'The object has an instVarAt:put: of its own'].
	anObject instVarAt: index put: aValue!

isInKernelSpace: aClass
	^#('Core' 'Kernel' 'Graphics') includes: (self nameOfSpace: aClass environment)!

entryAt: index in: storage of: aDictionary shape: aShape
	"An identity dictionary has its values in an array of their own."
	| key values |
	key := self element: index of: storage.
	values := aShape slot: 'valueArray' of: aDictionary.
	^(key == nil or: [values == nil]) ifTrue: [key] ifFalse: [Association key: key value: (self element: index of: values)]! !

!CliBridgeVisualWorksPlatform methodsFor: 'private'!

askContext: aName with: arguments
	"A context has primitives that read other objects. Their selectors begin with an underscore, which other compilers lack."
	^thisContext perform: ((String with: (Character value: 95)), aName) asSymbol withArguments: arguments!

does: anObject inherit: aSelector
	| owner |
	owner := (self classOfObject: anObject) whichClassIncludesSelector: aSelector.
	^owner notNil and: [self isSystemClass: (CliBridgeCatalog classOf: owner)]! !
