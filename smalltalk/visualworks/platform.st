CliBridgePlatform subclass: #CliBridgeVisualWorksPlatform
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeVisualWorksPlatform comment: 'VisualWorks 8 and 9. This adapter is written from public evidence and has never
been run, so it leaves all that it can to the core, and guards whatever that evidence leaves in doubt.'!

!CliBridgeVisualWorksPlatform methodsFor: 'identity'!

dialect
	^'visualworks'!

version
	^SystemUtils version! !

!CliBridgeVisualWorksPlatform methodsFor: 'system'!

socketClass
	^CliBridgeVisualWorksSocket!

watchSnapshots
	ObjectMemory removeDependent: self; addDependent: self!

update: anEvent with: aParameter from: aSender
	"Both ObjectMemory and the Transcript send this."
	self server shield: [
		anEvent == #aboutToSnapshot ifTrue: [self server aboutToSave].
		anEvent == #finishedSnapshot ifTrue: [self server saved].
		anEvent == #returnFromSnapshot ifTrue: [self server restarted].
		anEvent == #appendEntry ifTrue: [self server noteTranscript: Transcript nextEntry asString]]!

commandLine
	^CEnvironment commandLine!

environmentAt: aName
	^CEnvironment getenv: aName!

unixSeconds
	"The clock counts from 1901."
	^Time secondClock - 2177452800!

bytesInUse
	^ObjectMemory current dynamicallyAllocatedFootprint!

randomBytes: count
	| stream |
	('/dev/urandom' asFilename isKindOf: OS.UnixFilename) ifFalse: [^self error: 'No secure random source'].
	stream := '/dev/urandom' asFilename readStream.
	^[stream binary; next: count] ensure: [stream close]!

pathOf: aName in: aFolder
	^(aFolder asFilename / aName) asString!

readFile: aPath
	| stream buffer |
	aPath asFilename exists ifFalse: [^nil].
	buffer := CliBridgeBuffer new.
	stream := aPath asFilename readStream.
	[stream binary.
	[buffer size < 1024 and: [stream atEnd not]] whileTrue: [buffer add: stream next]] ensure: [stream close].
	^buffer contents!

writeSecret: aString to: aPath
	| file stream |
	file := aPath asFilename.
	file directory exists ifFalse: [file directory makeDirectory].
	stream := file writeStream.
	[file setProtection: 8r600. stream nextPutAll: aString] ensure: [stream close]!

hasTranscriptTap
	^Transcript respondsTo: #nextEntry!

tapTranscript
	Transcript removeDependent: self; addDependent: self! !

!CliBridgeVisualWorksPlatform methodsFor: 'text'!

newText: size upTo: highestCodePoint
	highestCodePoint < 128 ifTrue: [^String new: size].
	^highestCodePoint < 65536 ifTrue: [TwoByteString new: size] ifFalse: [FourByteString new: size]!

newStreamText
	^FourByteString new: 64! !

!CliBridgeVisualWorksPlatform methodsFor: 'exceptions'!

raise: anException
	^anException raiseSignal!

guard: aBlock onFailure: handler
	"A halt is no Exception here, and ordinary work raises notifications."
	^aBlock on: GenericException do: [:exception |
		(self isFailure: exception) ifTrue: [handler value: exception] ifFalse: [exception pass]]!

isFailure: anException
	"An exception that cannot be told apart is a failure."
	((anException isKindOf: Error) or: [anException isKindOf: Warning]) ifTrue: [^true].
	^(self optionally: [
		(Process terminateSignal handles: anException) not
			and: [(anException isKindOf: Notification) not or: [Object notifySignal handles: anException]]])
				ifNil: [(anException isKindOf: Notification) not]!

messageOf: anException
	^anException description! !

!CliBridgeVisualWorksPlatform methodsFor: 'processes'!

interrupt: aProcess with: aBlock
	aProcess interruptWith: aBlock!

stop: aProcess by: exitBlock
	"Nothing shows that an interrupt reaches a process that waits. Terminating may wait for the unwind blocks, and
	must outrank the process, which is about to be made urgent."
	self server fork: [aProcess terminate] named: 'terminator' at: (aProcess priority max: self urgentPriority) + 1!

kill: aProcess
	aProcess terminateWithExtremePrejudice!

stateOf: aProcess
	"processState comes with the debugger, which a deployed image may lack."
	| index |
	aProcess suspendedContext isNil ifTrue: [^'terminated'].
	(aProcess respondsTo: #processState) ifFalse: [^'unknown'].
	index := #(#runable #blocked) indexOf: aProcess processState.
	^#('suspended' 'ready' 'waiting') at: index + 1! !

!CliBridgeVisualWorksPlatform methodsFor: 'stacks'!

receiverOf: aContext
	^self optionally: [aContext homeReceiver]!

ownerOf: aContext
	^(self optionally: [aContext method homeMethod mclass]) ifNil: [aContext receiver class]!

labelOf: aContext
	^(self optionally: [aContext method nameString]) ifNil: [aContext printString]!

valuesOf: aContext
	^(self optionally: [
		(1 to: (aContext method numArgs + aContext method numTemps min: aContext localSize))
			collect: [:index | aContext localAt: index]]) ifNil: [#()]!

namedMethodOf: aContext
	^(aContext method isKindOf: CompiledMethod) ifTrue: [aContext method] ifFalse: [nil]!

variableNamesOf: aMethod
	"The compiler moves temporaries that blocks share, so only arguments are sure to be where the source has them."
	| names |
	names := super variableNamesOf: aMethod.
	^names copyFrom: 1 to: (aMethod numArgs min: names size)! !

!CliBridgeVisualWorksPlatform methodsFor: 'classes'!

globals
	^Root.Smalltalk!

allClasses
	^self globals allClasses!

qualifiedNameOf: aClass
	^aClass fullName!

nameSpaceNames
	^(self globals allNameSpaces asArray collect: [:each | self nameOfSpace: each]) asSet add: 'Smalltalk'; yourself!

nameOfSpace: aNameSpace
	^CliBridgeText join: (CliBridgeCatalog pathIn: aNameSpace fullName) with: '.'!

nameSpaceAt: names
	names isEmpty ifTrue: [^self globals].
	^self globals allNameSpaces detect: [:each | (CliBridgeCatalog pathIn: each fullName) = names] ifNone: [nil]!

packagesOf: aClass
	"Store is absent from a deployed image."
	| package |
	package := self optionally: [('Store.Registry' asQualifiedReference value containingPackageForClass: aClass) name].
	^package isNil ifTrue: [super packagesOf: aClass] ifFalse: [(super packagesOf: aClass) copyWith: package asString]!

shapeOf: aClass
	| text |
	text := aClass definition asString.
	^Array
		with: 'indexed' -> (self in: text from: 'indexedType: #' to: 'private:' unless: 'none')
		with: 'private' -> (self in: text from: 'private:' to: 'instanceVariableNames:' unless: 'false')
		with: 'imports' -> (self in: text from: 'imports:' to: 'category:' unless: '')!

define: aDefinition
	| class |
	aDefinition nameSpace
		defineClass: aDefinition name
		superclass: (aDefinition parent isNil ifTrue: [nil] ifFalse: [aDefinition parent fullyQualifiedReference])
		indexedType: ((aDefinition shapeAt: 'indexed') isEmpty ifTrue: ['none'] ifFalse: [aDefinition shapeAt: 'indexed']) asSymbol
		private: (aDefinition shapeAt: 'private') = 'true'
		instanceVariableNames: aDefinition instanceVariables
		classInstanceVariableNames: aDefinition classInstanceVariables
		imports: (aDefinition shapeAt: 'imports')
		category: aDefinition category.
	class := aDefinition nameSpace at: aDefinition name.
	(CliBridgeText words: aDefinition classVariables) do: [:each |
		class defineSharedVariable: each asSymbol private: false constant: false category: 'As yet unclassified' initializer: nil].
	^class!

remove: aClass keepingBinding: isReferenced
	aClass removeFromSystem! !

!CliBridgeVisualWorksPlatform methodsFor: 'methods'!

sourceOf: aMethod
	^self optionally: [(aMethod getSource ifNil: [^nil]) asString]!

decompile: aMethod as: aSelector in: aBehavior
	^self optionally: [aMethod asSourceCodeDocument string]!

literalsOf: aMethod
	| literals |
	literals := OrderedCollection new.
	aMethod allLiteralsDo: [:each | (each isKindOf: CompiledBlock) ifFalse: [literals add: each]].
	^literals!

variableIn: aLiteral
	| binding |
	binding := aLiteral isBindingReference ifTrue: [self optionally: [aLiteral bindingOrNil]] ifFalse: [aLiteral].
	^binding isVariableBinding ifTrue: [binding key -> (self optionally: [binding value])] ifFalse: [nil]! !

!CliBridgeVisualWorksPlatform methodsFor: 'compiling'!

trialCompile: aString in: aBehavior
	"An extension with a name space of its own cannot be tried in that of its class."
	(self environmentFor: aString in: aBehavior) == aBehavior environment ifFalse: [^nil].
	^self compiling: [
		[(Compiler new compile: aString in: aBehavior notifying: nil ifFail: [^nil]) generate]
			on: MessageNotUnderstood do: [:error | error return: nil]]!

compile: aString in: aBehavior protocol: aProtocol
	(self compiling: [
		aBehavior
			compile: aString
			classified: aProtocol asSymbol
			notifying: nil
			environment: (self environmentFor: aString in: aBehavior)]) isNil ifTrue: [self compileError: 'Syntax error']!

reinstall: aMethod as: aSelector in: aBehavior protocol: aProtocol
	aBehavior addSelector: aSelector withMethod: aMethod.
	aBehavior organization classify: aSelector under: aProtocol asSymbol!

undeclaredIn: aMethod
	| names variable |
	names := OrderedCollection new.
	(aMethod isNil ifTrue: [#()] ifFalse: [self literalsOf: aMethod]) do: [:each |
		variable := each isVariableBinding ifTrue: [self variableIn: each] ifFalse: [nil].
		(variable notNil and: [variable value isNil and: [self is: variable key undeclaredIn: aMethod]])
			ifTrue: [names add: variable key]].
	^names!

keepingUndeclaredClean: aBlock
	^aBlock value!

compileExpression: aString
	"Making a block of it checks the syntax and runs nothing."
	| block |
	block := self compiling: [Compiler evaluate: (self blockOf: aString)].
	^self optionally: [block method]!

evaluate: aString compiled: aMethod
	^Compiler evaluate: (self blockOf: aString), ' value'! !

!CliBridgeVisualWorksPlatform methodsFor: 'private'!

optionally: aBlock
	^aBlock on: Error do: [:error | error return: nil]!

compiling: aBlock
	^aBlock on: Error do: [:error | self compileError: error description asString]!

blockOf: aString
	^'[', aString, (String with: self lineEnd), ']'!

environmentFor: aString in: aBehavior
	| present |
	present := (CliBridgeMethod named: (CliBridgeScanner on: aString) readSelector in: aBehavior) compiled.
	^(self optionally: [present environment]) ifNil: [aBehavior environment]!

is: aSymbol undeclaredIn: aMethod
	^(Undeclared includesKey: aSymbol)
		and: [(self optionally: [aMethod homeMethod mclass instanceBehavior bindingFor: aSymbol]) isNil]!

in: aDefinition from: opening to: closing unless: usual
	"The words between two keywords of a class definition, without quotes."
	| first last words |
	first := aDefinition indexOfSubCollection: opening startingAt: 1.
	last := first = 0 ifTrue: [0] ifFalse: [aDefinition indexOfSubCollection: closing startingAt: first].
	last = 0 ifTrue: [^''].
	words := CliBridgeText words: ((aDefinition copyFrom: first + opening size to: last - 1) collect: [:each |
		(each asInteger < 32 or: [each asInteger = 39]) ifTrue: [Character space] ifFalse: [each]]).
	^words asArray = (Array with: usual) ifTrue: [''] ifFalse: [CliBridgeText join: words with: ' ']! !
