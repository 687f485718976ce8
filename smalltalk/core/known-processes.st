CliBridgeObject subclass: #CliBridgeKnownProcesses
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeKnownProcesses class instanceVariableNames: 'known mark'!

CliBridgeKnownProcesses comment: 'Only a walk through the heap is sure to find every process, and the application waits
for it. This remembers the last walk, weakly, and adds the processes that the dialect can name without one.'!

!CliBridgeKnownProcesses class methodsFor: 'accessing'!

search
	| next |
	next := self platform newProcessMark.
	^self remember: self platform liveProcesses mark: next!

all
	| found next |
	known isNil ifTrue: [^self search].
	next := self platform newProcessMark.
	found := IdentitySet new.
	(known asArray, (self platform processesSince: mark) asArray, self platform readyProcesses asArray, self jobProcesses) do: [:each |
		((each isKindOf: Process) and: [each priority notNil and: [each suspendedContext notNil]]) ifTrue: [found add: each]].
	^self remember: found asArray mark: next! !

!CliBridgeKnownProcesses class methodsFor: 'private'!

remember: processes mark: aMark
	known := self platform weakCopyOf: processes.
	mark := aMark.
	^processes!

jobProcesses
	| server |
	server := CliBridgeServer current.
	^server jobs clients, server debugger all collect: [:each | each process]! !
