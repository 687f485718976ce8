CliBridgeObject subclass: #CliBridgePlatform
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgePlatform class instanceVariableNames: 'current'!

CliBridgePlatform comment: 'All that differs between dialects. A subclass implements each method that is its
responsibility, and overrides a default only where that is wrong or slow.'!

!CliBridgePlatform class methodsFor: 'accessing'!

current
	^current!

use: aPlatformClass
	current class == aPlatformClass ifFalse: [current := aPlatformClass new]! !

!CliBridgePlatform methodsFor: 'identity'!

dialect
	^self subclassResponsibility!

version
	^self subclassResponsibility!

hasNameSpaces
	^true! !

!CliBridgePlatform methodsFor: 'system'!

socketClass
	^self subclassResponsibility!

watchSnapshots
	"Arranges for the server to get aboutToSave, saved and restarted. May be sent more than once."
	^self subclassResponsibility!

commandLine
	^self subclassResponsibility!

environmentAt: aName
	"Nil or empty when the variable is not set."
	^self subclassResponsibility!

unixSeconds
	^self subclassResponsibility!

bytesInUse
	^self subclassResponsibility!

randomBytes: count
	"From the operating system. Fails when there is no secure source."
	^self subclassResponsibility!

log: aString
	Transcript show: 'CliBridge: ', aString; cr!

hasTranscriptTap
	^false!

tapTranscript
	"Arranges for the server to get noteTranscript:. May be sent more than once."
	^self!

flushTranscript
	^self! !

!CliBridgePlatform methodsFor: 'text'!

lineEnd
	^Character value: 13!

newText: size upTo: highestCodePoint
	^String new: size!

newStreamText
	"For a write stream that takes any character."
	^String new: 64!

characterFor: codePoint
	^Character value: codePoint!

codePointOf: aCharacter
	^aCharacter asInteger!

textFrom: bytes
	| reader |
	(self indexOfAny: CliBridgeByteSets nonAscii in: bytes from: 1) = 0 ifTrue: [^self textFromAscii: bytes].
	reader := CliBridgeUtf8 on: bytes.
	reader isValid ifFalse: [self badRequest: 'The request is not UTF-8'].
	^self decode: reader!

textFromAscii: bytes
	^(CliBridgeUtf8 on: bytes) decoded!

decode: aUtf8Reader
	^aUtf8Reader decoded!

bytesFrom: aString
	"Always valid UTF-8."
	| buffer |
	buffer := CliBridgeBuffer new.
	aString do: [:each | buffer addCodePoint: (self codePointOf: each)].
	^buffer contents!

lengthOf: aString
	"In code points."
	^aString size!

first: count of: aString
	^aString copyFrom: 1 to: count!

indexOfAny: aByteSet in: bytes from: start
	start to: bytes size do: [:index | (aByteSet at: (bytes at: index) + 1) = 0 ifFalse: [^index]].
	^0!

does: aString precede: another
	| difference |
	1 to: (aString size min: another size) do: [:index |
		difference := (aString at: index) asInteger - (another at: index) asInteger.
		difference = 0 ifFalse: [^difference < 0]].
	^aString size <= another size!

hashOf: aString
	"60 bits from three polynomials, each of which stays among the small integers of a 32-bit image."
	| bytes a b c byte |
	bytes := self bytesFrom: aString.
	a := b := c := 1.
	1 to: bytes size do: [:index |
		byte := bytes at: index.
		a := a * 331 + byte \\ 1048573.
		b := b * 409 + byte \\ 1048571.
		c := c * 487 + byte \\ 1048559].
	^((a bitShift: 20) + b bitShift: 20) + c!

symbolFor: aString
	"May answer nil when no such symbol exists, so that requests do not fill the symbol table."
	^aString asSymbol! !

!CliBridgePlatform methodsFor: 'exceptions'!

raise: anException
	^anException signal!

guard: aBlock onFailure: handler
	"Gives the handler, which does not return, each exception that would otherwise open a debugger or dialog."
	^self subclassResponsibility!

messageOf: anException
	^anException messageText ifNil: [anException description]! !

!CliBridgePlatform methodsFor: 'processes'!

atomically: aBlock
	"Only the timer's process runs meanwhile, so the block must be short and must not wait."
	^self atPriority: Processor highestPriority - 1 do: aBlock!

urgently: aBlock
	"Ahead of the application and of other requests, but a deadline still holds."
	^self atPriority: self urgentPriority do: aBlock!

atPriority: aPriority do: aBlock
	| process priority |
	process := Processor activeProcess.
	priority := process priority.
	priority >= aPriority ifTrue: [^aBlock value].
	^[self runAt: aPriority. aBlock value] ensure: [
		process priority: priority.
		priority < self serverPriority ifTrue: [self reschedule]]!

runAt: aPriority
	"Sets that of the active process, and lets no less urgent one run meanwhile."
	Processor activeProcess priority: aPriority!

sleep: milliseconds
	"Every deadline depends on it, so it must not need a turn of a less urgent process."
	(Delay forMilliseconds: milliseconds) wait!

reschedule
	"Lowering a priority does not make the scheduler look for a more urgent process, but the end of a process does."
	[nil] forkAt: self serverPriority!

newProcess: aBlock at: aPriority named: aString
	"It does not run until it is resumed."
	^aBlock newProcess priority: aPriority; name: aString; yourself!

serverPriority
	^Processor lowIOPriority!

urgentPriority
	^Processor userInterruptPriority!

jobPriority
	^Processor userBackgroundPriority!

interrupt: aProcess with: aBlock
	"Makes another process run the block, which does not return."
	^self subclassResponsibility!

stop: aProcess by: exitBlock
	"Ends another process, which runs its unwind blocks itself."
	self interrupt: aProcess with: exitBlock!

isUnsafeToStop: aProcess
	"Whether to stop it just now could lose a lock, or cut an unwind block short."
	^false!

move: aProcess to: aPriority
	aProcess priority: aPriority!

kill: aProcess
	"Ends another process at once."
	^self subclassResponsibility!

stateOf: aProcess
	"One of ready, waiting, suspended, terminated and unknown."
	^self subclassResponsibility! !

!CliBridgePlatform methodsFor: 'stacks'!

senderOf: aContext
	^aContext sender!

receiverOf: aContext
	^aContext receiver!

ownerOf: aContext
	"The class or metaclass that defines the running method."
	^self subclassResponsibility!

labelOf: aContext
	^self subclassResponsibility!

valuesOf: aContext
	"Its arguments and temporaries."
	^self subclassResponsibility!

namedMethodOf: aContext
	"The method whose source names those values, or nil."
	^aContext method!

variableNamesOf: aMethod
	^(CliBridgeScanner on: ((self sourceOf: aMethod) ifNil: [''])) variableNames! !

!CliBridgePlatform methodsFor: 'classes'!

globals
	^Smalltalk!

allClasses
	^self subclassResponsibility!

classesNamed: aString
	| symbol |
	symbol := self symbolFor: aString.
	^self allClasses select: [:each | each name == symbol]!

isClassSide: aBehavior
	^aBehavior isMeta!

classDescribedBy: aMetaclass
	^aMetaclass soleInstance!

qualifiedNameOf: aClass
	"With or without Root and Smalltalk in front."
	^self subclassResponsibility!

nameSpaceNames
	^self subclassResponsibility!

nameSpaceAt: names
	"The name space that the names lead to from Smalltalk, or nil."
	^self subclassResponsibility!

does: aNameSpace define: aSymbol
	^aNameSpace includesKey: aSymbol!

categoryOf: aClass
	^(aClass category ifNil: ['']) asString!

packagesOf: aClass
	^Array with: (self categoryOf: aClass)!

classVariablesOf: aClass
	^aClass classVarNames!

commentOf: aClass
	^aClass comment ifNil: ['']!

commentFingerprintOf: aClass
	^self hashOf: (self commentOf: aClass) asString!

shapeOf: aClass
	"Associations of a name and a string, for whatever defines the class beyond its variables."
	^self subclassResponsibility!

define: aDefinition
	"Answers the new class."
	^self subclassResponsibility!

remove: aClass keepingBinding: isReferenced
	"A binding that is kept belongs to the next class of that name."
	^self subclassResponsibility! !

!CliBridgePlatform methodsFor: 'methods'!

sourceOf: aMethod
	"Nil when the image does not have it."
	^self subclassResponsibility!

decompile: aMethod as: aSelector in: aBehavior
	^nil!

textOf: aMethod as: aSelector in: aBehavior
	^(self sourceOf: aMethod) ifNil: [self decompile: aMethod as: aSelector in: aBehavior]!

does: aMethod as: aSelector in: aBehavior mention: lowercaseText
	^CliBridgeText does: ((self textOf: aMethod as: aSelector in: aBehavior) ifNil: [^false]) asLowercase contain: lowercaseText!

fingerprintOf: aMethod
	"An integer that stands for the source and is cheaper than reading it, or nil."
	^nil!

protocolOf: aSelector in: aBehavior
	^aBehavior whichCategoryIncludesSelector: aSelector!

messagesOf: aMethod
	^aMethod messages!

literalsOf: aMethod
	"Those of its blocks too."
	^self subclassResponsibility!

variableIn: aLiteral
	"For a reference to a shared variable, an association of its name and, if known, its value. Otherwise nil."
	^self subclassResponsibility!

sendersOf: aSelector in: aBehavior
	^aBehavior whichSelectorsReferTo: aSelector!

readersOf: aName in: aBehavior
	^aBehavior whichSelectorsRead: aName!

writersOf: aName in: aBehavior
	^aBehavior whichSelectorsAssign: aName! !

!CliBridgePlatform methodsFor: 'compiling'!

trialCompile: aString in: aBehavior
	"Answers a method that is not installed, or sends compileError:. Nil leaves the checks until it is installed."
	^self subclassResponsibility!

compile: aString in: aBehavior protocol: aProtocol
	^self subclassResponsibility!

reinstall: aMethod as: aSelector in: aBehavior protocol: aProtocol
	^self subclassResponsibility!

undeclaredIn: aMethod
	^self subclassResponsibility!

keepingUndeclaredClean: aBlock
	"Source that the block refuses leaves no names behind."
	| before |
	before := Undeclared keys asSet.
	^aBlock ifCurtailed: [
		Undeclared keys asArray do: [:each | (before includes: each) ifFalse: [Undeclared removeKey: each]]]!

compileExpression: aString
	"Temporaries move out of the block, which is there for its value, so that a stack shows them by name."
	| scanner |
	scanner := (CliBridgeScanner on: aString) readTemporaries; yourself.
	^self compileScript: 'doIt ', scanner before, ' ^[', scanner rest, CliBridgeText lf, '] value' in: nil class!

evaluate: aString compiled: aMethod
	^self subclassResponsibility!

prepareTestCase: aTestCase
	^self!

compileError: aString
	^self refuse: 'COMPILE_ERROR' because: aString!

undeclaredError: names
	^self compileError: 'Undeclared variable: ', (CliBridgeText join: (CliBridgeText sort: names asSet) with: ', ')! !
