!CliBridgeTrialServer methodsFor: 'private'!

resume: wasRunning
	"In an image that was saved during an upgrade, the trial must not take the port that the command line names."
	^self! !

!CliBridgeTrialStateFolder methodsFor: 'accessing'!

name
	"Its port may once have been another bridge's."
	^'trial-', port printString!

pathOf: aName
	| path |
	path := self platform pathOf: aName in: (self path ifNil: [^nil]).
	self platform atomically: [CliBridgeTrialInstaller current noteFile: self path; noteFile: path].
	^path! !
