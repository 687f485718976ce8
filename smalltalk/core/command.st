CliBridgeObject subclass: #CliBridgeCommand
	instanceVariableNames: 'family selector kind parameters'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCommand comment: 'One row of a family''s table: name, selector, kind and, for a plain command, the names of its
arguments. The kind is one of:
	#read	changes nothing, so the read-only key may use it
	#write	changes or evaluates
	#cancellable	writes, and takes an id by which CANCEL can stop it
	#status, #control	read and write from above the application''s priority, so they answer while it is busy'!

!CliBridgeCommand class methodsFor: 'instance creation'!

in: aFamily row: anArray
	^self new setFamily: aFamily row: anArray! !

!CliBridgeCommand methodsFor: 'initialization'!

setFamily: aFamily row: anArray
	(anArray size >= 3 and: [#(#read #write #cancellable #status #control) includes: (anArray at: 3)])
		ifFalse: [^self error: 'The command ', anArray first, ' has no valid kind'].
	(aFamily whichClassIncludesSelector: (anArray at: 2)) isNil
		ifTrue: [^self error: 'The command ', anArray first, ' has no method'].
	family := aFamily.
	selector := anArray at: 2.
	kind := anArray at: 3.
	parameters := anArray size > 3 ifTrue: [anArray at: 4] ifFalse: [#()]! !

!CliBridgeCommand methodsFor: 'accessing'!

writes
	^kind ~~ #read and: [kind ~~ #status]!

access
	^self writes ifTrue: ['write'] ifFalse: ['read']!

isCancellable
	^kind == #cancellable!

priority
	^(kind == #status or: [kind == #control]) ifTrue: [self platform urgentPriority] ifFalse: [self platform jobPriority]! !

!CliBridgeCommand methodsFor: 'running'!

argumentsIn: aRequestLine
	^CliBridgeArguments on: (aRequestLine isCall
		ifTrue: [self namedArgumentsIn: aRequestLine rest]
		ifFalse: [self plainArgumentsIn: aRequestLine])!

runFor: aRequest with: arguments
	^(family for: aRequest with: arguments) perform: selector! !

!CliBridgeCommand methodsFor: 'private'!

namedArgumentsIn: bytes
	^bytes isEmpty ifTrue: [Dictionary new] ifFalse: [CliBridgeJsonReader read: bytes]!

plainArgumentsIn: aRequestLine
	| values words |
	values := Dictionary new.
	aRequestLine hasArguments ifFalse: [^values].
	words := self wordsIn: (self platform textFrom: aRequestLine rest).
	words size > parameters size ifTrue: [self badRequest: 'Too many arguments for ', aRequestLine name].
	1 to: words size do: [:index | values at: (parameters at: index) put: (words at: index)].
	^values!

wordsIn: aString
	"An empty argument must not shift the others or vanish: DELETE with an empty selector would name the class."
	| words |
	parameters = #('expression') ifTrue: [^Array with: aString].
	words := CliBridgeText split: aString at: Character space.
	(self writes or: [parameters includes: 'base64']) ifTrue: [^words].
	[words size > 0 and: [words last isEmpty]] whileTrue: [words removeLast].
	^words! !

CliBridgeObject subclass: #CliBridgeCommandTable
	instanceVariableNames: 'plain named'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCommandTable comment: 'Finds the command for a request among those of all families.'!

!CliBridgeCommandTable methodsFor: 'initialization'!

initialize
	plain := Dictionary new.
	named := Dictionary new.
	CliBridgeCommands allSubclasses do: [:family |
		family plainCommands do: [:row | self add: row of: family to: plain].
		family namedCommands do: [:row | self add: row of: family to: named]]! !

!CliBridgeCommandTable methodsFor: 'accessing'!

for: aRequestLine
	^(aRequestLine isCall ifTrue: [named] ifFalse: [plain]) at: aRequestLine name ifAbsent: [nil]!

namedAccess
	^self accessOf: named!

plainAccess
	^self accessOf: plain! !

!CliBridgeCommandTable methodsFor: 'private'!

add: aRow of: aFamily to: aDictionary
	(aDictionary includesKey: aRow first) ifTrue: [^self error: 'The command ', aRow first, ' is defined twice'].
	aDictionary at: aRow first put: (CliBridgeCommand in: aFamily row: aRow)!

accessOf: aDictionary
	| access |
	access := CliBridgeJsonObject new.
	(CliBridgeText sort: aDictionary keys) do: [:each | access at: each put: (aDictionary at: each) access].
	^access! !

CliBridgeObject subclass: #CliBridgeCommands
	instanceVariableNames: 'request arguments catalog'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeCommands comment: 'A family of commands. An instance serves one request, and each command is a method that
answers its data.'!

!CliBridgeCommands class methodsFor: 'instance creation'!

for: aRequest with: someArguments
	^self new setRequest: aRequest arguments: someArguments! !

!CliBridgeCommands class methodsFor: 'tables'!

plainCommands
	^#()!

namedCommands
	^#()! !

!CliBridgeCommands methodsFor: 'initialization'!

setRequest: aRequest arguments: someArguments
	request := aRequest.
	arguments := someArguments.
	catalog := CliBridgeCatalog new! !

!CliBridgeCommands methodsFor: 'arguments'!

targetClass
	^catalog classNamed: (arguments word: 'class')!

decodedBytes
	^CliBridgeBase64 new decode: (arguments text: 'base64')!

decodedText
	^self platform textFrom: self decodedBytes! !

!CliBridgeCommands methodsFor: 'replying'!

object
	^CliBridgeJsonObject new!

page: aSequence collect: aBlock
	request beside: 'total' put: aSequence size.
	^(arguments pageOf: aSequence size limit: aSequence size) collect: [:index | aBlock value: (aSequence at: index)]!

sliceOf: classes do: aBlock
	"In order of name, as sources files tend to be, which is much faster. Given a time, it stops after that and tells
	the last class that it has reached."
	| after time start names |
	after := arguments text: 'after' ifAbsent: ''.
	time := arguments count: 'sliceMs' ifAbsent: nil.
	start := Time millisecondClockValue.
	names := Dictionary new.
	classes do: [:each | names at: (catalog nameOf: each) put: each].
	(CliBridgeText sort: names keys asArray) do: [:name |
		(self platform does: name precede: after) ifFalse: [
			aBlock value: (names at: name).
			(time notNil and: [(Time millisecondClockValue - start) abs >= time]) ifTrue: [^request beside: 'after' put: name]]]!

digest
	^CliBridgeDigest in: catalog!

printer
	^CliBridgePrinter for: request job! !
