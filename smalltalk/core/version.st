CliBridgeObject subclass: #CliBridgeVersion
	instanceVariableNames: 'method compiled source isDecompiled protocol layout'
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
	layout := aMethod behavior allInstVarNames asArray.
	source := (self platform sourceOf: compiled) ifNil: [
		isDecompiled := true.
		self platform decompile: compiled as: aMethod selector asSymbol in: aMethod behavior]! !

!CliBridgeVersion methodsFor: 'accessing'!

method
	^method!

protocol
	^protocol!

isDecompiled
	^isDecompiled!

text
	"As on the wire. Nil when there is no method."
	compiled isNil ifTrue: [^nil].
	^source isNil ifTrue: ['(source not available)'] ifFalse: [CliBridgeText wireLines: source]! !

!CliBridgeVersion methodsFor: 'restoring'!

reinstall
	"Puts back the very same method, which needs no compiler and no source."
	compiled == method compiled ifTrue: [^self].
	compiled isNil ifTrue: [^method behavior removeSelector: method selector asSymbol].
	self fitsClass ifFalse: [^self recompile].
	self platform reinstall: compiled as: method selector asSymbol in: method behavior protocol: protocol!

restore
	"After some time a method's source pointer may be stale, so its own source is compiled again."
	(compiled isNil or: [isDecompiled]) ifTrue: [self reinstall] ifFalse: [self recompile]! !

!CliBridgeVersion methodsFor: 'private'!

fitsClass
	"Compiled code knows instance variables by their position."
	^layout = method behavior allInstVarNames asArray!

recompile
	source isNil ifTrue: [self refuse: 'REFUSED' because: 'The class has changed shape, and the old method has no source'].
	self platform compile: source in: method behavior protocol: protocol! !
