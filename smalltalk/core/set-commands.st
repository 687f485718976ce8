CliBridgeCommands subclass: #CliBridgeSetCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSetCommands comment: 'Commands that apply a change set, and those around it.'!

!CliBridgeSetCommands class methodsFor: 'tables'!

namedCommands
	^#(#('CHANGESET' #changeSet #cancellable) #('STAGE' #stage #write) #('STATES' #states #read) #('FENCE' #fence #write)
		#('SAVE' #save #write))! !

!CliBridgeSetCommands methodsFor: 'commands'!

changeSet
	| options set tests |
	options := (arguments has: 'staged')
		ifTrue: [CliBridgeArguments on: (CliBridgeJsonReader read: (self server staging take: (arguments text: 'staged')))]
		ifFalse: [arguments].
	set := (request newSet: options) nameTargets; yourself.
	(arguments has: 'id') ifTrue: [set identifyAs: arguments id].
	(options objects: 'changes') do: [:each | set add: each].
	set changes isEmpty ifTrue: [self badRequest: 'Missing argument: changes'].
	tests := set applyTesting: (options texts: 'tests') reporting: (arguments flag: 'progress').
	^self object
		at: 'warnings' put: set leftovers warnings;
		at: 'changes' put: set describe;
		at: 'tests' put: tests;
		yourself!

stage
	^self object
		at: 'bytes' put: (self server staging
			at: arguments id
			index: (arguments count: 'index' ifAbsent: 0)
			put: (self platform bytesFrom: (arguments text: 'text')));
		yourself!

states
	| writer |
	request isReadOnly ifFalse: [request transaction].
	writer := CliBridgeJsonWriter new.
	^(arguments objects: 'targets') collect: [:each | writer part: (self describeTarget: each)]!

fence
	| id isRunning |
	id := arguments id.
	(arguments flag: 'peek') ifFalse: [
		request transaction.
		self server history fence: id].
	isRunning := (arguments flag: 'peek')
		and: [(self server jobs clients detect: [:each | each id = id] ifNone: [nil]) notNil].
	^self object
		at: 'ran' put: (isRunning ifTrue: [nil] ifFalse: [self server history hasRun: id]);
		at: 'done' put: isRunning not;
		at: 'running' put: isRunning;
		yourself!

save
	"It takes its turn, so no set that is still being tested is saved."
	| path failure |
	request transaction.
	failure := request job failureOf: [path := request job uninterruptibly: [self platform saveImage]].
	failure isNil ifTrue: [^self object at: 'path' put: path; yourself].
	failure isRefusal ifTrue: [(failure exception prefixedBy: '') throw].
	^self refuse: 'REFUSED' because: 'The image was not saved: ', (failure describe at: 'message')! !

!CliBridgeSetCommands methodsFor: 'private'!

describeTarget: aTarget
	| class |
	class := catalog classNamedOrNil: (aTarget word: 'class').
	^self object
		at: 'class' put: (class isNil ifTrue: [nil] ifFalse: [catalog fullNameOf: class]);
		at: 'state' put: (class isNil ifTrue: [nil] ifFalse: [self stateOf: aTarget in: class]);
		yourself!

stateOf: aTarget in: aClass
	| kind state |
	kind := aTarget word: 'kind'.
	kind = 'comment' ifTrue: [^CliBridgeCommentChange describe: (self platform commentOf: aClass) asString].
	kind = 'class' ifTrue: [
		state := CliBridgeClassState of: aClass in: catalog.
		(aTarget flag: 'withMethods') ifTrue: [state methods: ((CliBridgeEdits in: nil) allOf: aClass)].
		^state describe].
	kind = 'method' ifFalse: [self badRequest: 'The argument kind must be method, class or comment'].
	state := (CliBridgeMethod named: (aTarget word: 'selector') side: aTarget side of: aClass) version state.
	^state isNil ifTrue: [nil] ifFalse: [state describe]! !
