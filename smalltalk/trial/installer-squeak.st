!CliBridgeTrialInstaller methodsFor: 'dialect'!

globals
	^Smalltalk!

noteSystem
	^self!

detach: aPlatform
	Smalltalk removeFromStartUpList: aPlatform class; removeFromShutDownList: aPlatform class.
	Transcript removeDependent: aPlatform.
	aPlatform sources close!

removeClass: aClass
	"removeFromSystem would keep the name in Undeclared."
	SystemChangeNotifier uniqueInstance doSilently: [aClass removeFromSystemUnlogged].
	Undeclared removeKey: (aClass name allButFirst: 'AnObsolete' size) asSymbol ifAbsent: [nil]! !
