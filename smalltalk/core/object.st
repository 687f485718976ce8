Object subclass: #CliBridgeObject
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeObject comment: 'What the parts of the bridge share: the platform, the server, and a way to refuse a request.'!

!CliBridgeObject class methodsFor: 'instance creation'!

new
	^self basicNew initialize! !

!CliBridgeObject class methodsFor: 'accessing'!

platform
	^CliBridgePlatform current! !

!CliBridgeObject methodsFor: 'initialization'!

initialize
	^self! !

!CliBridgeObject methodsFor: 'accessing'!

platform
	^CliBridgePlatform current!

server
	^CliBridgeServer current!

limit: aSymbol
	^self server limits at: aSymbol! !

!CliBridgeObject methodsFor: 'refusing'!

refuse: aCode because: aString
	^(CliBridgeRefusal code: aCode message: aString) throw!

badRequest: aString
	^self refuse: 'BAD_REQUEST' because: aString! !

Error subclass: #CliBridgeRefusal
	instanceVariableNames: 'reply'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeRefusal comment: 'Ends a request with an error reply that has a code of the protocol.'!

!CliBridgeRefusal class methodsFor: 'instance creation'!

code: aCode message: aString
	^self new setCode: aCode message: aString! !

!CliBridgeRefusal methodsFor: 'initialization'!

setCode: aCode message: aString
	reply := CliBridgeJsonObject new
		at: 'status' put: 'error';
		at: 'message' put: (CliBridgeText cut: aString to: 4000);
		at: 'code' put: aCode;
		yourself.
	self messageText: aString!

setReply: aJsonObject
	reply := aJsonObject! !

!CliBridgeRefusal methodsFor: 'accessing'!

at: aName put: anObject
	"The original vwcli shows the last message on the line, and a detail may have one of its own."
	reply at: aName put: anObject; moveToEnd: 'message'!

reply
	^reply!

prefixedBy: aString
	"A new refusal, because an exception is signalled only once."
	reply at: 'message' replace: (CliBridgeText cut: aString, (reply at: 'message') to: 4000).
	^self class new setReply: reply! !

!CliBridgeRefusal methodsFor: 'signalling'!

throw
	^CliBridgePlatform current raise: self! !
