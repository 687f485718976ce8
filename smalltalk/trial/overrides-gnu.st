!CliBridgeTrialGnuPlatform methodsFor: 'system'!

tapTranscript
	"Goes past the running bridge's tap. Two taps that pass text on to each other would never end."
	transcriptTarget := CliBridgeTrialInstaller current transcriptTarget.
	Transcript message: self -> #showOnTranscript:! !
