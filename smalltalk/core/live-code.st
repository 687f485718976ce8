CliBridgeObject subclass: #CliBridgeLiveCode
	instanceVariableNames: 'process context block method behavior'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLiveCode comment: 'Code that can still run, whether its method is installed or has been replaced: a frame of a
process, or a stored block. It was compiled with the positions that variables had then, and nothing can compile it again.

An answer holds only for as long as the application does not run. A change set therefore asks through its guard.'!

!CliBridgeLiveCode class methodsFor: 'finding'!

where: aBlock
	"All that the block selects. This walks the heap, and collects garbage if anything is found."
	(self mayBeWhere: aBlock) ifFalse: [^#()].
	self platform collectGarbage.
	^(self framesIn: CliBridgeKnownProcesses search where: aBlock), (self storedFramesWhere: aBlock), (self stored: (self blocksWhere: aBlock))!

sendsWhere: aBlock
	"Messages that the application has stored with their receivers. They have no code, so only a method that goes matters to them."
	| sends search paths |
	(self allSendsWhere: aBlock) size = 0 ifTrue: [^#()].
	self platform collectGarbage.
	sends := self allSendsWhere: aBlock.
	search := CliBridgeObjectPaths new.
	paths := search pathsTo: (sends collect: [:each | each block]).
	^search isComplete ifTrue: [sends select: [:each | paths includesKey: each block]] ifFalse: [sends]!

existsWhere: aBlock
	"The frames that are cheap to find come first."
	^(self knownFramesWhere: aBlock) size > 0 or: [(self where: aBlock) size > 0]!

knownFramesWhere: aBlock
	"Without walking the heap, so some may be missing. Good for a warning."
	^self framesIn: CliBridgeKnownProcesses all where: aBlock! !

!CliBridgeLiveCode class methodsFor: 'instance creation'!

method: aCompiledMethod in: aBehavior
	"Stands for a method that stays installed as it is."
	^self new setMethod: aCompiledMethod behavior: aBehavior! !

!CliBridgeLiveCode class methodsFor: 'describing'!

describe: allCodes
	"Names each process and the holder of each block. Finding a holder can take seconds."
	| codes blocks paths places |
	codes := allCodes asArray copyFrom: 1 to: (allCodes size min: CliBridgeObjectPaths mostObjects).
	blocks := (codes asArray collect: [:each | each block]) reject: [:each | each isNil].
	paths := CliBridgeObjectPaths new pathsTo: blocks.
	places := (codes asArray collect: [:each | each describeWith: paths]) asSet.
	(codes detect: [:each | each process notNil] ifNone: [nil]) isNil
		ifFalse: [places := places reject: [:each | CliBridgeText does: each contain: ', held by process ']].
	places := CliBridgeText sort: places.
	^(CliBridgeText join: (places asArray copyFrom: 1 to: (places size min: 8)) with: '; '),
		(places size > 8 ifTrue: ['; and ', (places size - 8) printString, ' more'] ifFalse: [''])! !

!CliBridgeLiveCode class methodsFor: 'private'!

mayBeWhere: aBlock
	"In a method of its own, so that nothing found here is kept from the garbage collector."
	^(self framesIn: CliBridgeKnownProcesses search where: aBlock) size > 0
		or: [(self blocksWhere: aBlock) size > 0 or: [(self storedFramesWhere: aBlock) size > 0]]!

framesIn: processes where: aBlock
	"The innermost frame of each process comes first."
	| found platform context probe |
	found := OrderedCollection new.
	probe := self new.
	platform := self platform.
	processes do: [:each |
		context := each == Processor activeProcess ifTrue: [nil] ifFalse: [each suspendedContext].
		[context isNil] whileFalse: [
			(aBlock value: (probe setProcess: each context: context block: nil)) ifTrue: [found add: probe copy].
			context := platform senderOf: context]].
	probe setProcess: nil context: nil block: nil.
	^found asArray!

storedFramesWhere: aBlock
	^(self platform storedFrames collect: [:each | self new setProcess: nil context: each block: nil; yourself]) select: aBlock!

allSendsWhere: aBlock
	^(self platform storedSends collect: [:each | CliBridgeStoredSend new setProcess: nil context: nil block: each; yourself]) select: aBlock!

blocksWhere: aBlock
	"One probe stands for each in turn. Where blocks are not closures, aBlock keeps its last argument alive."
	| found probe |
	found := OrderedCollection new.
	probe := self new.
	self platform allBlocks do: [:each |
		(aBlock value: (probe setProcess: nil context: nil block: each)) ifTrue: [found add: probe copy]].
	probe setProcess: nil context: nil block: nil.
	^found asArray!

stored: codes
	"A block that is a literal of its method exists whether or not anybody has stored it."
	| literals search paths |
	literals := codes select: [:each | self platform isLiteralBlock: each block].
	search := CliBridgeObjectPaths new.
	paths := search pathsTo: (literals collect: [:each | each block]).
	search isComplete ifFalse: [^codes].
	^codes reject: [:each | (self platform isLiteralBlock: each block) and: [(paths includesKey: each block) not]]! !

!CliBridgeLiveCode methodsFor: 'initialization'!

setProcess: aProcess context: aContext block: aBlock
	process := aProcess.
	context := aContext.
	block := aBlock.
	method := behavior := nil!

setMethod: aCompiledMethod behavior: aBehavior
	method := aCompiledMethod.
	behavior := aBehavior! !

!CliBridgeLiveCode methodsFor: 'accessing'!

process
	"Nil unless it is a frame."
	^process!

block
	"Nil unless it is a stored block."
	^block!

method
	"The compiled method whose source has this code."
	^method ifNil: [method := self platform homeMethodOf: (context ifNil: [block])]!

context
	"Nil unless it is a frame."
	^context!

owner
	"The class that defines it."
	^(context isNil and: [block isNil]) ifTrue: [behavior] ifFalse: [self platform ownerOf: (context ifNil: [block])]!

receiver
	"Nil where it has none, or that cannot be told."
	context isNil ifFalse: [^self platform receiverOf: context].
	^block isNil ifTrue: [nil] ifFalse: [self platform receiverOfBlock: block]!

behavior
	"The class of its receiver, or else the one that defines it."
	| receiver |
	behavior isNil ifFalse: [^behavior].
	receiver := self receiver.
	^behavior := receiver == nil ifTrue: [self owner] ifFalse: [self platform classOfObject: receiver]!

label
	(context isNil and: [block isNil]) ifTrue: [^'a method of ', (CliBridgeCatalog labelOf: behavior)].
	^(CliBridgeCatalog labelOf: self owner), '>>',
		(context isNil ifTrue: [self platform selectorOfBlock: block] ifFalse: [self platform selectorOf: context])! !

!CliBridgeLiveCode methodsFor: 'testing'!

usesAnySlotOf: indices
	| code |
	indices isEmpty ifTrue: [^false].
	code := context isNil
		ifTrue: [block isNil ifTrue: [method] ifFalse: [self platform codeOfBlock: block]]
		ifFalse: [self platform codeOfFrame: context].
	^self platform does: code useAnySlotOf: indices! !

!CliBridgeLiveCode methodsFor: 'describing'!

describeWith: paths
	process isNil ifFalse: [^(CliBridgeProcesses new titleOf: process), ' in ', self label].
	context isNil ifFalse: [^'a stored continuation in ', self label].
	block isNil ifTrue: [^self label, ' that has to stay'].
	^'a stored block of ', self label, ', held by ', (paths at: block ifAbsent: ['an object that was not found'])! !

!CliBridgePlatform methodsFor: 'live code'!

allBlocks
	"An array that may include garbage. homeMethodOf: and ownerOf: take a block as they take a context."
	^self blockClass allInstances asArray!

storedFrames
	"An array of the contexts that can be resumed although no process has them, as those of a continuation."
	^#()!

storedSends
	"An array of objects that understand receiver and selector. It may include garbage."
	| sends |
	sends := #().
	#('MessageSend' 'WeakMessageSend' 'DirectedMessage') do: [:name |
		((self classesNamed: name) select: [:each | self isBaseClass: each]) do: [:class |
			(class allSubclasses asArray copyWith: class) do: [:each | sends := sends, (self instancesOf: each)]]].
	^sends!

isLiteralBlock: aBlock
	"Whether the compiler made it, once, because it uses nothing around it."
	^false!

receiverOfBlock: aBlock
	"Nil if it has none, or that cannot be told."
	^nil!

selectorOfBlock: aBlock
	^self selectorOf: aBlock!

codeOfBlock: aBlock
	"For does:useAnySlotOf:."
	^self homeMethodOf: aBlock!

codeOfFrame: aContext
	^self homeMethodOf: aContext!

does: code useAnySlotOf: indices
	"Whether a compiled method, or what one of the two messages above answers, reads or writes one of these instance
	variables. The blocks inside it count."
	^(indices detect: [:each | (code readsField: each) or: [code writesField: each]] ifNone: [nil]) notNil!

newProcessMark
	^nil!

processesSince: aMark
	"Those made since newProcessMark answered the mark, as far as they can be found without walking the heap. Other
	objects may be among them."
	^#()! !
