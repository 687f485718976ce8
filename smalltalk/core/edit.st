CliBridgeObject subclass: #CliBridgeEdit
	instanceVariableNames: 'original change source protocol package reused mustCompile trial undeclared installed sourceState'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeEdit comment: 'What a change set is going to put in the place of a method: new source, the code of an earlier
version, or nothing. It is checked in full before anything is installed.'!

!CliBridgeEdit class methodsFor: 'instance creation'!

of: aVersion
	"An edit that leaves the method as it is."
	^self new setOriginal: aVersion! !

!CliBridgeEdit methodsFor: 'initialization'!

setOriginal: aVersion
	original := aVersion.
	mustCompile := false.
	undeclared := #().
	self keep: aVersion! !

!CliBridgeEdit methodsFor: 'changing'!

nextFor: aChange
	"Each change has an edit of its own, because the reply shows the state after each."
	^self copy blame: aChange; yourself!

blame: aChange
	change := aChange!

keep: aVersion
	aVersion state.
	reused := aVersion.
	source := aVersion source.
	protocol := aVersion protocol.
	package := aVersion package!

source: aString
	reused := nil.
	source := aString.
	sourceState := CliBridgeMethodState new source: aString; yourself!

protocol: aProtocol package: aPackage
	"Nil leaves each as it is."
	protocol := aProtocol ifNil: [protocol ifNil: ['as yet unclassified']].
	(aPackage notNil and: [self platform hasPackages and: [aPackage ~= package]]) ifTrue: [
		package := aPackage.
		mustCompile := true]!

remove
	reused := source := protocol := package := nil!

beStale
	"The compiled code no longer fits its class."
	mustCompile := true! !

!CliBridgeEdit methodsFor: 'accessing'!

original
	^original!

method
	^original method!

change
	^change!

source
	^source!

protocol
	^protocol!

trial
	"The compiled code, where the dialect can make it without installing it."
	^trial!

compiled
	"The code that the set leaves in this place, as far as it is known before it is installed."
	self exists ifFalse: [^nil].
	^trial ifNil: [(reused ifNil: [original]) compiled]!

undeclared
	"The names that nothing declares, and that the method did not have before."
	^undeclared!

state
	| state |
	installed isNil ifFalse: [^installed state].
	self exists ifFalse: [^nil].
	state := (reused isNil ifTrue: [sourceState] ifFalse: [reused state]) copy.
	^state protocol: protocol package: package; yourself! !

!CliBridgeEdit methodsFor: 'testing'!

exists
	^reused isNil ifTrue: [source notNil] ifFalse: [reused compiled notNil]!

removesMethod
	^self exists not and: [original compiled notNil]!

keepsSource
	^reused == original!

isStale
	^mustCompile!

needsCompiler
	^self exists and: [reused isNil or: [mustCompile or: [reused fitsClass not]]]!

allowsUndeclared
	^self keepsSource not and: [change allowsUndeclared]! !

!CliBridgeEdit methodsFor: 'compiling'!

check
	self needsCompiler ifFalse: [^self].
	(reused notNil and: [reused state inexact notNil])
		ifTrue: [self refuse: 'REFUSED' because: 'It has to be compiled again, but ', reused state inexact].
	trial := self platform try: self.
	trial isNil ifFalse: [self checkNames]!

install
	self keepsSource ifFalse: [self platform aboutToReplace: original].
	self exists ifFalse: [^self method remove].
	self needsCompiler ifTrue: [self compile] ifFalse: [reused reclassifyAs: protocol].
	installed := self method version.
	(reused isNil and: [installed source = source]) ifTrue: [installed describeAs: sourceState]! !

!CliBridgeEdit methodsFor: 'private'!

compile
	"A method that is given no other package stays where it is now, which is elsewhere if its class has moved."
	self method inPackage: (package = original package ifTrue: [nil] ifFalse: [package]) do: [self platform install: self].
	self method exists ifFalse: [self platform compileError: 'The compiler did not install ', self method selector].
	trial isNil ifFalse: [^self].
	trial := self method compiled.
	self checkNames!

checkNames
	"Names that the method left undeclared before are no fault of the edit."
	| tolerated refused |
	tolerated := (reused ifNil: [original]) compiled isNil
		ifTrue: [#()]
		ifFalse: [self platform undeclaredIn: (reused ifNil: [original]) compiled].
	undeclared := (self platform undeclaredIn: trial) reject: [:each | tolerated includes: each].
	refused := self keepsSource ifTrue: [undeclared] ifFalse: [undeclared reject: [:each | change allowsUndeclared: each]].
	refused isEmpty ifFalse: [self platform undeclaredError: refused]! !

!CliBridgePlatform methodsFor: 'changing methods'!

aboutToReplace: aVersion
	"For a dialect that remembers the authors of code that may come back."
	^self!

comment: aClass with: aString
	aClass comment: aString! !
