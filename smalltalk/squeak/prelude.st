Utilities authorInitialsPerSe isEmptyOrNil ifTrue: [Utilities setAuthorInitials: 'CliBridge']!

Object subclass: #CliBridgeSqueakLoader
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakLoader comment: 'Reads the rest of the file-in without announcing each class and method to the tools,
which takes ten times as long.'!

!CliBridgeSqueakLoader methodsFor: 'reading'!

scanFrom: aStream
	| rest |
	rest := ReadStream on: aStream upToEnd.
	[SystemChangeNotifier uniqueInstance doSilently: [[rest skipSeparators. rest atEnd] whileFalse: [self readFrom: rest]]]
		on: InMidstOfFileinNotification do: [:question | question resume: true]!

readFrom: aStream
	(aStream peekFor: (Character value: 33))
		ifTrue: [(Compiler evaluate: aStream nextChunk) scanFrom: aStream]
		ifFalse: [Compiler evaluate: aStream nextChunk]! !

!CliBridgeSqueakLoader new!
