Object subclass: #CliBridge
	instanceVariableNames: 'socket serverProcess port requireAuth'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridge class instanceVariableNames: 'default apiKey previousSources'!

CliBridge comment: 'A stand-in with the variables of the original server. It only pretends to listen.'!

!CliBridge class methodsFor: 'pretending'!

default
	^default!

pretendOn: aPort key: aKey
	apiKey := aKey.
	default := self new pretendOn: aPort key: aKey! !

!CliBridge methodsFor: 'pretending'!

pretendOn: aPort key: aKey
	port := aPort.
	requireAuth := aKey notNil.
	socket := Object new.
	serverProcess := [Semaphore new wait] fork!

stop
	socket := nil.
	serverProcess terminate.
	Smalltalk at: #OriginalStopped put: true! !
