CliBridgePlatform subclass: #CliBridgeSqueakPlatform
	instanceVariableNames: 'sources byteOrder categories stamps isSaving nameSlot'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakPlatform comment: 'Squeak as in Etoys 5, whose blocks are not closures. It has one name space, and no way
to read the environment.'!

!CliBridgeSqueakPlatform class methodsFor: 'snapshots'!

shutDown: quitting
	self platform isSaving: true.
	CliBridgeServer current aboutToSave!

startUp: resuming
	self platform isSaving: false.
	self platform sources close.
	resuming ifTrue: [CliBridgeServer current restarted] ifFalse: [CliBridgeServer current saved]! !

!CliBridgeSqueakPlatform methodsFor: 'initialization'!

initialize
	sources := CliBridgeSqueakSources new.
	categories := CliBridgeSqueakCategories new.
	stamps := CliBridgeSqueakStamps new.
	byteOrder := (0 to: 255) as: ByteArray! !

!CliBridgeSqueakPlatform methodsFor: 'identity'!

dialect
	^'squeak'!

version
	^SystemVersion current version!

hasNameSpaces
	^false! !

!CliBridgeSqueakPlatform methodsFor: 'system'!

socketClass
	^CliBridgeSqueakSocket!

watchSnapshots
	Smalltalk addToStartUpList: self class; addToShutDownList: self class!

commandLine
	| arguments each |
	arguments := OrderedCollection new.
	[(each := SmalltalkImage current getSystemAttribute: arguments size + 1) isNil] whileFalse: [arguments add: each].
	^arguments!

environmentAt: aName
	^nil!

unixSeconds
	"The clock counts local time from 1901."
	^Time totalSeconds - 2177452800 - (Locale current offsetLocalToUTC * 60)!

bytesInUse
	^SmalltalkImage current vmParameterAt: 2!

randomBytes: count
	| file |
	file := StandardFileStream new open: '/dev/urandom' forWrite: false.
	^[file binary; next: count] ensure: [file ifNotNil: [file close]]!

hasTranscriptTap
	^Transcript isKindOf: TranscriptStream!

tapTranscript
	Transcript addDependent: self!

flushTranscript
	(self hasTranscriptTap and: [Transcript position > 0]) ifTrue: [Transcript endEntry]!

update: anEvent
	anEvent == #appendEntry ifTrue: [self server noteTranscript: Transcript contents]! !

!CliBridgeSqueakPlatform methodsFor: 'text'!

newText: size upTo: highestCodePoint
	^highestCodePoint < 256 ifTrue: [ByteString new: size] ifFalse: [WideString new: size]!

characterFor: codePoint
	^Unicode value: codePoint!

codePointOf: aCharacter
	^aCharacter asUnicode!

textFromAscii: bytes
	^(ByteString new: bytes size) replaceFrom: 1 to: bytes size with: bytes startingAt: 1!

bytesFrom: aString
	(aString class isBytes and: [(self indexOfAny: CliBridgeByteSets nonAscii in: aString from: 1) = 0])
		ifFalse: [^super bytesFrom: aString].
	^(ByteArray new: aString size) replaceFrom: 1 to: aString size with: aString startingAt: 1!

indexOfAny: aByteSet in: bytes from: start
	^ByteString findFirstInString: bytes inSet: aByteSet startingAt: start!

does: aString precede: another
	^(aString class isBytes and: [another class isBytes])
		ifTrue: [(ByteString compare: aString with: another collated: byteOrder) <= 2]
		ifFalse: [super does: aString precede: another]!

symbolFor: aString
	^Symbol lookup: aString! !

!CliBridgeSqueakPlatform methodsFor: 'exceptions'!

guard: aBlock onFailure: handler
	"A handler is switched off while it passes an exception on, so it would miss an error in the default action.
	The platform itself therefore picks the exceptions, and the others never reach the handler."
	^self withoutProgressBars: [aBlock on: self do: [:exception | self dismiss: exception. handler value: (self causeOf: exception)]]!

withoutProgressBars: aBlock
	^aBlock on: ProgressInitiationException do: [:request |
		self withoutProgressBars: [request sendNotificationsTo: [:low :high :now | nil]]]!

handles: anException
	"These three notifications open a window when nobody handles them. Any other exception may try its own default
	action, and comes back as an UnhandledError if that gives up."
	((Warning, ProvideAnswerNotification, SyntaxErrorNotification, Error, Halt, UnhandledError) handles: anException) ifTrue: [^true].
	^(anException class whichClassIncludesSelector: #defaultAction) == Exception or: [self isTestFailure: anException]!

causeOf: anException
	^anException class == UnhandledError ifTrue: [anException exception] ifFalse: [anException]!

dismiss: anException
	"A prompt is on the screen by the time it asks whether anybody has an answer."
	| asker |
	(anException isKindOf: ProvideAnswerNotification) ifFalse: [^self].
	asker := anException signalerContext receiver.
	asker isMorph ifTrue: [asker delete]!

messageOf: anException
	(anException isKindOf: ProvideAnswerNotification)
		ifTrue: [^'The code opens a dialog: ', (anException messageText ifNil: ['']) asString].
	(anException isKindOf: MessageNotUnderstood)
		ifTrue: [^anException receiver class name, ' does not understand ', anException message selector printString].
	(anException isKindOf: NonBooleanReceiver) ifTrue: [^'Not a Boolean: ', anException object printString].
	^anException messageText isEmptyOrNil ifTrue: [anException class name] ifFalse: [anException messageText]! !

!CliBridgeSqueakPlatform methodsFor: 'processes'!

interrupt: aProcess with: aBlock
	"terminate would run the unwind blocks in the caller's process, at its priority."
	| context |
	context := self contextToLeave: aProcess.
	aProcess suspend.
	aProcess suspendedContext: (MethodContext
		sender: context
		receiver: self
		method: (self class compiledMethodAt: #runInterrupt:)
		arguments: (Array with: aBlock)).
	aProcess resume!

runInterrupt: aBlock
	aBlock value!

contextToLeave: aProcess
	"The unwind block of critical: would signal a lock that the process is only waiting for."
	| context |
	context := aProcess suspendedContext.
	^(context method == (Semaphore compiledMethodAt: #critical:) and: [aProcess suspendingList == context receiver])
		ifTrue: [context home]
		ifFalse: [context]!

isUnsafeToStop: aProcess
	"A symbol table that is stopped while it grows is ruined."
	| context |
	context := aProcess suspendedContext.
	30 timesRepeat: [
		context isNil ifTrue: [^false].
		(context receiver == Symbol or: [self isUnwinding: context]) ifTrue: [^true].
		context := context sender].
	^false!

isUnwinding: aContext
	"ensure: sets its argument to nil as it starts the unwind block. That of atomically: has done its work by the time
	the ticker can see it."
	^aContext isUnwindContext and: [(aContext tempAt: 1) isNil and: [aContext sender receiver ~~ self]]!

move: aProcess to: aPriority
	"A process that is ready would stay in the queue of its old priority."
	(self stateOf: aProcess) = 'ready'
		ifTrue: [aProcess suspend; priority: aPriority; resume]
		ifFalse: [aProcess priority: aPriority]!

kill: aProcess
	aProcess suspend; suspendedContext: nil!

stateOf: aProcess
	(aProcess isTerminated and: [aProcess isSuspended]) ifTrue: [^'terminated'].
	aProcess isSuspended ifTrue: [^'suspended'].
	^(aProcess suspendingList isKindOf: Semaphore) ifTrue: ['waiting'] ifFalse: ['ready']! !

!CliBridgeSqueakPlatform methodsFor: 'stacks'!

ownerOf: aContext
	^(self isLabelled: aContext method) ifTrue: [aContext method methodClass] ifFalse: [aContext receiver class]!

labelOf: aContext
	^(aContext home == aContext ifTrue: [''] ifFalse: ['[] in ']),
		(CliBridgeCatalog labelOf: (self ownerOf: aContext)), '>>',
		((self isLabelled: aContext method) ifTrue: [aContext method selector] ifFalse: ['?'])!

isLabelled: aMethod
	"The oldest processes run methods from before those had their selector and class among the literals."
	^aMethod numLiterals >= 2 and: [aMethod selector isSymbol and: [aMethod methodClass isBehavior]]!

valuesOf: aContext
	^(1 to: (aContext method numTemps min: aContext home size)) collect: [:index | aContext tempAt: index]! !

!CliBridgeSqueakPlatform methodsFor: 'classes'!

allClasses
	| classes |
	classes := OrderedCollection new: 4096.
	Smalltalk associationsDo: [:each | (self isClass: each value named: each key) ifTrue: [classes add: each value]].
	^classes!

classesNamed: aString
	| symbol value |
	symbol := (self symbolFor: aString) ifNil: [^#()].
	value := Smalltalk at: symbol ifAbsent: [nil].
	^(self isClass: value named: symbol) ifTrue: [Array with: value] ifFalse: [#()]!

symbolOf: aClass
	aClass class class == Metaclass ifFalse: [^aClass name].
	^self slot: self nameSlot of: aClass!

nameSlot
	^nameSlot ifNil: [nameSlot := Class allInstVarNames indexOf: 'name']!

spaceOf: aClass
	^Smalltalk!

isClass: anObject named: aSymbol
	^anObject class class == Metaclass and: [(self symbolOf: anObject) == aSymbol]!

qualifiedNameOf: aClass
	^self symbolOf: aClass!

nameSpaceNames
	^#('Smalltalk')!

nameSpaceAt: names
	^names isEmpty ifTrue: [Smalltalk] ifFalse: [nil]!

categoryOf: aClass
	^categories at: (self symbolOf: aClass)!

commentOf: aClass
	"The class itself answers a template when it has no comment."
	^(sources textAt: (self commentPointerOf: aClass)) ifNil: ['']!

commentFingerprintOf: aClass
	^(sources fingerprintAt: (self commentPointerOf: aClass)) ifNil: [super commentFingerprintOf: aClass]!

commentPointerOf: aClass
	^(aClass organization commentRemoteStr ifNil: [^0]) sourcePointer!

shapeOf: aClass
	^Array
		with: 'indexed' -> (aClass typeOfClass == #normal ifTrue: [''] ifFalse: [aClass typeOfClass asString])
		with: 'pools' -> (aClass sharedPools isEmpty ifTrue: [''] ifFalse: [aClass sharedPoolsString])!

define: aDefinition
	| class |
	self checkPoolsOf: aDefinition.
	class := ClassBuilder new
		name: aDefinition name
		inEnvironment: Smalltalk
		subclassOf: (aDefinition parent ifNil: [ProtoObject])
		type: (self typeFor: aDefinition)
		instanceVariableNames: aDefinition instanceVariables
		classVariableNames: aDefinition classVariables
		poolDictionaries: (aDefinition shapeAt: 'pools')
		category: (self categoryFor: aDefinition category).
	aDefinition parent isNil ifTrue: [self makeRoot: class].
	class class instanceVariableNames: aDefinition classInstanceVariables.
	^Smalltalk at: aDefinition name!

typeFor: aDefinition
	| type |
	type := (aDefinition shapeAt: 'indexed') asSymbol.
	type isEmpty ifTrue: [^(aDefinition parent ifNil: [Object]) typeOfClass].
	^(#(#variable #bytes #words #weak #compiledMethod) includes: type) ifTrue: [type] ifFalse: [self error: 'invalid shape']!

checkPoolsOf: aDefinition
	(CliBridgeText words: (aDefinition shapeAt: 'pools')) do: [:each |
		(Smalltalk includesKey: each asSymbol) ifFalse: [self error: 'No pool is named ', each]]!

makeRoot: aClass
	ProtoObject removeSubclass: aClass.
	aClass superclass: nil.
	aClass class superclass: Class! !

!CliBridgeSqueakPlatform methodsFor: 'methods'!

sources
	^sources!

sourceOf: aMethod
	^sources textAt: aMethod sourcePointer!

decompile: aMethod as: aSelector in: aBehavior
	| decompiler |
	decompiler := aBehavior decompilerClass new.
	aMethod holdsTempNames ifTrue: [decompiler withTempNames: aMethod tempNames].
	^[(decompiler decompile: aSelector in: aBehavior method: aMethod) decompileString asString]
		on: Error do: [:error | error return: nil]!

does: aMethod as: aSelector in: aBehavior mention: lowercaseText
	| text |
	text := (self sourceOf: aMethod) ifNil: [
		((CliBridgeSqueakSieve for: lowercaseText) mayBeIn: aMethod as: aSelector in: aBehavior) ifFalse: [^false].
		(self decompile: aMethod as: aSelector in: aBehavior) ifNil: [^false]].
	^text includesSubstring: lowercaseText caseSensitive: false!

fingerprintOf: aMethod
	^sources fingerprintAt: aMethod sourcePointer!

literalsOf: aMethod
	"The last two are the method's own selector and class."
	^(1 to: aMethod numLiterals - 2) collect: [:index | aMethod literalAt: index]!

variableIn: aLiteral
	^aLiteral isVariableBinding ifTrue: [aLiteral] ifFalse: [nil]!

readersOf: aName in: aBehavior
	| index |
	index := aBehavior allInstVarNames indexOf: aName.
	^aBehavior selectors select: [:each | (aBehavior compiledMethodAt: each) readsField: index]!

writersOf: aName in: aBehavior
	^aBehavior whichSelectorsStoreInto: aName! !

!CliBridgeSqueakPlatform methodsFor: 'compiling'!

trialCompile: aString in: aBehavior
	"While the compiler makes the symbol table grow, another process would miss symbols and make them again. Only a huge
	text takes that risk, since it would hold up the application."
	| compiled |
	compiled := aString size > 20000
		ifTrue: [self compile: aString for: aBehavior]
		ifFalse: [self urgently: [self compile: aString for: aBehavior]].
	self checkTemporariesOf: compiled node.
	^compiled method copyWithTempNames: compiled node tempNames!

compile: aString in: aBehavior protocol: aProtocol
	"The changes file has one position for all processes, so none may run while the source is added to it."
	| compiled |
	compiled := self compile: aString for: aBehavior.
	self atomically: [
		aBehavior
			logMethodSource: aString
			forMethodWithNode: compiled
			inCategory: aProtocol
			withStamp: ((stamps stampOf: compiled method source: aString in: aBehavior) ifNil: [self stamp])
			notifying: nil].
	self reinstall: compiled method as: compiled selector in: aBehavior protocol: aProtocol.
	aBehavior theNonMetaClass noteCompilationOf: compiled selector meta: aBehavior isMeta!

compile: aString for: aBehavior
	"A method that is too large is an ordinary error, not a complaint to the requestor. The decompiler sometimes
	writes a block's variable outside it, which works where blocks are not closures."
	CliBridgeCodeSize check: aString.
	^[[aBehavior
		basicCompile: aString
		notifying: CliBridgeSqueakRequestor new
		trailer: aBehavior defaultMethodTrailer
		ifFail: [self compileError: 'Syntax error']]
			on: OutOfScopeNotification do: [:question | question resume: true]]
			on: Error, Halt do: [:error | self compileError: (error class == Halt ifTrue: ['The method is too large to compile'] ifFalse: [error messageText])]!

stamp
	^'CliBridge ', Date today mmddyyyy, ' ', (Time now print24 first: 5)!

reinstall: aMethod as: aSelector in: aBehavior protocol: aProtocol
	aBehavior addAndClassifySelector: aSelector withMethod: aMethod inProtocol: aProtocol notifying: nil.
	aBehavior organization classify: aSelector under: aProtocol suppressIfDefault: false!

undeclaredIn: aMethod
	^((self literalsOf: aMethod) select: [:each |
		each isVariableBinding and: [(Undeclared associationAt: each key ifAbsent: [nil]) == each]])
			collect: [:each | each key]!

evaluate: aString compiled: aMethod
	^nil withArgs: #() executeMethod: aMethod! !

SyntaxError subclass: #CliBridgeSqueakRequestor
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakRequestor comment: 'Takes the compiler''s complaints. The compiler asks questions of any requestor that
is not a SyntaxError.'!

!CliBridgeSqueakRequestor methodsFor: 'notifying'!

notify: aString
	"The compiler's complaint about the whole method, as that it has too many literals."
	CliBridgePlatform current compileError: aString withSeparatorsCompacted!

notify: aString at: location in: aStream
	| before |
	before := aStream contents first: (location - 1 min: aStream contents size max: 0).
	CliBridgePlatform current compileError:
		'Line ', (((CliBridgeText wireLines: before) occurrencesOf: Character lf) + 1) printString, ': ',
		(aString copyReplaceAll: ' ->' with: '')! !
