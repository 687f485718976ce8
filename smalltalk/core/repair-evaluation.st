CliBridgeObject subclass: #CliBridgeRepairEvaluation
	instanceVariableNames: 'repair request process ticker deadline mustHold methods'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeRepairEvaluation comment: 'Selects the objects of a repair, and computes their values. It begins ahead of the
application, so that a small repair succeeds on a busy image, and soon steps back. In the middle of a set it must not step
back, and so it has little time.'!

!CliBridgeRepairEvaluation class methodsFor: 'instance creation'!

for: aRepair request: aRequest
	^self new setRepair: aRepair request: aRequest! !

!CliBridgeRepairEvaluation methodsFor: 'initialization'!

setRepair: aRepair request: aRequest
	repair := aRepair.
	request := aRequest.
	process := Processor activeProcess.
	mustHold := aRepair set mustHoldDuring: aRepair.
	methods := IdentityDictionary new! !

!CliBridgeRepairEvaluation methodsFor: 'evaluating'!

fill: someAssignments selecting: anExpression
	| failure description |
	self platform canEvaluateInFrames ifFalse: [self platform unsupported: 'evaluate with an object as self'].
	mustHold ifFalse: [repair set transaction releaseApplication. request job goBelowApplication].
	request markStarted.
	repair set transaction holdApplication.
	process priority: self platform urgentPriority.
	deadline := CliBridgeDeadline in: (mustHold ifTrue: [self limit: #repairPauseMilliseconds] ifFalse: [100]).
	ticker := CliBridgeTicker every: 20.
	ticker add: self.
	failure := [request job failureOf: [self compute: someAssignments for: (self select: anExpression)]] ensure: [self stopTicking].
	request messagePrefix: ''.
	failure isNil ifTrue: [^self].
	failure isRefusal ifTrue: [(failure exception prefixedBy: '') throw].
	description := failure describeAt: self platform urgentPriority.
	(CliBridgeRefusal code: 'EXCEPTION' message: 'No object was changed: ', (description at: 'message')) at: 'failure' put: description; throw!

tick
	(deadline notNil and: [deadline hasPassed]) ifFalse: [^self].
	self stopTicking.
	mustHold ifFalse: [^self platform move: process to: self platform jobPriority].
	request job stop: #timeout as: 'Timeout' because: 'A repair between other changes may hold up the application for ',
		(self limit: #repairPauseMilliseconds) printString, ' ms. Make it a change of its own'! !

!CliBridgeRepairEvaluation methodsFor: 'private'!

stopTicking
	deadline := nil.
	ticker remove: self!

select: anExpression
	| method selected objects |
	method := self compile: anExpression as: 'objects' by: [self platform compileExpression: anExpression].
	selected := self platform evaluate: anExpression compiled: method.
	((CliBridgeShapes new of: selected) inherits: Collection) ifFalse: [
		self badRequest: 'objects must answer a collection, and not ', (CliBridgeShapes new of: selected) title, '; for one object, write Array with:'].
	selected size > (self limit: #repairedObjects)
		ifTrue: [self refuse: 'REFUSED' because: 'A repair takes at most ', (self limit: #repairedObjects) printString, ' objects'].
	objects := OrderedCollection new: selected size.
	selected do: [:each | objects add: each].
	^objects asArray!

compute: someAssignments for: objects
	| platform class method none |
	platform := self platform.
	none := #().
	someAssignments objects: objects.
	someAssignments compute: [:each |
		(platform classOfObject: each) == class ifFalse: [
			class := platform classOfObject: each.
			method := methods at: class ifAbsent: [methods at: class put: (self compileValueIn: class)]].
		platform run: method on: each with: none]!

compileValueIn: aClass
	| scanner |
	scanner := (CliBridgeScanner on: repair sentText) readTemporaries; yourself.
	^self compile: repair sentText as: 'value' by: [
		self platform compileScript: self platform scriptSelector, ' ', scanner before, ' ^[', scanner rest, CliBridgeText lf, '] value' in: aClass]!

compile: aString as: aName by: aBlock
	"A compile error of another kind would be collected with those of the set's methods, and the set would go on."
	^[(CliBridgeEvaluation for: request) compile: aString by: aBlock]
		on: CliBridgeRefusal
		do: [:refusal | self badRequest: aName, ' does not compile: ', (refusal reply at: 'message')]! !
