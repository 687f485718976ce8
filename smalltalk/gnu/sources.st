!CliBridgeGnuPlatform methodsFor: 'sources'!

sourceOf: aMethod
	"The source is in a file, which may be gone or changed."
	| text |
	text := (self rawSourceOf: aMethod) ifNil: [^nil].
	aMethod isOldSyntax ifFalse: [text := CliBridgeGnuSyntax plain: text].
	(CliBridgeScanner on: text) readSelector = aMethod selector asString ifFalse: [^nil].
	^(aMethod methodSourceCode class ~~ FileSegment or: [(self isKernelMethod: aMethod) or: [checker is: text sourceOf: aMethod]])
		ifTrue: [text]
		ifFalse: [nil]!

does: aMethod as: aSelector in: aBehavior mention: lowercaseText
	"Only a source that has the text is worth checking against its method."
	^(CliBridgeText does: ((self rawSourceOf: aMethod) ifNil: [^false]) asLowercase contain: (self firstWordOf: lowercaseText))
		and: [super does: aMethod as: aSelector in: aBehavior mention: lowercaseText]!

firstWordOf: aString
	"More than that might span a bracket or a category that plain source does not have."
	| words |
	words := CliBridgeText words: aString.
	^words isEmpty ifTrue: [aString] ifFalse: [words first]!

rawSourceOf: aMethod
	^self atomically: [[aMethod methodSourceString] on: Error do: [:error | error return: nil]]!

isKernelMethod: aMethod
	"An installed image names the kernel's files without their folder. This is asked of every method, and File is slow."
	| segment name |
	segment := aMethod methodSourceCode.
	segment class == FileSegment ifFalse: [^false].
	name := segment fileName.
	^(name includes: $/) not or: [KernelFilePath notNil and: [CliBridgeText does: name startWith: KernelFilePath, '/']]!

doubtAbout: aVersion
	| segment |
	segment := aVersion compiled methodSourceCode.
	(aVersion source isNil and: [segment class == FileSegment]) ifFalse: [^super doubtAbout: aVersion].
	^'its source file ', segment fileName, ' has changed or gone since it was compiled'!

isLatin1: aString
	^(CliBridgeUtf8 on: aString asByteArray) isValid not!

fromLatin1: aString
	| buffer |
	buffer := CliBridgeBuffer new.
	aString do: [:each | buffer addCodePoint: each value].
	^self textFromAscii: buffer contents!

latin1From: aString
	| stream |
	stream := WriteStream on: (String new: aString size).
	(CliBridgeUtf8 on: aString asByteArray) codePointsDo: [:each |
		each > 255 ifTrue: [self badRequest: 'The text is marked as Latin-1, but has other characters'].
		stream nextPut: (Character value: each)].
	^stream contents! !

CliBridgeObject subclass: #CliBridgeGnuSourceChecker
	instanceVariableNames: 'verified'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeGnuSourceChecker comment: 'Finds out whether the text in a source file is still what a method was compiled from,
by compiling it again and comparing the instructions. It remembers the answer for as long as the text is the same.'!

!CliBridgeGnuSourceChecker methodsFor: 'initialization'!

initialize
	verified := IdentityDictionary new! !

!CliBridgeGnuSourceChecker methodsFor: 'checking'!

is: aString sourceOf: aMethod
	(self platform atomically: [verified at: aMethod ifAbsent: [nil]]) = aString hash ifTrue: [^true].
	((self isBeyondChecking: aString for: aMethod) or: [self does: aString compileTo: aMethod]) ifFalse: [^false].
	self platform atomically: [
		verified size > 100000 ifTrue: [self initialize].
		verified at: aMethod put: aString hash].
	^true! !

!CliBridgeGnuSourceChecker methodsFor: 'private'!

isBeyondChecking: aString for: aMethod
	"Compiling these would run code, which a read must not do, or would be refused."
	^aMethod isAnnotated or: [(CliBridgeText does: aString contain: '##(') or: [(CliBridgeCodeSize allows: aString) not]]!

does: aString compileTo: aMethod
	| trial known |
	self platform atomically: [
		known := self platform undeclaredNames.
		trial := [self platform trialCompile: aString in: aMethod methodClass] on: CliBridgeRefusal do: [:refusal | refusal return: nil].
		self platform forgetUndeclaredExcept: known].
	^trial notNil and: [(self instructionsOf: trial) = (self instructionsOf: aMethod)]!

instructionsOf: aCode
	"Without what depends on the place in a file: line numbers, and so the lengths of jumps."
	| all |
	all := OrderedCollection with: aCode numArgs with: aCode flags.
	(aCode class == CompiledMethod and: [aCode flags between: 2 and: 5]) ifTrue: [
		all add: (aCode flags = 3 ifTrue: [self describe: (aCode literalAt: aCode primitive + 1)] ifFalse: [aCode primitive])].
	aCode allByteCodeIndicesDo: [:index :bytecode :operand |
		bytecode = 54 ifFalse: [all add: bytecode; add: (self operand: operand of: bytecode in: aCode)]].
	^all!

operand: operand of: bytecode in: aCode
	(bytecode between: 40 and: 43) ifTrue: [^0].
	bytecode // 2 = 14 ifTrue: [^aCode literalAt: operand // 256 + 1].
	^(#(34 38 46) includes: bytecode) ifTrue: [self describe: (aCode literalAt: operand + 1)] ifFalse: [operand]!

describe: aLiteral
	aLiteral class == BlockClosure ifTrue: [^self instructionsOf: aLiteral block].
	aLiteral class == CompiledBlock ifTrue: [^self instructionsOf: aLiteral].
	^((self platform variableIn: aLiteral) ifNil: [^aLiteral]) key! !
