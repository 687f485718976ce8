!CliBridgeGnuPlatform methodsFor: 'methods'!

protocolOf: aSelector in: aBehavior
	^(aBehavior compiledMethodAt: aSelector) methodCategory!

messagesOf: aMethod
	"Bytecodes below 27 send a special selector, 28 and 29 a literal one, and 30 and 31 a special one by number."
	| messages specials |
	messages := Set new.
	specials := CompiledCode specialSelectors.
	(self codeOf: aMethod) do: [:code |
		code allByteCodeIndicesDo: [:index :bytecode :operand |
			bytecode < 27 ifTrue: [messages add: (specials at: bytecode + 1)].
			bytecode // 2 = 14 ifTrue: [messages add: (code literals at: operand // 256 + 1)].
			bytecode // 2 = 15 ifTrue: [messages add: (specials at: operand + 1)]]].
	messages remove: #thisContext ifAbsent: [nil].
	^messages!

codeOf: aMethod
	| all |
	all := OrderedCollection with: aMethod.
	aMethod allBlocksDo: [:each | all add: each].
	^all!

literalsOf: aMethod
	"Searches ask this of every method, and most have no block."
	| literals class |
	literals := aMethod literals ifNil: [^#()].
	1 to: literals size do: [:index |
		class := (literals at: index) class.
		(class == CompiledBlock or: [class == BlockClosure])
			ifTrue: [^literals reject: [:each | each class == CompiledBlock or: [each class == BlockClosure]]]].
	^literals!

filterFor: selectors
	"A mark for each one's hash, which is three times as quick as asking the set."
	| marks |
	marks := ByteArray new: selectors size * 256 + 1.
	selectors do: [:each | marks at: each identityHash \\ marks size + 1 put: 1].
	^marks!

mayName: marks in: aMethod
	| literals each |
	literals := aMethod literals.
	1 to: literals size do: [:index |
		each := literals at: index.
		(each class == Array or: [each class == Symbol and: [(marks at: each identityHash \\ marks size + 1) = 1]]) ifTrue: [^true]].
	^false!

variableIn: aLiteral
	"Asking a deferred binding for its value could define the variable."
	aLiteral class == Symbol ifTrue: [^nil].
	aLiteral class == VariableBinding ifTrue: [^aLiteral].
	aLiteral class == DeferredVariableBinding
		ifTrue: [^(aLiteral path isNil ifTrue: [aLiteral key] ifFalse: [aLiteral path last]) -> nil].
	^(aLiteral isKindOf: Association) ifTrue: [aLiteral] ifFalse: [nil]!

readersOf: aName in: aBehavior
	"whichSelectorsRead: looks in the wrong place for the variable that a plain accessor answers."
	| index |
	index := (aBehavior allInstVarNames indexOf: aName asSymbol) - 1.
	^aBehavior selectors select: [:each | self does: (aBehavior compiledMethodAt: each) read: index]!

does: aMethod read: index
	^aMethod flags = 2 ifTrue: [aMethod primitive = index] ifFalse: [aMethod reads: index]!

sendersOf: aSelector in: aBehavior
	"whichSelectorsReferTo: misses most special selectors, and literal arrays."
	| found isSpecial |
	found := OrderedCollection new.
	isSpecial := CompiledCode specialSelectors identityIncludes: aSelector.
	aBehavior selectorsAndMethodsDo: [:selector :method |
		((self does: method literals hold: aSelector depth: 50) or: [isSpecial and: [(self messagesOf: method) includes: aSelector]])
			ifTrue: [found add: selector]].
	^found! !

!CliBridgeGnuPlatform methodsFor: 'compiling'!

trialCompile: aString in: aBehavior
	"The compiler always installs, so it is given a copy of the class that nothing else knows of."
	^self compile: aString in: (aBehavior shallowCopy methodDictionary: MethodDictionary new; yourself)!

compile: aString in: aBehavior protocol: aProtocol
	(self compile: aString in: aBehavior) methodCategory: aProtocol!

compile: aString in: aBehavior
	"The closing bracket is on a line that the source does not have."
	| method |
	CliBridgeCodeSize check: aString.
	method := aBehavior
		compile: (CliBridgeGnuSyntax bracketed: aString)
		ifError: [:file :line :message | 'Line ', (line min: (aString occurrencesOf: self lineEnd) + 1) printString, ': ', message].
	^method class == CompiledMethod ifTrue: [self verify: method] ifFalse: [self compileError: (method ifNil: ['Syntax error'])]!

verify: aMethod
	"The compiler lets a count overflow its field in the header. The virtual machine would abort when the method runs."
	(self codeOf: aMethod) do: [:each |
		each verificationResult isNil ifFalse: [
			self compileError: 'The virtual machine could not run this code (', each verificationResult,
				'). It allows 31 arguments, 63 temporaries in a method and 31 in a block, and about 250 nested expressions']].
	^aMethod!

try: anEdit
	^self rebind: (super try: anEdit) for: anEdit!

install: anEdit
	super install: anEdit.
	self rebind: anEdit method compiled for: anEdit!

rebind: aMethod for: anEdit
	"A file-in can give a method names from a name space that its class does not see. The method keeps those."
	| literal binding |
	1 to: aMethod literals size do: [:index |
		literal := aMethod literalAt: index.
		binding := (self isUndeclared: literal) ifTrue: [self bindingOf: literal key for: anEdit].
		binding isNil ifFalse: [aMethod literals makeReadOnly: false; at: index put: binding; makeReadOnly: true]].
	^aMethod!

bindingOf: aSymbol for: anEdit
	"Code that a revert brings back has no present method to go by, so there the name must be unique."
	| spaces former |
	spaces := Smalltalk withAllSubspaces asArray select: [:each | each definesKey: aSymbol].
	former := anEdit original compiled isNil
		ifFalse: [anEdit original compiled literals detect: [:each | (self variableIn: each) notNil and: [each key == aSymbol]] ifNone: [nil]].
	former class == DeferredVariableBinding ifTrue: [^former path isNil ifTrue: [former] ifFalse: [nil]].
	(former notNil and: [spaces anySatisfy: [:each | each == former environment]]) ifTrue: [^former].
	^(anEdit allowsUndeclared and: [spaces size = 1 and: [former isNil]]) ifTrue: [spaces first hereAssociationAt: aSymbol] ifFalse: [nil]!

reinstall: aMethod as: aSelector in: aBehavior protocol: aProtocol
	aMethod methodCategory: aProtocol.
	aBehavior methodDictionary at: aSelector put: aMethod!

undeclaredIn: aMethod
	^(aMethod literals select: [:each | self isUndeclared: each]) collect: [:each | each key]!

isUndeclared: aLiteral
	^aLiteral class == VariableBinding and: [aLiteral isDefined not]!

evaluatesWhileCompiling: aSource
	^CliBridgeText does: aSource contain: '##('!

specialSelectorsAmong: selectors
	^selectors asArray select: [:each | CompiledCode specialSelectors identityIncludes: each]!

specialMessagesOf: aMethod among: selectors
	^(selectors isEmpty or: [(self specialSelectorsAmong: selectors) isEmpty]) ifTrue: [#()] ifFalse: [(self messagesOf: aMethod) asArray]!

compileExpression: aString
	"What follows ## would run inside the compiler, where no deadline reaches. In an expression it may as well run later."
	| scanner text |
	scanner := CliBridgeScanner on: aString.
	text := aString copy.
	[scanner atEnd] whileFalse: [
		(scanner acceptAll: '##(')
			ifTrue: [text replaceFrom: scanner position - 3 to: scanner position - 2 with: '  ']
			ifFalse: [scanner skipToken]].
	^super compileExpression: text!

prepareTestCase: aTestCase
	"The usual log fails unless a TestResult has started it."
	(aTestCase respondsTo: #logPolicy:) ifTrue: [aTestCase logPolicy: (Smalltalk at: #TestLogPolicy) null]!

evaluate: aString compiled: aMethod
	^nil perform: aMethod! !

CliBridgeObject subclass: #CliBridgeGnuSyntax
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeGnuSyntax comment: 'Converts between plain method source and the bracketed form, so that plain source reads
back as it was written.'!

!CliBridgeGnuSyntax class methodsFor: 'converting'!

bracketed: aString
	| scanner |
	(CliBridgeScanner on: aString) closesTooMuch ifTrue: [self platform compileError: 'A closing bracket has no opening one'].
	scanner := (CliBridgeScanner on: aString) readSelector; yourself.
	^scanner before, ' [', scanner rest, CliBridgeText lf, ']'!

plain: aString
	| scanner signature |
	scanner := (CliBridgeScanner on: aString) readSelector; skipBlanks; yourself.
	signature := scanner before.
	(scanner accept: $[) ifFalse: [^aString].
	signature last = Character space ifTrue: [signature := signature allButLast].
	^signature, (self withoutCategory: (self withoutBracket: scanner rest))! !

!CliBridgeGnuSyntax class methodsFor: 'private'!

withoutBracket: aString
	| size |
	size := (aString findLast: [:each | each = $]]) - 1 max: 0.
	(size > 0 and: [(aString at: size) value = 10]) ifTrue: [^aString copyFrom: 1 to: size - 1].
	^self withoutTrailingBlanks: (aString copyFrom: 1 to: size)!

withoutCategory: aString
	"The protocol travels beside the source."
	| scanner before |
	scanner := CliBridgeScanner on: aString.
	[scanner readTemporaries; skipBlanks.
	before := scanner before.
	scanner acceptAll: '<category:'] whileFalse: [
		(scanner accept: $<) ifFalse: [^aString].
		scanner skipPast: $>].
	scanner skipPast: $>.
	^(self withoutTrailingBlanks: before), scanner rest!

withoutTrailingBlanks: aString
	"A blank after a dollar sign is a character literal."
	| size |
	size := aString findLast: [:each | each isSeparator not].
	(size > 0 and: [size < aString size and: [(aString at: size) = $$]]) ifTrue: [size := size + 1].
	^aString copyFrom: 1 to: size! !
