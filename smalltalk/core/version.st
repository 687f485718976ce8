CliBridgeObject subclass: #CliBridgeVersion
	instanceVariableNames: 'method compiled source isDecompiled protocol layout package state serial'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeVersion comment: 'What was in the place of a method at one moment, which may be nothing, and the means to put
it back.'!

!CliBridgeVersion class methodsFor: 'instance creation'!

of: aMethod
	^self new setMethod: aMethod! !

!CliBridgeVersion methodsFor: 'initialization'!

setMethod: aMethod
	method := aMethod.
	isDecompiled := false.
	compiled := aMethod compiled ifNil: [^self].
	protocol := aMethod protocol.
	package := aMethod package.
	layout := aMethod behavior allInstVarNames asArray.
	source := (self platform exactSourceOf: compiled) ifNil: [
		isDecompiled := true.
		self platform decompile: compiled as: aMethod selector asSymbol in: aMethod behavior]! !

!CliBridgeVersion methodsFor: 'accessing'!

serial
	"The undo copies of one change set have the same number, and those of a later one a higher."
	^serial!

serial: anInteger
	serial := anInteger!

method
	^method!

compiled
	^compiled!

source
	"As the image has it, or nil."
	^source!

protocol
	^protocol!

package
	^package!

isDecompiled
	^isDecompiled!

text
	"As on the wire. Nil when there is no method."
	compiled isNil ifTrue: [^nil].
	^(source isNil ifTrue: [CliBridgeMethodState new] ifFalse: [CliBridgeSource ofCode: source]) text!

state
	"Nil when there is no method. It is worked out once, and must be asked for before the class changes."
	(compiled isNil or: [state notNil]) ifTrue: [^state].
	state := CliBridgeMethodState new protocol: protocol package: package; inexact: (self platform doubtAbout: self); yourself.
	source isNil ifFalse: [state source: source].
	isDecompiled ifTrue: [state beDecompiled].
	^state!

describeAs: aMethodState
	"The method has just been compiled from the source of that state, so nothing needs to be worked out or doubted."
	isDecompiled ifFalse: [state := aMethodState copy protocol: protocol package: package; yourself]!

fitsClass
	"Compiled code knows instance variables by their position."
	^layout = method behavior allInstVarNames asArray! !

!CliBridgeVersion methodsFor: 'restoring'!

reinstall
	"Puts back the very same method, which needs no compiler and no source."
	(compiled == method compiled and: [compiled isNil or: [protocol = method protocol]]) ifTrue: [^self].
	compiled isNil ifTrue: [^method remove].
	self fitsClass ifFalse: [^self recompile].
	method inPackage: package do: [self platform reinstall: self]!

recompile
	source isNil ifTrue: [self refuse: 'REFUSED' because: 'The class has changed shape, and the old method has no source'].
	method inPackage: package do: [self platform compile: source in: method behavior protocol: protocol]!

reclassifyAs: aProtocol
	| moved |
	moved := self copy.
	moved setProtocol: aProtocol.
	moved reinstall! !

!CliBridgeVersion methodsFor: 'private'!

setProtocol: aProtocol
	protocol := aProtocol! !

!CliBridgePlatform methodsFor: 'versions'!

exactSourceOf: aMethod
	"Like sourceOf:, with whatever it takes to compile the same method again. It may be slower."
	^self sourceOf: aMethod! !
