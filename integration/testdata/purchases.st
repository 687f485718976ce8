Object subclass: #Buyer
	instanceVariableNames: 'name orders'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Orders'!

!Buyer methodsFor: 'accessing'!

name: aString
	name := aString.
	orders := OrderedCollection new!

name
	^name!

orders
	^orders!

= another
	^another class == self class and: [name = another name]!

hash
	^name hash! !

Object subclass: #Purchase
	instanceVariableNames: 'id status total buyer'
	classVariableNames: 'Book Trader Trades'
	poolDictionaries: ''
	category: 'Orders'!

Purchase class instanceVariableNames: 'last'!

!Purchase class methodsFor: 'making'!

book
	^Book!

open: count
	| buyers |
	buyers := #('Ann' 'Bo') collect: [:each | Buyer new name: each].
	Book := OrderedCollection new.
	1 to: count do: [:each | last := Book add: (self new id: each buyer: (buyers at: each \\ 2 + 1))]! !

!Purchase class methodsFor: 'trading'!

startTrading
	Trades := 0.
	Trader := [[self trade. (Delay forMilliseconds: 5) wait] repeat] forkAt: Processor userSchedulingPriority!

stopTrading
	Trader isNil ifFalse: [Trader terminate].
	Trader := nil!

trade
	Book first total: Book first total + 1.
	Book last total: Book last total - 1.
	Trades := Trades + 1!

audit
	| before |
	before := Trades.
	[Trades < (before + 2)] whileTrue: [(Delay forMilliseconds: 5) wait].
	Processor activeProcess priority: Processor userInterruptPriority.
	^(Book first total = (10 + Trades)) & (Book last total = (60 - Trades)) ifTrue: ['in order'] ifFalse: ['trades are lost']! !

!Purchase methodsFor: 'accessing'!

id: anInteger buyer: aBuyer
	id := anInteger.
	status := anInteger \\ 3 = 0 ifTrue: [#lost] ifFalse: [#open].
	total := anInteger * 10.
	buyer := aBuyer.
	aBuyer orders add: self!

id
	^id!

status
	^status!

total
	^total!

total: aNumber
	total := aNumber!

share: parts
	| note |
	note := Array with: 'dividing' with: buyer.
	^total // parts!

waitFor: aSemaphore
	| note |
	note := 'waiting'.
	aSemaphore wait! !

Object subclass: #Touchy
	instanceVariableNames: 'row'
	classVariableNames: 'Touches'
	poolDictionaries: ''
	category: 'Orders'!

!Touchy class methodsFor: 'making'!

touch
	Touches := (Touches ifNil: [0]) + 1!

touches
	^Touches ifNil: [0]! !

!Touchy methodsFor: 'accessing'!

row: anObject
	row := anObject! !

TestCase subclass: #PurchaseTest
	instanceVariableNames: 'own'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Orders-Tests'!

!PurchaseTest methodsFor: 'tests'!

testTotals
	self assert: (Purchase book inject: 0 into: [:sum :each | sum + each total]) > 0!

testFails
	self assert: false!

testFailsAfterComputing
	| end |
	end := Time millisecondClockValue + 60.
	[Time millisecondClockValue < end] whileTrue.
	self assert: false!

testFailsWithItsOwnPurchase
	own := Purchase new total: 5.
	self assert: own total = 6!

testFailsAfterOpeningTheGate
	(Smalltalk at: #Gate) signal.
	self assert: false!

testFailsAfterWaiting
	Purchase audit.
	self assert: false! !
