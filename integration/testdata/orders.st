Object subclass: #ShopOrder
	instanceVariableNames: 'prices discount'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Shop'!

Object subclass: #ShopWorker
	instanceVariableNames: 'log'
	classVariableNames: 'Sessions Locks Gate'
	poolDictionaries: ''
	category: 'Shop'!

Object subclass: #ShopSession
	instanceVariableNames: 'cart'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Shop'!

Object subclass: #ShopCart
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Shop'!

!ShopOrder class methodsFor: 'instance creation'!

of: someNumbers
	^self new setPrices: someNumbers! !

!ShopOrder methodsFor: 'accessing'!

setPrices: someNumbers
	prices := someNumbers.
	discount := 2!

total
	| sum |
	sum := 0.
	prices do: [:each |
		sum := sum + each].
	^sum - discount!

count
	"The fault: the last price is not counted."
	| count |
	count := prices size - 1.
	^count!

average
	| total count |
	total := self total.
	count := self count.
	^total / count! !

!ShopSession methodsFor: 'accessing'!

open
	cart := ShopCart new! !

!ShopWorker class methodsFor: 'running'!

fork: aSelector with: anObject
	| process |
	process := [self new perform: aSelector with: anObject] newProcess.
	process name: aSelector asString; priority: Processor userSchedulingPriority; resume!

deadlock
	Locks := Array with: Semaphore forMutualExclusion with: Semaphore forMutualExclusion.
	Gate := Semaphore new.
	self fork: #pack: with: Locks.
	self fork: #ship: with: (Array with: Locks last with: Locks first).
	Gate signal; signal!

leak: count
	Sessions := Dictionary new.
	1 to: count do: [:each | Sessions at: each put: ShopSession new open]! !

!ShopWorker methodsFor: 'working'!

bill: prices
	Transcript show: 'billing'; cr.
	^(ShopOrder of: prices) average!

spin: aCollection
	"It lets the evaluation that forks it end first."
	[CliBridgeServer current jobs isEmpty] whileFalse: [(Delay forMilliseconds: 5) wait].
	[[true] whileTrue: [self checksum]]
		ensure: [aCollection add: #unwound]!

checksum
	| sum |
	sum := 0.
	1 to: 2000 do: [:each | sum := sum + each \\ 7].
	^sum!

poll: aCollection
	[true] whileTrue: [
		aCollection at: 1 put: self version.
		(Delay forMilliseconds: 50) wait]!

version
	^1!

audit: marks
	| step |
	step := 1.
	[self halt.
	step := step + 1.
	self halt]
		ensure: [marks add: #closed].
	^step!

pack: locks
	locks first critical: [
		Gate wait.
		locks last critical: [log := #packed]]!

ship: locks
	locks first critical: [
		Gate wait.
		locks last critical: [log := #shipped]]! !

Smalltalk at: #ShopMarks put: OrderedCollection new!
