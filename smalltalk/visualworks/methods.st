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

variableIn: aLiteral
	| binding |
	binding := aLiteral isBindingReference ifTrue: [self optionally: [aLiteral bindingOrNil]] ifFalse: [aLiteral].
	^binding isVariableBinding ifTrue: [binding key -> (self optionally: [binding value])] ifFalse: [nil]! !

!CliBridgeVisualWorksPlatform methodsFor: 'compiling'!

trialCompile: aString in: aBehavior
	"The method has no source of its own, so the source is kept for undeclaredIn:."
	| compiler method |
	compiler := aBehavior compilerClass new.
	compiler environment: (self environmentFor: aString in: aBehavior).
	method := self compiling: [
		[(compiler compile: aString in: aBehavior notifying: nil ifFail: [^nil]) generate]
			on: MessageNotUnderstood do: [:error | CliBridgeFaultLog noteHandled: error. error return: nil]].
	trial := method -> aString.
	^method!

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
	^Compiler evaluate: (self blockOf: aString), ' value'!

compiling: aBlock
	^aBlock on: Error do: [:error | CliBridgeFaultLog noteHandled: error. self compileError: error description asString]!

blockOf: aString
	^'[', aString, (String with: self lineEnd), ']'!

environmentFor: aString in: aBehavior
	| present |
	present := (CliBridgeMethod named: (CliBridgeScanner on: aString) readSelector in: aBehavior) compiled.
	^(self optionally: [present environment]) ifNil: [aBehavior environment]! !
