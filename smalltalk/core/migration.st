CliBridgeObject subclass: #CliBridgeMigration
	instanceVariableNames: 'job filled ticker deadline hasApplicationRun dropped'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeMigration comment: 'The repairs of a change set that removes a variable in favour of a new one. Nothing can turn a new
value back into an old one, so a rollback would lose what the application has written meanwhile. The tests therefore run
ahead of the application, for a limited time. If it has written all the same, the set stays.

It also stays if a variable went by force, and the application has made objects without it.'!

!CliBridgeMigration class methodsFor: 'instance creation'!

in: aJobRunner
	^self new setJob: aJobRunner! !

!CliBridgeMigration methodsFor: 'initialization'!

setJob: aJobRunner
	job := aJobRunner.
	filled := IdentitySet new.
	dropped := OrderedCollection new.
	hasApplicationRun := false! !

!CliBridgeMigration methodsFor: 'migrating'!

add: someAssignments
	filled add: someAssignments!

noteDropped: lots
	"The values of variables that go by force, with no new one in their place."
	dropped addAll: lots!

keepAhead
	"Sent when the set is installed, and the application is still held. The new process runs as soon as the application could."
	filled isEmpty ifTrue: [^self].
	job isAhead: true.
	hasApplicationRun := self hasUrgentProcess.
	self server fork: [hasApplicationRun := true] named: 'migration' at: self platform urgentPriority - 1.
	deadline := CliBridgeDeadline in: (self limit: #repairPauseMilliseconds).
	ticker := CliBridgeTicker every: 20.
	ticker add: self!

hasUrgentProcess
	"The tests are not ahead of such a one, and nothing tells whether it has had a turn."
	| processes |
	processes := CliBridgeProcesses new.
	^(CliBridgeKnownProcesses search
		detect: [:each | each priority >= self platform urgentPriority and: [(processes isBridge: each) not and: [(self platform isVital: each) not]]]
		ifNone: [nil]) notNil!

tick
	(job outcome isNil and: [deadline hasPassed not]) ifTrue: [^self].
	ticker remove: self.
	job isAhead: false.
	self platform atomically: [
		(job outcome isNil and: [job process priority = self platform urgentPriority]) ifTrue: [self platform move: job process to: self platform jobPriority]]!

whyItStays
	"Nil if a rollback loses nothing. Sent with the application frozen."
	| count |
	dropped do: [:each |
		each pathToNewcomer isNil ifFalse: [^'The application has made objects without ', each name, ' meanwhile, in which the old code would find nil']].
	hasApplicationRun ifFalse: [^nil].
	self platform collectGarbage.
	filled do: [:each |
		count := each countWrittenSince.
		count > 0 ifTrue: [
			^'The application has written ', each variable, ' in ', (CliBridgeLeftovers count: count of: 'object' plural: 'objects'),
				' meanwhile, and a rollback would lose that']].
	^nil! !
