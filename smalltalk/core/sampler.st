CliBridgeObject subclass: #CliBridgeSampler
	instanceVariableNames: 'job process processes ticker roots nodes samples idle start milliseconds'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSampler comment: 'Looks, a hundred times a second, at the stack of one process or of whichever process of the
application has the processor, and counts the samples in a tree of methods. A block counts as its method.'!

!CliBridgeSampler class methodsFor: 'instance creation'!

during: aJob of: aProcessOrNil
	^self new setJob: aJob process: aProcessOrNil! !

!CliBridgeSampler methodsFor: 'initialization'!

setJob: aJob process: aProcessOrNil
	job := aJob.
	process := aProcessOrNil.
	processes := CliBridgeProcesses new.
	ticker := CliBridgeTicker every: 10.
	roots := IdentityDictionary new.
	nodes := OrderedCollection new.
	samples := idle := milliseconds := 0! !

!CliBridgeSampler methodsFor: 'sampling'!

while: aBlock
	start := Time millisecondClockValue.
	ticker add: self.
	^aBlock ensure: [
		ticker remove: self.
		milliseconds := Time millisecondClockValue - start max: 0]!

tick
	| sampled |
	job isFinished ifTrue: [^ticker remove: self].
	sampled := process ifNil: [processes busiest].
	samples := samples + 1.
	sampled isNil ifTrue: [^idle := idle + 1].
	self count: sampled! !

!CliBridgeSampler methodsFor: 'describing'!

description
	"A node comes after its parent, which is the index of another counted from 1, or 0."
	| writer |
	writer := CliBridgeJsonWriter new.
	^CliBridgeJsonObject new
		at: 'milliseconds' put: milliseconds;
		at: 'samples' put: samples;
		at: 'idle' put: idle;
		at: 'nodes' put: (nodes asArray collect: [:each | writer part: each description]);
		yourself! !

!CliBridgeSampler methodsFor: 'private'!

count: aProcess
	"Of a deep stack only the inner frames count, and a full tree gets no more branches."
	| platform contexts context node |
	platform := self platform.
	contexts := OrderedCollection new: 32.
	context := aProcess suspendedContext.
	[context isNil or: [contexts size >= 200 or: [(platform receiverOf: context) == self]]] whileFalse: [
		contexts add: context.
		context := platform senderOf: context].
	node := self rootFor: aProcess.
	contexts size to: 1 by: -1 do: [:index |
		context := contexts at: index.
		node := node childFor: (platform homeMethodOf: context) ifAbsent: [self newNodeFor: context under: node]].
	node countSample!

rootFor: aProcess
	^roots at: aProcess ifAbsent: [
		(roots size >= 1000 and: [roots includesKey: self])
			ifTrue: [roots at: self]
			ifFalse: [self newRootFor: (roots size >= 1000 ifTrue: [self] ifFalse: [aProcess])]]!

newRootFor: anObject
	| label |
	label := anObject == self ifTrue: ['other processes'] ifFalse: [process isNil ifTrue: [processes titleOf: anObject] ifFalse: ['']].
	^roots at: anObject put: (nodes add: (CliBridgeSampleNode new setLabel: label index: nodes size + 1 parent: 0))!

newNodeFor: aContext under: aNode
	"Frames that tell nothing, and a block right inside its own method, count as the frame that they are in."
	| stack label |
	stack := CliBridgeStack new.
	(nodes size >= 20000 or: [(stack isBridge: aContext) or: [stack isControlStructure: aContext]]) ifTrue: [^aNode].
	label := (CliBridgeCatalog labelOf: (self platform ownerOf: aContext)), '>>', (self platform selectorOf: aContext).
	label = aNode label ifTrue: [^aNode].
	^nodes add: (CliBridgeSampleNode new setLabel: label index: nodes size + 1 parent: aNode index)! !

CliBridgeObject subclass: #CliBridgeSampleNode
	instanceVariableNames: 'label index parent samples methods children'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSampleNode comment: 'A process, or a method as it is reached by one path of calls. It counts the samples that
ended in it.'!

!CliBridgeSampleNode methodsFor: 'initialization'!

setLabel: aString index: anInteger parent: another
	label := aString.
	index := anInteger.
	parent := another.
	samples := 0.
	methods := children := #()! !

!CliBridgeSampleNode methodsFor: 'accessing'!

label
	^label!

index
	^index!

countSample
	samples := samples + 1!

childFor: aMethod ifAbsent: aBlock
	| child |
	1 to: methods size do: [:each | (methods at: each) == aMethod ifTrue: [^children at: each]].
	child := aBlock value.
	children := children copyWith: child.
	methods := methods copyWith: aMethod.
	^child!

description
	^CliBridgeJsonObject new at: 'label' put: label; at: 'parent' put: parent; at: 'samples' put: samples; yourself! !
