CliBridgeCommands subclass: #CliBridgeKeyCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeKeyCommands comment: 'Commands that replace the key. They take it as data, so it is never compiled or logged.'!

!CliBridgeKeyCommands class methodsFor: 'tables'!

namedCommands
	^#(#('KEYS' #describeKeys #read) #('SETKEY' #setKey #write))! !

!CliBridgeKeyCommands methodsFor: 'commands'!

describeKeys
	^self object
		at: 'required' put: self server listener requiresKey;
		at: 'origin' put: self server keys origin;
		at: 'file' put: self server keys ownFile;
		yourself!

setKey
	| keys key step |
	keys := self server keys.
	key := arguments word: 'key'.
	step := arguments word: 'step'.
	((keys isKey: key) and: [key ~= keys readKey])
		ifFalse: [self badRequest: 'A key is 1 to 256 printable ASCII characters without spaces, and not the read-only key'].
	(#('add' 'store' 'finish') includes: step) ifFalse: [self badRequest: 'The argument step must be add, store or finish'].
	request transaction.
	(step = 'add' or: [keys accepts: key]) ifFalse: [self refuse: 'CONFLICT' because: 'The new key has not been added, or has been dropped since'].
	keys claimFor: key beginning: step = 'add'.
	request job uninterruptibly: [
		step = 'add' ifTrue: [keys alsoAccept: key].
		step = 'store' ifTrue: [keys store: key].
		step = 'finish' ifTrue: [keys acceptOnly: key. self server listener requireKey]].
	^self describeKeys! !
