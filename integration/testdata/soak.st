Object subclass: #Soak
	instanceVariableNames: ''
	classVariableNames: 'Counts Log'
	poolDictionaries: ''
	category: 'Soak'!

!Soak class methodsFor: 'counting'!

prepare: size loggingTo: path
	Counts := ByteArray new: size.
	Log := FileDescriptor open: path mode: FileStream append!

tick: number
	"The log outlives the image, so it also shows a call that ran before a restart and again after it."
	Counts at: number put: (Counts at: number) + 1.
	Log nextPutAll: number printString, ' '.
	^number printString, ' ran ', (Counts at: number) printString! !
