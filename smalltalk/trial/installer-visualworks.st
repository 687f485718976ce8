!CliBridgeTrialInstaller methodsFor: 'dialect'!

globals
	^Root.Smalltalk!

noteSystem
	^self!

detach: aPlatform
	ObjectMemory removeDependent: aPlatform.
	Transcript removeDependent: aPlatform!

removeClass: aClass
	aClass removeFromSystem! !
