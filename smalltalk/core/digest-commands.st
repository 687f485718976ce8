CliBridgeCommands subclass: #CliBridgeDigestCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeDigestCommands comment: 'Commands by which a client finds what differs between two images without fetching
the rest.'!

!CliBridgeDigestCommands class methodsFor: 'tables'!

namedCommands
	^#(#('DIGEST' #classDigests #read) #('METHODDIGEST' #methodDigests #read))! !

!CliBridgeDigestCommands methodsFor: 'commands'!

classDigests
	| digests |
	digests := self object.
	self
		sliceOf: (catalog classesMatching: arguments pattern)
		do: [:each | digests at: (catalog nameOf: each) put: (self digest ofClass: each)].
	^digests!

methodDigests
	| digests class |
	digests := self object.
	(CliBridgeText sort: (arguments texts: 'classes') asSet) do: [:name |
		class := catalog classNamedOrNil: name.
		class isNil ifFalse: [
			digests at: name put: (self object
				at: 'instance' put: (self digest ofMethodsIn: class);
				at: 'class' put: (self digest ofMethodsIn: class class);
				yourself)]].
	^digests! !
