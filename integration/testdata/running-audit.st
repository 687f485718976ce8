Object subclass: #RunAudit
	instanceVariableNames: ''
	classVariableNames: 'Problems Workers Processes'
	poolDictionaries: ''
	category: 'Audit'!

RunAudit comment: 'Checks the running bank. It names nothing that the test may rename, and reads variables by position.'!

!RunAudit class methodsFor: 'running'!

open: aBank workers: aClass
	| kinds priorities |
	Problems := OrderedCollection new.
	Smalltalk at: #RunningBank put: aBank.
	kinds := #(#teller #batch #scribe #hooks #urgent).
	priorities := (Array new: 5) atAllPut: Processor userSchedulingPriority; yourself.
	priorities at: 2 put: Processor userBackgroundPriority; at: 5 put: Processor lowIOPriority + 1.
	Workers := (1 to: 5) asArray collect: [:each | aClass new openIn: aBank seed: each].
	Processes := (1 to: 5) asArray collect: [:each | (Workers at: each) start: (kinds at: each) at: (priorities at: each)].
	Processes do: [:each | each resume]!

failed: anError
	Problems add: Processor activeProcess name printString, ' failed with ', anError messageText printString!

awaitWorkers
	| before waited |
	before := self exclusively: [self rounds].
	waited := 0.
	[((self exclusively: [self rounds]) with: before collect: [:now :then | now ~= then]) includes: false] whileTrue: [
		(Problems size > 0 or: [waited > 4000]) ifTrue: [^Problems add: 'the rounds went from ', before printString, ' to ', self rounds printString].
		waited := waited + 1.
		(Delay forMilliseconds: 4) wait]!

report
	"The problems, or else a line for each class."
	| lines |
	[CliBridgeServer current editors isEmpty] whileFalse: [(Delay forMilliseconds: 5) wait].
	self awaitWorkers.
	Problems isEmpty ifTrue: [(self get: 'lock' of: RunningBank) critical: [lines := self exclusively: [self check; inventory]]].
	^Problems isEmpty ifTrue: [lines] ifFalse: ['PROBLEMS: ', (self join: (Problems asArray copyFrom: 1 to: (Problems size min: 10)) with: '; ')]! !

!RunAudit class methodsFor: 'checking'!

check
	| accounts account |
	accounts := self get: 'accounts' of: RunningBank.
	account := accounts first class.
	accounts, Workers, (Array with: RunningBank) do: [:each | self checkSlotsOf: each from: 1].
	(Array with: account with: (accounts at: 2) class) do: [:each | self checkSlotsOf: each from: Object class instSize + 1].
	1 to: accounts size do: [:each | self is: 'the number' of: (self get: 'number' of: (accounts at: each)) equalTo: 1000000 + each].
	self is: 'the money' of: (self sum: 'balance' of: accounts) + (self shared: 'Fees' of: account) equalTo: 12 * 4500000 + 3000000.
	self is: 'the ticks' of: (self sum: 'ticks' of: accounts) - (12 * 100000000) equalTo: (self shared: 'Moves' of: RunningBank class) - 300000000.
	self is: 'the accounts opened' of: (self get: 'opened' of: account) equalTo: 2000006!

checkSlotsOf: anObject from: start
	start to: anObject class instSize do: [:index |
		(self does: (anObject instVarAt: index) belongIn: (self stemOf: (anObject class allInstVarNames at: index))) ifFalse: [
			Problems add: anObject class name, ' has ', (anObject instVarAt: index) printString, ' in ', (anObject class allInstVarNames at: index)]]!

does: anObject belongIn: aStem
	| at |
	at := #('number' 'opened' 'Fees' 'balance' 'seed') indexOf: aStem.
	at > 0 ifTrue: [^anObject isInteger and: [anObject // 1000000 = at]].
	at := #('ticks' 'deposits' 'Moves' 'rounds') indexOf: aStem.
	at > 0 ifTrue: [^anObject isInteger and: [anObject // 100000000 = at]].
	at := #('accounts' 'lock' 'hooks' 'bank') indexOf: aStem.
	at > 0 ifTrue: [^anObject class == ((Array with: Array with: Semaphore with: OrderedCollection with: RunningBank class) at: at)].
	^anObject isNil or: [anObject = ('in ', aStem)]!

is: aString of: actual equalTo: wanted
	actual = wanted ifFalse: [Problems add: aString, ' is ', actual printString, ', not ', wanted printString]! !

!RunAudit class methodsFor: 'reading'!

inventory
	"Name, superclass, the three kinds of variables, and the selectors."
	| classes |
	classes := (self get: 'accounts' of: RunningBank) first class allSuperclasses asArray detect: [:each | each superclass == Object].
	classes := classes withAllSubclasses asArray, (Array with: RunningBank class with: Workers first class).
	^self join: (self sorted: (classes collect: [:each | self lineFor: each])) with: ';'!

lineFor: aClass
	| lists |
	lists := OrderedCollection with: (Array with: aClass name) with: (Array with: aClass superclass name).
	lists add: aClass instVarNames; add: (self sorted: aClass classPool keys); add: aClass class instVarNames; add: (self sorted: aClass selectors).
	^self join: (lists collect: [:each | self join: each with: ' ']) with: ','!

rounds
	^Workers collect: [:each | self get: 'rounds' of: each]!

get: aStem of: anObject
	^anObject instVarAt: (anObject class allInstVarNames findFirst: [:each | (self stemOf: each) = aStem])!

sum: aStem of: objects
	^objects inject: 0 into: [:sum :each | sum + (self get: aStem of: each)]!

shared: aStem of: aClass
	^aClass classPool at: (aClass classPool keys detect: [:each | (self stemOf: each) = aStem])!

stemOf: aName
	^aName asString reject: [:each | each isDigit]!

sorted: names
	^(names asArray collect: [:each | each asString]) asSortedCollection asArray!

join: texts with: aString
	| stream |
	stream := WriteStream on: String new.
	texts do: [:each | stream nextPutAll: each asString] separatedBy: [stream nextPutAll: aString].
	^stream contents!

exclusively: aBlock
	| priority |
	priority := Processor activePriority.
	Processor activeProcess priority: Processor highestPriority - 1.
	^aBlock ensure: [Processor activeProcess priority: priority]! !

Smalltalk at: #RunningBank put: nil!
