CliBridgeCommands subclass: #CliBridgeLogCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLogCommands comment: 'Commands that read the history on the image''s host, and add to it.'!

!CliBridgeLogCommands class methodsFor: 'tables'!

namedCommands
	^#(#('HISTORY' #history #read) #('NOTE' #note #write) #('ANNOTATE' #annotate #write))! !

!CliBridgeLogCommands methodsFor: 'commands'!

history
	"Reads backward. The reply's before is for the next request, and is 0 at the beginning."
	| count |
	count := ((arguments count: 'bytes' ifAbsent: 65536) max: 1024) min: self mostBytes.
	^self add: count before: (arguments count: 'before' ifAbsent: nil) to: self server log describe!

note
	"An entry among the changes that changes nothing, such as a revert of what the image has lost anyway."
	request newSet: (CliBridgeArguments on: Dictionary new).
	^true!

annotate
	| id |
	id := (arguments count: 'about' ifAbsent: nil) ifNil: [self badRequest: 'Missing argument: about'].
	self server log
		annotate: id
		with: (CliBridgeLogWriter new record: (self object at: 'note' put: (CliBridgeArguments on: (arguments at: 'note')) values; yourself)).
	^true! !

!CliBridgeLogCommands methodsFor: 'private'!

mostBytes
	^2097152!

add: count before: aPosition to: aReply
	| first start end bytes skipped |
	self server log series: (arguments word: 'series') do: [:series |
		first := series start.
		end := ((aPosition ifNil: [series end]) min: series end) max: first.
		start := end - count max: first.
		bytes := series from: start to: end].
	skipped := start = first ifTrue: [0] ifFalse: [self firstLineEndIn: bytes].
	(skipped isNil and: [request isReadOnly and: [count < self mostBytes]])
		ifTrue: [^self add: (count * 4 min: self mostBytes) before: end to: aReply].
	bytes := request isReadOnly
		ifTrue: [self publicLinesIn: bytes after: (skipped ifNil: [bytes size])]
		ifFalse: [bytes copyFrom: (skipped ifNil: [skipped := self continuationBytesIn: bytes]) + 1 to: bytes size].
	^aReply
		at: 'person' putUnlessEmpty: request person;
		at: 'before' put: (start = first ifTrue: [0] ifFalse: [start + (skipped ifNil: [0])]);
		at: 'text' put: (self textOf: bytes);
		yourself!

firstLineEndIn: bytes
	"Nil when no line begins in them."
	| index |
	index := self platform indexOfAny: CliBridgeByteSets lineEnds in: bytes from: 1.
	^(index = 0 or: [index = bytes size]) ifTrue: [nil] ifFalse: [index]!

continuationBytesIn: bytes
	"A piece of a long line must not begin inside a character."
	1 to: (3 min: bytes size) do: [:index | ((bytes at: index) bitAnd: 192) = 128 ifFalse: [^index - 1]].
	^3 min: bytes size!

publicLinesIn: bytes after: anIndex
	| lines start end |
	lines := CliBridgeBuffer new.
	start := anIndex + 1.
	[(end := self platform indexOfAny: CliBridgeByteSets lineEnds in: bytes from: start) = 0] whileFalse: [
		(CliBridgeText does: (self platform textFromAscii: (bytes copyFrom: start to: (start + 70 min: end))) contain: ',"private":')
			ifFalse: [lines addAll: bytes from: start to: end].
		start := end + 1].
	^lines contents!

textOf: bytes
	"A torn line may end inside a character."
	^(self platform indexOfAny: CliBridgeByteSets nonAscii in: bytes from: 1) = 0
		ifTrue: [self platform textFromAscii: bytes]
		ifFalse: [self platform decode: (CliBridgeUtf8 on: bytes)]! !
