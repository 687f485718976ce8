CliBridgeObject subclass: #CliBridgeDebugger
	instanceVariableNames: 'debuggees'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDebugger comment: 'The processes that are under the debugger''s control. They belong to the server, so they
outlast the requests and connections that act on them.'!

!CliBridgeDebugger methodsFor: 'initialization'!

initialize
	debuggees := CliBridgeTicker every: 20! !

!CliBridgeDebugger methodsFor: 'accessing'!

all
	^debuggees clients!

for: aProcess
	^debuggees isEmpty ifTrue: [nil] ifFalse: [self all detect: [:each | each process == aProcess] ifNone: [nil]]!

checkRoom
	self all size >= (self limit: #heldProcesses) ifTrue: [
		self refuse: 'REFUSED' because: 'The debugger holds as many processes as it may; resume or terminate one of ',
			(CliBridgeText join: (self all collect: [:each | 'process ', each number printString]) with: ', ')]!

add: aDebuggee
	debuggees add: aDebuggee!

remove: aDebuggee
	debuggees remove: aDebuggee!

releaseAll
	self all do: [:each | self server shield: [each expire]]! !
