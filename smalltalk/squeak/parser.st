Parser subclass: #CliBridgeSqueakParser
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakParser comment: 'Parses the source of a frame, for its lines and names. The system''s encoder keeps shared
variables in a Dictionary, which asks the value of each, and all that is in it, for a hash.'!

!CliBridgeSqueakParser methodsFor: 'parsing'!

method: isExpression context: aContext encoder: anEncoder
	anEncoder instVarNamed: 'litIndSet' put: IdentityDictionary new.
	^super method: isExpression context: aContext encoder: anEncoder! !

!CliBridgeSqueakPlatform methodsFor: 'frames'!

compileToRead: aString for: aBehavior
	"Like compile:for:, but sends nothing to the values of the variables that the source names."
	| node |
	aBehavior compilerClass == Compiler ifFalse: [^self compile: aString for: aBehavior].
	CliBridgeCodeSize check: aString.
	node := [CliBridgeSqueakParser new
		parse: (ReadStream on: aString asString)
		class: aBehavior
		noPattern: false
		context: nil
		notifying: CliBridgeSqueakRequestor new
		ifFail: [self compileError: 'Syntax error']]
			on: OutOfScopeNotification do: [:question | question resume: true].
	node encoder requestor: CliBridgeSqueakRequestor new.
	^CompiledMethodWithNode generateMethodFromNode: node trailer: aBehavior defaultMethodTrailer! !
