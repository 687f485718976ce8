!CliBridgeSqueakPlatform methodsFor: 'changing methods'!

install: anEdit
	"A method that is only compiled again keeps its source pointer, and so its author and its history."
	| original |
	anEdit keepsSource ifFalse: [^super install: anEdit].
	original := anEdit original.
	anEdit method behavior
		addSelectorSilently: anEdit method selector asSymbol
		withMethod: (anEdit trial copyWithTrailerBytes: original compiled trailer).
	anEdit protocol = original protocol
		ifFalse: [anEdit method behavior organization classify: anEdit method selector asSymbol under: anEdit protocol suppressIfDefault: false]!

aboutToReplace: aVersion
	stamps noteVersion: aVersion!

comment: aClass with: aString
	| stamp |
	stamps noteCommentOf: aClass.
	stamp := (stamps stampOfComment: aString of: aClass) ifNil: [self stamp].
	aClass comment: aString stamp: stamp.
	aClass organization commentStamp: stamp!

reinstall: aVersion
	aVersion compiled methodClass == aVersion method behavior ifFalse: [self setClassOf: aVersion compiled to: aVersion method behavior].
	super reinstall: aVersion!

withoutNotifying: aBlock
	^SystemChangeNotifier uniqueInstance doSilently: aBlock!

doubtAbout: aVersion
	"The sources file never changes, but the changes file may be another image's, and the decompiler makes mistakes."
	aVersion source isNil ifTrue: [^super doubtAbout: aVersion].
	(aVersion isDecompiled not and: [(self fingerprintOf: aVersion compiled) notNil]) ifTrue: [^nil].
	(aVersion fitsClass not or: [(self undeclaredIn: aVersion compiled) notEmpty or: [self compilesAgain: aVersion]]) ifTrue: [^nil].
	^aVersion isDecompiled
		ifTrue: ['it has no source, and its decompiled text compiles to other code']
		ifFalse: ['its source in the changes file compiles to other code']!

mayName: selectors in: aMethod
	| each |
	1 to: aMethod numLiterals - 2 do: [:index |
		each := aMethod literalAt: index.
		(each class == Array or: [each isSymbol and: [selectors includes: each]]) ifTrue: [^true]].
	^false!

specialSelectorsAmong: selectors
	^selectors asArray select: [:each | Smalltalk specialSelectors pointsTo: each]!

specialMessagesOf: aMethod among: selectors
	^(selectors isEmpty or: [(self specialSelectorsAmong: selectors) isEmpty]) ifTrue: [#()] ifFalse: [aMethod messages asArray]! !

!CliBridgeSqueakPlatform methodsFor: 'private'!

compilesAgain: aVersion
	| trial known |
	self urgently: [
		known := self undeclaredNames.
		trial := [(self compile: aVersion source for: aVersion method behavior) method]
			on: CliBridgeRefusal do: [:refusal | refusal return: nil].
		self forgetUndeclaredExcept: known].
	^trial notNil and: [(self codeIn: trial) = (self codeIn: aVersion compiled)]!

codeIn: aMethod
	"A quick method has no bytecodes, and endPC takes its empty trailer for some."
	^Array
		with: aMethod primitive
		with: (aMethod isQuick ifTrue: [#()] ifFalse: [(aMethod initialPC to: aMethod endPC) collect: [:index | aMethod at: index]])
		with: (aMethod primitive = 117 ifTrue: [#()] ifFalse: [(self literalsOf: aMethod) collect: [:each |
			each isVariableBinding ifTrue: [Array with: each key] ifFalse: [each]]])!

checkTemporariesOf: aMethodNode
	"The compiler takes any letter, but a method has room only for names in ASCII."
	aMethodNode tempNames do: [:name |
		(name allSatisfy: [:each | each asInteger < 128])
			ifFalse: [self compileError: 'The name of an argument or temporary must be ASCII: ', name]]! !
