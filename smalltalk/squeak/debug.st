!CliBridgeSqueakPlatform methodsFor: 'frames'!

objectsIn: aContext
	| objects |
	objects := OrderedCollection with: (aContext home == aContext ifTrue: [aContext receiver] ifFalse: [aContext home]).
	1 to: aContext size do: [:index | objects add: (aContext at: index)].
	^objects!

selectorOf: aContext
	^(self isLabelled: aContext method) ifTrue: [aContext method selector asString] ifFalse: ['?']!

scopesOf: aContext
	^Array with: aContext home!

variableNamesOf: aMethod
	"The variables of blocks are the method's too, and so is the limit of each loop, which has no name in the source."
	| names |
	names := aMethod holdsTempNames
		ifTrue: [aMethod tempNames]
		ifFalse: [(self compileToRead: ((self sourceOf: aMethod) ifNil: [^#()]) for: aMethod methodClass) node tempNames].
	^names collect: [:each | (each endsWith: 'LimiT') ifTrue: [nil] ifFalse: [each asString]]!

setValue: anObject at: index in: aContext
	aContext tempAt: index put: anObject!

positionOf: aContext
	^aContext pc!

compileScript: aString in: aBehavior
	"The method has no place in the changes file. It keeps its source in the unused key of the literal for its class."
	| method |
	method := self trialCompile: aString in: aBehavior.
	^method literalAt: method numLiterals put: aString -> aBehavior; yourself!

runningTextOf: aMethod as: aSelector in: aBehavior
	| key |
	(self isLabelled: aMethod) ifFalse: [^nil].
	key := (aMethod literalAt: aMethod numLiterals) key.
	^(key isString and: [key isSymbol not]) ifTrue: [key] ifFalse: [super runningTextOf: aMethod as: aSelector in: aBehavior]!

linesOf: code text: aString in: aBehavior
	"The source is compiled again. Its map holds for the running code only if that gives as many instructions."
	| compiled shift lineEnds table |
	compiled := self compileToRead: aString for: aBehavior.
	shift := code initialPC - compiled method initialPC.
	compiled method endPC + shift = code endPC ifFalse: [^#()].
	lineEnds := self lineEndsIn: aString.
	table := self jumpsIn: code.
	compiled node encoder sourceMap do: [:each |
		(each key notNil and: [each key > 0]) ifTrue: [table add: each key + shift -> ((lineEnds count: [:end | end < each value first]) + 1)]].
	^(table asSortedCollection: [:a :b | a key <= b key]) asArray!

lineEndsIn: aString
	^(1 to: aString size) select: [:index |
		(aString at: index) = Character lf
			or: [(aString at: index) = Character cr and: [index = aString size or: [(aString at: index + 1) ~= Character lf]]]]!

jumpsIn: aMethod
	| jumps scanner |
	jumps := OrderedCollection new.
	scanner := InstructionStream on: aMethod.
	scanner scanFor: [:byte |
		((byte between: 144 and: 151) or: [byte between: 160 and: 167]) ifTrue: [jumps add: scanner pc -> nil].
		false].
	^jumps!

canEvaluateInFrames
	^true!

run: aMethod on: aReceiver with: arguments
	^aReceiver withArgs: arguments executeMethod: aMethod! !

!CliBridgeSqueakPlatform methodsFor: 'process control'!

readyProcesses
	| ready |
	ready := OrderedCollection new.
	self atomically: [(Processor instVarNamed: 'quiescentProcessLists') do: [:list | list isEmpty ifFalse: [ready addAll: list]]].
	^ready!

nameOfProcess: aProcess
	"A process with no name answers its hash, which could be taken for its number."
	^((aProcess instVarNamed: 'name') ifNil: ['']) asString!

semaphoreOf: aProcess
	^aProcess suspendingList!

isVital: aProcess
	"They are known by their main loops, which are near the top of their stacks."
	| context |
	context := aProcess suspendedContext.
	6 timesRepeat: [
		context isNil ifTrue: [^false].
		((self isLabelled: context method) and: [
			#(#handleTimerEvent #timerInterruptWatcher #idleProcess #finalizationProcess #lowSpaceWatcher #userInterruptWatcher #eventTickler)
				includes: context method selector]) ifTrue: [^true].
		context := context sender].
	^super isVital: aProcess!

isMain: aProcess
	^aProcess == Project uiProcess!

closeWindowOf: aProcess
	"A syntax error in a method that is filed in opens its window without asking any handler."
	| context error |
	context := aProcess suspendedContext sender.
	(context notNil and: [context receiver == SyntaxError]) ifFalse: [^nil].
	error := context tempAt: 1.
	error dependents do: [:each | each isSystemWindow ifTrue: [each model: nil; delete]].
	^'SyntaxError' -> (CliBridgeText wireLines: error contents asString)!

canResume: anException
	"Going on from one of these would open its window."
	^anException isResumable and: [((ProvideAnswerNotification, SyntaxErrorNotification) handles: anException) not]! !

!CliBridgeSqueakPlatform methodsFor: 'stepping'!

canStep
	^true!

step: aProcess
	(CliBridgeSqueakStep in: aProcess) run!

backwardJumpsIn: aContext
	"The instructions of a block are among those of its method, after the one that makes it (200) and a jump over them."
	| method scanner end positions |
	method := aContext method.
	scanner := InstructionStream on: method.
	end := method endPC + 1.
	aContext home == aContext ifFalse: [scanner pc: aContext startpc. end := self endOfBlockAt: aContext startpc in: method].
	positions := OrderedCollection new.
	[scanner pc < end] whileTrue: [
		(scanner nextByte between: 160 and: 163) ifTrue: [positions add: scanner pc].
		scanner nextByte = 200 ifTrue: [scanner pc: (self endOfBlockAt: scanner pc + 3 in: method)] ifFalse: [scanner nextInstruction]].
	^positions!

endOfBlockAt: start in: aMethod
	^start + ((aMethod at: start - 2) - 164 * 256) + (aMethod at: start - 1)!

setSenderOf: aContext to: another
	aContext privSender: another!

giveResult: anObject to: aContext
	aContext push: anObject!

takeResultFrom: aContext
	^aContext pop!

unwindTo: aContext
	aContext resume: nil!

call: aMethod on: aReceiver with: arguments from: aContext
	"A method that only answers a variable or a constant has no instructions."
	aMethod isQuick ifFalse: [^MethodContext sender: aContext receiver: aReceiver method: aMethod arguments: arguments].
	^aContext push: (self run: aMethod on: aReceiver with: arguments); yourself! !

!CliBridgeSqueakPlatform methodsFor: 'triage'!

canWatchUnhandledErrors
	^true!

watchUnhandledErrors: aBoolean
	"The system's method moves to another selector, so it also survives a new file-in."
	| hook |
	hook := self compileScript: 'defaultAction CliBridge record: exception. ^self defaultActionWithoutCliBridge' in: UnhandledError.
	self atomically: [
		aBoolean = (UnhandledError includesSelector: #defaultActionWithoutCliBridge) ifTrue: [^self].
		aBoolean ifTrue: [UnhandledError methodDict at: #defaultActionWithoutCliBridge put: UnhandledError >> #defaultAction].
		UnhandledError methodDict
			at: #defaultAction
			put: (aBoolean ifTrue: [hook] ifFalse: [UnhandledError >> #defaultActionWithoutCliBridge]).
		aBoolean ifFalse: [UnhandledError basicRemoveSelector: #defaultActionWithoutCliBridge].
		#defaultAction flushCache.
		#defaultActionWithoutCliBridge flushCache]!

holdsObjects: aClass
	^aClass isPointers and: [aClass isWeak not]!

classPoolOf: aClass
	^aClass classPool associations!

does: anArray hold: anObject
	^anArray pointsTo: anObject! !
