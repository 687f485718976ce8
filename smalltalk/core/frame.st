CliBridgeObject subclass: #CliBridgeFrame
	instanceVariableNames: 'label method names objects prints'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeFrame comment: 'One activation on a stack. The first of its objects is the receiver; the others are arguments
and temporaries.'!

!CliBridgeFrame class methodsFor: 'instance creation'!

stackFrom: aContext
	"The innermost frames of the application, up to where the bridge called it."
	| frames context |
	frames := OrderedCollection new.
	context := aContext.
	500 timesRepeat: [
		(context isNil or: [frames size >= 30]) ifTrue: [^frames].
		(CliBridgeCatalog isBridge: (self platform ownerOf: context))
			ifFalse: [frames add: (self new setContext: context)]
			ifTrue: [
				(self isEntry: context) ifTrue: [^frames].
				(self isCallback: context) ifTrue: [frames := OrderedCollection new]].
		context := self platform senderOf: context].
	^frames! !

!CliBridgeFrame class methodsFor: 'private'!

isCallback: aContext
	"The application called the bridge here, so the frames above are not its own."
	^aContext receiver == CliBridgeFailure or: [aContext receiver class == CliBridgeLimitedStream]!

isEntry: aContext
	| receiver |
	receiver := aContext receiver.
	^receiver == self platform or: [
		receiver class == CliBridgePrinter or: [receiver class == CliBridgeTestRun or: [receiver class == CliBridgeJobRunner]]]! !

!CliBridgeFrame methodsFor: 'initialization'!

setContext: aContext
	| values |
	label := self platform labelOf: aContext.
	method := self platform namedMethodOf: aContext.
	values := self platform valuesOf: aContext.
	objects := (Array with: (self platform receiverOf: aContext)), (values copyFrom: 1 to: (values size min: 20)).
	prints := objects collect: [:each | CliBridgePrinter placeholderFor: each].
	names := #()! !

!CliBridgeFrame methodsFor: 'describing'!

findNames
	method isNil ifFalse: [names := self platform variableNamesOf: method]!

printWith: aPrinter
	1 to: objects size do: [:index | prints at: index put: (aPrinter brief: (objects at: index))]!

description
	^CliBridgeJsonObject new
		at: 'method' put: label;
		at: 'receiver' put: (prints at: 1);
		at: 'variables' put: ((1 to: objects size - 1) collect: [:each | self variableAt: each]);
		yourself! !

!CliBridgeFrame methodsFor: 'private'!

variableAt: index
	^CliBridgeJsonObject new
		at: 'name' put: (index <= names size ifTrue: [names at: index] ifFalse: ['t', index printString]);
		at: 'value' put: (prints at: index + 1);
		yourself! !
