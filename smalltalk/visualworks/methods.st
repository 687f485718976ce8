!CliBridgeVisualWorksPlatform methodsFor: 'methods'!

sourceOf: aMethod
	^self optionally: [(aMethod getSource ifNil: [^nil]) asString]!

decompile: aMethod as: aSelector in: aBehavior
	^self optionally: [(aBehavior decompilerClass new decompile: aSelector in: aBehavior method: aMethod) decompiledCode asString]!

literalsOf: aMethod
	| literals |
	literals := OrderedCollection new.
	aMethod allLiteralsDo: [:each | (each isKindOf: CompiledBlock) ifFalse: [literals add: each]].
	^literals!

specialMessagesOf: aMethod among: selectors
	^aMethod messages asArray!

doubtAbout: aVersion
	"With the wrong changes file beside the image, a method's source is whatever is at its position there."
	(aVersion source notNil and: [(CliBridgeScanner on: aVersion source) readSelector ~= aVersion method selector])
		ifTrue: [^'the changes file has other text in the place of its source'].
	(aVersion isDecompiled and: [aVersion source notNil and: [(self optionally: [self compilesAgain: aVersion]) ~~ true]])
		ifTrue: [^'it has no source, and what the decompiler gives does not compile to the same code'].
	^(super doubtAbout: aVersion) ifNil: [self doubtAboutLineEndsIn: aVersion]!

compilesAgain: aVersion
	^self does: (self trialCompile: aVersion source in: aVersion method behavior) sendLike: aVersion compiled!

variableIn: aLiteral
	| binding |
	binding := aLiteral isBindingReference ifTrue: [self optionally: [aLiteral bindingOrNil]] ifFalse: [aLiteral].
	^binding isVariableBinding ifTrue: [binding key -> (self optionally: [binding value])] ifFalse: [nil]! !

!CliBridgeVisualWorksPlatform methodsFor: 'compiling'!

trialCompile: aString in: aBehavior
	^self trialCompile: aString in: aBehavior package: nil!

trialCompile: aString in: aBehavior package: aPackage
	"The method has no source of its own, so the source is kept for undeclaredIn:."
	| compiler method |
	compiler := aBehavior compilerClass new.
	compiler environment: (self environmentFor: aString in: aBehavior package: aPackage).
	method := self compiling: [
		[(compiler compile: aString in: aBehavior notifying: nil ifFail: [^nil]) generate]
			on: MessageNotUnderstood do: [:error | CliBridgeFaultLog noteHandled: error. error return: nil]] method: aString.
	trial := method -> aString.
	^method!

try: anEdit
	"The package of an extension may decide which names it sees. It is not made here, because this may be a dry run."
	| package |
	package := self hasPackages ifTrue: [self registry packageNamed: anEdit state package] ifFalse: [nil].
	^self trialCompile: anEdit source in: anEdit method behavior package: package!

compile: aString in: aBehavior protocol: aProtocol
	self
		compile: aString
		in: aBehavior
		protocol: aProtocol
		environment: (self environmentFor: aString in: aBehavior package: self forcedPackage)!

compile: aString in: aBehavior protocol: aProtocol environment: aNameSpace
	(self compiling: [aBehavior compile: aString classified: aProtocol asSymbol notifying: nil environment: aNameSpace]) isNil
		ifTrue: [self compileError: 'Syntax error']!

reinstall: aVersion
	"Only compiling tells Store and the changes file. Without that, a replay after a crash would install the code that
	was taken back. The old method itself returns unless the compiler has made its equal from its own source."
	| method |
	method := aVersion method.
	(self doubtAbout: aVersion) isNil ifTrue: [
		self optionally: [
			self compile: aVersion source in: method behavior protocol: aVersion protocol environment: (self ownEnvironmentOf: aVersion compiled).
			(aVersion isDecompiled not and: [self does: method compiled sendLike: aVersion compiled]) ifTrue: [^self]]].
	super reinstall: aVersion!

reinstall: aMethod as: aSelector in: aBehavior protocol: aProtocol
	aBehavior addSelector: aSelector withMethod: aMethod.
	aBehavior organization classify: aSelector under: aProtocol asSymbol!

does: aMethod sendLike: another
	^(CliBridgeText sort: aMethod messages) asArray = (CliBridgeText sort: another messages) asArray!

undeclaredIn: aMethod
	aMethod isNil ifTrue: [^#()].
	^((self literalsOf: aMethod) select: [:each | (self isUndeclared: each in: aMethod) or: [self isMistyped: each in: aMethod]])
		collect: [:each | each isVariableBinding ifTrue: [each key] ifFalse: [each asString asSymbol]]!

isUndeclared: aLiteral in: aMethod
	"Asking a deferred binding for its value is what puts its name into Undeclared."
	^aLiteral isVariableBinding
		and: [(self variableIn: aLiteral) value isNil
		and: [(Undeclared includesKey: aLiteral key)
		and: [(self optionally: [aMethod homeMethod mclass instanceBehavior bindingFor: aLiteral key]) isNil]]]!

isMistyped: aLiteral in: aMethod
	"A dotted name compiles to the same literal as a name in braces, which is how code asks for what may be missing.
	Only the source tells them apart."
	| source |
	(aLiteral isBindingReference and: [(self optionally: [aLiteral bindingOrNil isNil]) == true]) ifFalse: [^false].
	source := (trial notNil and: [trial key == aMethod]) ifTrue: [trial value] ifFalse: [self sourceOf: aMethod].
	^source notNil and: [
		(CliBridgeText does: (source select: [:each | each asInteger > 32]) contain: '{', aLiteral asString, '}') not]!

compileExpression: aString
	"Making a block of it checks the syntax and runs nothing."
	| block |
	block := self compiling: [Compiler evaluate: (self blockOf: aString)].
	^self optionally: [block method]!

evaluate: aString compiled: aMethod
	"The method that the compiler makes keeps this text as its source, so its frames have lines."
	^[Compiler evaluate: (self blockOf: aString), ' value'] ensure: [self forgetNameSpaces]!

compiling: aBlock
	^self compiling: aBlock method: nil!

compiling: aBlock method: aStringOrNil
	^aBlock on: Error do: [:error |
		CliBridgeFaultLog noteHandled: error.
		self compileError: (self placeOfErrorIn: aStringOrNil), error description asString]!

placeOfErrorIn: aStringOrNil
	"The compiler's error has no position. The browser's parser gives one, where it is loaded and finds a fault too."
	aStringOrNil isNil ifTrue: [^''].
	self optionally: [
		((self globalNamed: 'Refactory.Browser.RBParser') ifNil: [^''])
			parseMethod: aStringOrNil
			onError: [:message :position | ^'Line ', (self lineAt: position in: aStringOrNil) printString, ': ']].
	^''!

environmentFor: aString in: aBehavior package: aPackage
	"A method keeps a name space of its own, and a new extension gets its package's. Nil is that of the class."
	| selector present |
	selector := (CliBridgeScanner on: aString) readSelector.
	present := (CliBridgeMethod named: selector in: aBehavior) compiled.
	present isNil ifFalse: [^self ownEnvironmentOf: present].
	^aPackage isNil ifTrue: [nil] ifFalse: [aPackage environmentFor: selector asSymbol in: aBehavior]!

ownEnvironmentOf: aMethod
	^aMethod environment == aMethod mclass environment ifTrue: [nil] ifFalse: [aMethod environment]! !
