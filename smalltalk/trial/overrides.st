!CliBridgeTrialServer methodsFor: 'private'!

resume: wasRunning
	"In an image that was saved during an upgrade, the trial must not take the port that the command line names."
	^self! !
