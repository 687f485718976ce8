CliBridgeObject subclass: #CliBridgeFaultLog
	instanceVariableNames: 'faults expiry isNoting'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeFaultLog class instanceVariableNames: 'current'!

CliBridgeFaultLog comment: 'What has gone wrong lately, with the bridge''s own frames, for the report of clibridge verify.
That includes errors that the bridge handles by doing without something. There is a log only for five minutes after
somebody has asked for it.'!

!CliBridgeFaultLog class methodsFor: 'accessing'!

renew
	"Answers the faults since the last time."
	| old |
	old := current.
	current := self new.
	^old isNil ifTrue: [#()] ifFalse: [old faults]! !

!CliBridgeFaultLog class methodsFor: 'noting'!

noteHandled: anException
	"Sent from the handler. A refusal is how the bridge says no, and is no fault."
	(current isNil or: [anException class == CliBridgeRefusal]) ifTrue: [^self].
	self note: anException as: 'handled' at: (CliBridgeFailure signallerOf: anException above: thisContext)!

note: anExceptionOrString as: aKind at: aContext
	| log |
	log := current ifNil: [^self].
	log hasExpired ifTrue: [current := nil] ifFalse: [log note: anExceptionOrString as: aKind at: aContext]! !

!CliBridgeFaultLog methodsFor: 'initialization'!

initialize
	faults := OrderedCollection new.
	expiry := CliBridgeDeadline inSeconds: 300.
	isNoting := false! !

!CliBridgeFaultLog methodsFor: 'accessing'!

faults
	^faults asArray!

hasExpired
	^expiry hasPassed!

note: anExceptionOrString as: aKind at: aContext
	"Naming the frames asks the adapter, whose faults must not lead here again. One that is handled for every method
	or frame must leave room for the one that ends the request."
	(isNoting or: [faults size >= (aKind = 'handled' ifTrue: [40] ifFalse: [60])]) ifTrue: [^self].
	isNoting := true.
	[faults add: (CliBridgeFault for: anExceptionOrString as: aKind at: aContext)] ensure: [isNoting := false]! !

CliBridgeObject subclass: #CliBridgeFault
	instanceVariableNames: 'cause kind labels'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeFault comment: 'An exception, or the name of what stopped a job, and the methods on the stack. It has no values
and no source, and makes do when the adapter cannot describe a frame.'!

!CliBridgeFault class methodsFor: 'instance creation'!

for: anExceptionOrString as: aKind at: aContext
	^self new setCause: anExceptionOrString kind: aKind context: aContext! !

!CliBridgeFault methodsFor: 'initialization'!

setCause: anExceptionOrString kind: aKind context: aContext
	| context |
	cause := anExceptionOrString.
	kind := aKind.
	labels := OrderedCollection new.
	context := aContext.
	[context isNil or: [labels size >= 120]] whileFalse: [
		labels add: (self labelOf: context).
		context := self platform senderOf: context]! !

!CliBridgeFault methodsFor: 'describing'!

description
	^CliBridgeJsonObject new
		at: 'kind' put: kind;
		at: 'exception' put: (cause isString ifTrue: [cause] ifFalse: [cause class name asString]);
		at: 'message' put: self message;
		at: 'frames' put: labels;
		yourself! !

!CliBridgeFault methodsFor: 'private'!

labelOf: aContext
	self platform guard: [^(self platform labelOf: aContext) asString] onFailure: [:exception | ^self platform plainLabelOf: aContext]!

message
	cause isString ifTrue: [^''].
	self platform
		guard: [^CliBridgeRedactor new hide: (CliBridgeText cut: (self platform messageOf: cause) asString to: 300)]
		onFailure: [:exception | ^'']! !

CliBridgeCommands subclass: #CliBridgeDiagnosticCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDiagnosticCommands comment: 'The command with which clibridge verify finds out why a check failed.'!

!CliBridgeDiagnosticCommands class methodsFor: 'tables'!

namedCommands
	^#(#('FAULTS' #faults #status))! !

!CliBridgeDiagnosticCommands methodsFor: 'commands'!

faults
	| faults |
	faults := CliBridgeFaultLog renew.
	(arguments flag: 'capabilities') ifTrue: [
		CliBridgeCapabilities new names.
		faults := CliBridgeFaultLog renew].
	(arguments flag: 'waiting') ifTrue: [faults := faults, self otherProcesses].
	^faults collect: [:each | each description]! !

!CliBridgeDiagnosticCommands methodsFor: 'private'!

otherProcesses
	"Changes are taken back where no deadline applies, so a wait there is never noted as a fault."
	^(Process allInstances asArray select: [:each |
		each ~~ Processor activeProcess and: [CliBridgeText does: (each name ifNil: ['']) asString startWith: 'CliBridge']])
			collect: [:each | CliBridgeFault for: 'Waiting' as: 'waiting' at: each suspendedContext]! !
