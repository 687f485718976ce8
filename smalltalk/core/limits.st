CliBridgeObject subclass: #CliBridgeLimits
	instanceVariableNames: 'changed'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLimits comment: 'Every limit that an administrator can change, by name.'!

!CliBridgeLimits methodsFor: 'initialization'!

initialize
	changed := Dictionary new! !

!CliBridgeLimits methodsFor: 'accessing'!

defaults
	^#(#requestBytes 4194304 #replyBytes 16777216 #jsonDepth 32
		#connections 128 #strangers 256
		#firstRequestSeconds 30 #idleSeconds 300 #writeSeconds 30
		#jobMilliseconds 30000 #longestJobMilliseconds 3600000
		#stackDepth 100000 #growthMegabytes 512
		#resultCharacters 1000000 #printCharacters 16000000 #transcriptCharacters 20000
		#stagedBytes 67108864 #stagedSeconds 600 #undoSets 100
		#repairedObjects 1000000 #undoValues 200000 #repairPauseMilliseconds 5000 #historyBytes 67108864
		#undoCopies 1000 #recordedErrors 50 #transcriptLogCharacters 100000
		#heldProcesses 16 #holdSeconds 600 #newKeySeconds 120 #liveCodeMilliseconds 2000)!

at: aSymbol
	^changed at: aSymbol ifAbsent: [self defaults at: (self indexOf: aSymbol) + 1]!

at: aSymbol put: anInteger
	self indexOf: aSymbol.
	(anInteger isInteger and: [anInteger > 0]) ifFalse: [^self error: 'A limit is a positive integer'].
	self platform atomically: [changed at: aSymbol put: anInteger]! !

!CliBridgeLimits methodsFor: 'private'!

indexOf: aSymbol
	| names |
	names := self defaults.
	1 to: names size by: 2 do: [:index | (names at: index) == aSymbol ifTrue: [^index]].
	^self error: 'No limit is named ', aSymbol printString! !
