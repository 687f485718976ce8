CliBridgeObject subclass: #CliBridgeLogEntry
	instanceVariableNames: 'request line command arguments set number run header commit isKept'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeLogEntry comment: 'One request in the history. It is written before the request runs, and its outcome before the
reply is sent. Expressions and error messages go on private lines, which the read-only key cannot read.'!

!CliBridgeLogEntry class methodsFor: 'instance creation'!

for: aRequest line: aRequestLine
	^self new setRequest: aRequest line: aRequestLine! !

!CliBridgeLogEntry methodsFor: 'initialization'!

setRequest: aRequest line: aRequestLine
	request := aRequest.
	line := aRequestLine!

command: aCommand
	command := aCommand! !

!CliBridgeLogEntry methodsFor: 'accessing'!

sender
	"What a connector says about itself and the request. Other clients say nothing."
	^CliBridgeArguments on: ((arguments notNil and: [(arguments at: 'entry') isKindOf: Dictionary])
		ifTrue: [arguments at: 'entry']
		ifFalse: [Dictionary new])!

author
	| author |
	author := CliBridgeJsonObject new at: 'time' put: (header at: 'time'); yourself.
	author at: 'person' putUnlessEmpty: request person.
	(self sender at: 'replays') isNil ifFalse: [author at: 'replayed' put: true].
	#('user' 'machine' 'home') do: [:each |
		(self sender at: each) isString ifTrue: [author at: each put: (CliBridgeText cut: (self sender at: each) to: 100)]].
	^author! !

!CliBridgeLogEntry methodsFor: 'recording'!

arguments: someArguments
	"A change gets its number with its turn, so that the numbers have the order in which the code was changed."
	arguments := someArguments.
	(self isRecorded and: [self takesATurn not]) ifTrue: [self begin]!

set: aChangeSet
	"A set that fails is committed too, if running code keeps it from being rolled back."
	set := aChangeSet.
	self begin.
	set isDryRun ifTrue: [^self].
	set transaction onCommit: [
		commit isNil ifTrue: [self prepareCommit].
		isKept := true.
		commit value]!

prepareCommit
	"Encoding takes time, so it is done in the job. The commit only writes."
	| described writer records lines marks |
	(set isNil or: [set isDryRun]) ifTrue: [^self].
	described := set changes collect: [:each | each describeWhole].
	writer := CliBridgeLogWriter new.
	records := OrderedCollection with: (writer record: header).
	described do: [:each | records add: (writer record: (self recordOf: each))].
	records add: (writer record: (CliBridgeJsonObject new at: 'status' put: 'done'; at: 'count' put: described size; yourself)).
	lines := CliBridgeLogWriter lines: records id: number last: number.
	marks := self log authors marksFor: described by: self author.
	commit := [
		self log commit: number lines: lines.
		self log authors add: marks.
		(self sender at: 'settles') == true ifTrue: [self log forgetLost]]!

tell: aReply
	"Only a client that has sent an entry expects one."
	(number notNil and: [self sender values isEmpty not]) ifTrue: [aReply at: 'entry' put: number].
	^aReply!

finish: aRefusalOrNil
	"A request that was saved with the image has ended in the earlier run."
	self server shield: [
		(number isNil and: [aRefusalOrNil notNil and: [self isRecorded]]) ifTrue: [self readArguments; begin].
		(number notNil and: [run = self log run]) ifTrue: [self log finish: number with: (self outcomeOf: (isKept == true ifTrue: [nil] ifFalse: [aRefusalOrNil]))]].
	^aRefusalOrNil isNil ifTrue: [nil] ifFalse: [self tell: aRefusalOrNil]! !

!CliBridgeLogEntry methodsFor: 'private'!

log
	^self server log!

isRecorded
	"Those left out only steer another request, or add to its entry."
	command isNil ifTrue: [^false].
	line name = 'COMMENT' ifTrue: [^arguments notNil and: [arguments has: 'base64']].
	(self onlyShowsData and: [request isReadOnly not]) ifTrue: [^false].
	^command writes and: [(#('CANCEL' 'STAGE' 'FENCE' 'ANNOTATE') includes: line name) not]!

onlyShowsData
	"These count as writes only so that the read-only key is refused."
	^line name = 'OBJECTS' or: [line name = 'DEBUG' and: [arguments notNil and: [(arguments at: 'action') = 'frames']]]!

takesATurn
	^#('CHANGESET' 'APPLY' 'EDIT' 'UNDO' 'DELETE' 'DELETEMETHOD' 'DELETECLASS' 'CREATECLASS' 'COMMENT' 'SETCOMMENT' 'NOTE')
		includes: line name!

readArguments
	"A request may have been refused before they were read. This runs above the application, so only for short ones."
	(arguments isNil and: [line rest size < 20000]) ifTrue: [self server shield: [arguments := command argumentsIn: line]]!

begin
	| writer records wanted |
	number isNil ifFalse: [^self].
	header := CliBridgeJsonObject new
		at: 'command' put: line name;
		at: 'time' put: self platform unixSeconds;
		at: 'image' put: self server imageId;
		at: 'dialect' put: self platform dialect;
		at: 'person' putUnlessEmpty: request person;
		yourself.
	(set notNil and: [set isDryRun]) ifTrue: [header at: 'dryRun' put: true].
	(arguments notNil and: [(arguments at: 'id') isString]) ifTrue: [header at: 'request' put: (arguments at: 'id')].
	self takesATurn ifTrue: [header at: 'text' putUnlessEmpty: self text].
	header at: 'sender' put: self senderWithoutText.
	writer := CliBridgeLogWriter new.
	records := OrderedCollection with: (writer record: header).
	self takesATurn ifFalse: [records add: (writer record: (self private: 'text' as: self text))].
	wanted := self sender at: 'number'.
	(wanted isInteger and: [wanted between: 1 and: 50000000]) ifFalse: [wanted := 0].
	self platform atomically: [run := self log run. number := self log begin: records atLeast: wanted]!

senderWithoutText
	^self sender values copy removeKey: 'text' ifAbsent: [nil]; yourself!

text
	"Only these arguments are recorded, as others may be keys."
	| words |
	arguments isNil ifTrue: [^''].
	words := OrderedCollection new.
	((self sender at: 'text') isString
		ifTrue: [Array with: (self sender at: 'text')]
		ifFalse: [#('action' 'package' 'class' 'selector' 'expression') collect: [:each | arguments at: each]])
			do: [:each | each isString ifTrue: [words add: each]].
	line name = 'EVAL64' ifTrue: [
		self server shield: [words add: (self platform textFrom: (CliBridgeBase64 new decode: (arguments text: 'base64')))]].
	^self withoutNewKeys: (CliBridgeText cut: (CliBridgeText join: words with: ' ') to: 100000)!

withoutNewKeys: aString
	"A key that an expression sets is not one of the image's yet. A quote in it is doubled."
	| parts isKey |
	(aString size > 4 and: [CliBridgeText does: aString contain: 'Key:']) ifFalse: [^aString].
	parts := (CliBridgeText split: aString at: $') asArray.
	isKey := false.
	2 to: parts size do: [:index |
		isKey := (isKey and: [(parts at: index) isEmpty or: [(parts at: index - 1) isEmpty]]) or: [self setsAKey: (parts at: index - 1)].
		(isKey and: [(parts at: index) size > 0]) ifTrue: [parts at: index put: '[clibridge:hidden-key]']].
	^CliBridgeText join: parts with: (String with: $')!

setsAKey: aString
	| code |
	code := CliBridgeText trim: aString.
	^#('apiKey:' 'readOnlyKey:') inject: false into: [:any :each |
		any or: [code size >= each size and: [(code copyFrom: code size - each size + 1 to: code size) = each]]]!

private: aName as: aValue
	^CliBridgeJsonObject new at: 'private' put: true; at: aName put: aValue; yourself!

recordOf: aDescribedChange
	^(#('method' 'class' 'comment') includes: (aDescribedChange at: 'kind'))
		ifTrue: [CliBridgeJsonObject new at: 'change' put: aDescribedChange; yourself]
		ifFalse: [self private: 'change' as: aDescribedChange]!

outcomeOf: aRefusalOrNil
	| writer outcome |
	writer := CliBridgeLogWriter new.
	outcome := CliBridgeJsonObject new at: 'status' put: (aRefusalOrNil isNil ifTrue: ['done'] ifFalse: ['failed']); yourself.
	aRefusalOrNil isNil ifTrue: [^Array with: (writer record: outcome)].
	outcome at: 'code' put: (aRefusalOrNil reply at: 'code').
	^Array
		with: (writer record: (self private: 'error' as: (self withoutNewKeys: (aRefusalOrNil reply at: 'message'))))
		with: (writer record: outcome)! !
