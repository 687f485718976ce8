CliBridgeCommands subclass: #CliBridgeObjectCommands
	instanceVariableNames: 'form conditions complaint object slots title isSelection'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeObjectCommands comment: 'Reads the application''s objects, and runs none of its code. It changes nothing, but its
kind is #write because a read-only key must not see data.'!

!CliBridgeObjectCommands class methodsFor: 'tables'!

namedCommands
	^#(#('OBJECTS' #objects #write))! !

!CliBridgeObjectCommands methodsFor: 'commands'!

objects
	form := CliBridgeNaturalForm new.
	conditions := (arguments objects: 'where') collect: [:each | CliBridgeCondition from: each in: form].
	isSelection := false.
	self start.
	isSelection ifFalse: [self filter].
	(arguments texts: 'path') do: [:each | self follow: each; filter].
	(conditions isEmpty or: [complaint isNil]) ifFalse: [self refuse: 'NOT_FOUND' because: complaint].
	conditions isEmpty ifFalse: [self badRequest: 'where needs a collection to filter, at the start or along the path'].
	^(title isNil and: [(form shapeOf: object) isText]) ifTrue: [self describeText] ifFalse: [self describeSlots]! !

!CliBridgeObjectCommands methodsFor: 'starting'!

start
	(#('class' 'name' 'process' 'error') select: [:each | arguments has: each]) size = 1
		ifFalse: [self badRequest: 'Give one of class, name, process and error'].
	(arguments has: 'class') ifTrue: [^self startAtInstancesOf: self targetClass].
	(arguments has: 'name') ifTrue: [^self startAtName: (arguments word: 'name')].
	self startAtFrame: ((arguments has: 'process')
		ifTrue: [CliBridgeFrameValues of: (CliBridgeDebugCommands for: request with: arguments) frameToRead]
		ifFalse: [self server errors frame: (arguments count: 'frame' ifAbsent: 1) of: (arguments count: 'error' ifAbsent: 0)])!

startAtInstancesOf: aClass
	"Each class takes a pass over the memory."
	| family found isFiltered |
	(form opensClass: aClass) ifFalse: [
		self refuse: 'REFUSED' because: 'The bridge itself has instances of ', (arguments word: 'class'), '; start from a class of the application'].
	family := (Array with: aClass), (aClass allSubclasses asArray reject: [:each | CliBridgeCatalog isClassSide: each]).
	family size > 51 ifTrue: [self refuse: 'REFUSED' because: (arguments word: 'class'), ' has more than 50 subclasses; start from one of them'].
	self platform collectGarbage.
	found := OrderedCollection new.
	family do: [:each | self addInstancesOf: each to: found].
	isFiltered := conditions isEmpty not and: [self endFilter].
	conditions isEmpty ifFalse: [family do: [:class | self platform instancesOf: class do: [:each | found add: each]]].
	self select: (CliBridgeSlots list: found asArray in: form)
		titled: (isFiltered ifTrue: ['matching instances of '] ifFalse: ['instances of ']), (arguments word: 'class')!

addInstancesOf: aClass to: found
	| condition |
	conditions size = 1 ifFalse: [^self platform instancesOf: aClass do: [:each | (self accepts: each) ifTrue: [found add: each]]].
	condition := conditions first.
	self platform instancesOf: aClass do: [:each | (condition holdsFor: each) ifTrue: [found add: each]]!

startAtName: aName
	| path space class |
	path := CliBridgeCatalog pathIn: aName.
	space := self platform nameSpaceAt: (path copyFrom: 1 to: path size - 1).
	(space notNil and: [(self platform symbolFor: path last) notNil and: [self platform does: space define: path last asSymbol]])
		ifTrue: [^self open: (space at: path last asSymbol)].
	class := catalog classNamedOrNil: aName.
	class isNil ifFalse: [^self open: class].
	path size > 1 ifTrue: [class := catalog classNamedOrNil: (CliBridgeText join: (path copyFrom: 1 to: path size - 1) with: '.')].
	class isNil ifTrue: [self refuse: 'NOT_FOUND' because: 'Global or class variable not found: ', aName].
	self open: class; follow: path last!

startAtFrame: aFrameValues
	title := aFrameValues label.
	slots := CliBridgeSlots named: aFrameValues names values: aFrameValues values in: form! !

!CliBridgeObjectCommands methodsFor: 'moving'!

open: anObject
	object := anObject.
	title := nil.
	isSelection := false.
	slots := CliBridgeSlots of: anObject in: form atMost: nil!

select: someSlots titled: aString
	slots := someSlots.
	title := aString.
	isSelection := true!

filter
	| matches |
	(conditions isEmpty or: [slots isList not]) ifTrue: [^self].
	matches := slots select: [:each | self accepts: each].
	self endFilter ifTrue: [self select: matches titled: 'matching ', (title ifNil: ['elements of ', (form shapeOf: object) title])]!

accepts: anObject
	1 to: conditions size do: [:index | ((conditions at: index) holdsFor: anObject) ifFalse: [^false]].
	^true!

endFilter
	"False if no object had the slot. That is a slip, and not an empty result, unless a collection further on has it."
	| complaints |
	complaints := (conditions collect: [:each | each takeComplaint]) reject: [:each | each isNil].
	complaints isEmpty ifTrue: [conditions := #(). ^true].
	complaint isNil ifTrue: [complaint := complaints first].
	^false!

follow: aName
	"From a selection, a step picks one object, or else leads on from each."
	| index |
	index := slots indexOf: aName.
	index > 0 ifTrue: [^self open: (slots valueAt: index)].
	(isSelection and: [(CliBridgeText isDigits: aName) not]) ifTrue: [^self followEach: aName].
	self refuseSlot: aName among: slots of: (title ifNil: [form show: object depth: -1])!

followEach: aName
	| having inner |
	having := slots select: [:each | ((CliBridgeSlots of: each in: form atMost: nil) indexOf: aName) > 0].
	(having size = 0 and: [slots size > 0]) ifTrue: [
		self refuseSlot: aName among: (CliBridgeSlots of: (slots valueAt: 1) in: form atMost: 20) of: (form show: (slots valueAt: 1) depth: -1)].
	self
		select: (having collect: [:each |
			inner := CliBridgeSlots of: each in: form atMost: nil.
			inner valueAt: ((inner indexOf: aName) max: 1)])
		titled: title, ', each by its ', aName!

refuseSlot: aName among: someSlots of: aString
	self refuse: 'NOT_FOUND' because: ((conditions isEmpty or: [complaint isNil]) ifTrue: [''] ifFalse: [complaint, '. ']),
		'Slot not found: ', aName, ', in ', aString,
		(someSlots size = 0 ifTrue: [', which has none that can be read'] ifFalse: [', which has ', someSlots someNames])! !

!CliBridgeObjectCommands methodsFor: 'describing'!

describeSlots
	| depth writer |
	depth := ((arguments count: 'depth' ifAbsent: 2) max: 1) min: 8.
	writer := CliBridgeJsonWriter new.
	request beside: 'total' put: slots size.
	^self object
		at: 'title' put: (title ifNil: [form show: object depth: -1]);
		at: 'count' put: (slots isList ifTrue: [slots elementCount] ifFalse: [nil]);
		at: 'slots' put: ((arguments pageOf: slots size limit: 50) asArray collect: [:index | writer part: (self describeSlot: index depth: depth - 1)]);
		yourself!

describeSlot: index depth: depth
	^self object
		at: 'name' put: (slots nameAt: index);
		at: 'value' put: (form show: (slots valueAt: index) depth: depth inside: (title isNil ifTrue: [object] ifFalse: [nil]));
		yourself!

describeText
	"A long text comes in pages too."
	| size first last |
	size := self platform indexedSizeOf: object.
	size <= 200 ifTrue: [^self describeSlots].
	first := (arguments offset min: size) + 1.
	last := (form cutOf: object near: first + 9999) max: first - 1.
	^self object
		at: 'title' put: (form shapeOf: object) title;
		at: 'count' put: size;
		at: 'text' put: (CliBridgeText wireLines: (form text: object from: first to: last));
		at: 'next' put: (last < size ifTrue: [last] ifFalse: [nil]);
		yourself! !

!CliBridgeDebugCommands methodsFor: 'reading objects'!

frameToRead
	"With the number that the debugger gives it. The process is not held for this."
	self lookUpDebuggee.
	^self frame findNamesWith: debuggee sources; yourself! !

CliBridgeObject subclass: #CliBridgeFrameValues
	instanceVariableNames: 'label names values'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeFrameValues comment: 'The receiver and the variables of a frame, without the frame, which would keep its whole stack
alive.'!

!CliBridgeFrameValues class methodsFor: 'instance creation'!

of: aStackFrame
	^self new setFrame: aStackFrame! !

!CliBridgeFrameValues methodsFor: 'initialization'!

setFrame: aStackFrame
	label := aStackFrame label.
	names := (Array with: 'self'), (aStackFrame variables asArray collect: [:each | each name]).
	values := (Array with: aStackFrame receiver), (aStackFrame variables asArray collect: [:each | each value])!

dropStacksWith: someShapes
	"A block, a process or an exception leads to frames."
	| shape |
	values := values collect: [:each |
		shape := someShapes of: each.
		(shape kind == #closed or: [shape inherits: self platform exceptionClass]) ifTrue: [(shape title, ', not kept') asSymbol] ifFalse: [each]]! !

!CliBridgeFrameValues methodsFor: 'accessing'!

label
	^label!

names
	^names!

values
	^values! !
