"A bank whose workers never stop, for TestRunningBank. The test renames things by adding digits, so the letters of a
name say what it is. Each variable has values that no other has."!

Object subclass: #RunRecord
	instanceVariableNames: 'number'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Running-Bank'!

RunRecord subclass: #RunAccount
	instanceVariableNames: 'ticks balance'
	classVariableNames: 'Fees'
	poolDictionaries: ''
	category: 'Running-Bank'!

RunAccount class instanceVariableNames: 'opened'!

RunAccount subclass: #RunSavings
	instanceVariableNames: 'deposits'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Running-Bank'!

Object subclass: #RunBank
	instanceVariableNames: 'accounts lock hooks'
	classVariableNames: 'Moves'
	poolDictionaries: ''
	category: 'Running-Bank'!

Object subclass: #RunWorker
	instanceVariableNames: 'bank seed rounds'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Running-Bank'!

!RunRecord methodsFor: 'banking'!

setNumber: anInteger
	number := 1000000 + anInteger!

doze
	(Delay forMilliseconds: 1) wait! !

!RunAccount class methodsFor: 'banking'!

numbered: anInteger
	opened := (opened ifNil: [2000000]) + 1.
	Fees := 3000000.
	^self new setNumber: anInteger; open; yourself!

census
	^[opened := opened + 0]! !

!RunAccount methodsFor: 'banking'!

open
	ticks := 100000000.
	balance := 4500000!

withdraw: anAmount
	balance := balance - anAmount - 1.
	Fees := Fees + 1!

deposit: anAmount
	balance := balance + anAmount!

refund
	Fees := Fees - 1.
	balance := balance + 1!

counter
	^[ticks := ticks + 1]!

collector
	^[Fees := Fees + 1. self deposit: -1; refund]!

slowly: aBlock
	| before |
	before := balance.
	self doze.
	balance := before.
	aBlock value! !

!RunAccount methodsFor: 'rewritten by the test'!

note
	^self!

marker
	^[self]! !

!RunSavings methodsFor: 'banking'!

open
	super open.
	deposits := 200000000!

deposit: anAmount
	deposits := deposits + 1.
	super deposit: anAmount! !

!RunBank methodsFor: 'banking'!

open
	accounts := (1 to: 12) asArray collect: [:each | (each even ifTrue: [RunSavings] ifFalse: [RunAccount]) numbered: each].
	lock := Semaphore forMutualExclusion.
	hooks := OrderedCollection new.
	Moves := 300000000!

accountAt: anInteger
	^accounts at: anInteger \\ accounts size + 1!

locked: aBlock
	^lock critical: aBlock!

move: anAmount from: payer to: payee
	payer withdraw: anAmount; refund.
	payee deposit: anAmount; withdraw: anAmount; refund.
	payer deposit: anAmount.
	payer counter value.
	Moves := Moves + 1!

store: aBlock
	hooks add: aBlock.
	hooks size > 4 ifTrue: [hooks removeFirst]!

counting: aBlock
	^[aBlock value. Moves := Moves + 1]!

dropHooks
	hooks := OrderedCollection new!

runHooks
	hooks do: [:each | each value]! !

!RunWorker methodsFor: 'working'!

openIn: aBank seed: anInteger
	bank := aBank.
	seed := 5000000 + anInteger.
	rounds := 400000000!

start: aSymbol at: aPriority
	^[self run: aSymbol] newProcess name: 'bank ', aSymbol; priority: aPriority; yourself!

run: aSymbol
	[true] whileTrue: [
		[self turn: aSymbol] on: Error do: [:error | RunAudit failed: error. error return: nil].
		(Delay forMilliseconds: 12) wait]!

turn: aSymbol
	aSymbol == #teller ifTrue: [self slowTransfer].
	aSymbol == #batch ifTrue: [1 to: 40 do: [:each | self transfer]].
	aSymbol == #scribe ifTrue: [self account note].
	aSymbol == #hooks ifTrue: [bank locked: [bank runHooks]. self awaitErrand].
	aSymbol == #urgent ifTrue: [self account marker value. self transfer].
	rounds := rounds + 1!

awaitErrand
	| done |
	done := Semaphore new.
	[[[self transfer] on: Error do: [:error | RunAudit failed: error. error return: nil]] ensure: [done signal]] forkAt: Processor userBackgroundPriority - 1.
	done wait!

random
	seed := seed - 5000000 * 75 + 74 \\ 65537 + 5000000.
	^seed!

account
	^bank accountAt: self random!

transfer
	bank locked: [bank move: self random \\ 50 + 1 from: self account to: self account]!

slowTransfer
	| payer |
	payer := self account.
	bank locked: [payer slowly: [bank move: 7 from: payer to: self account]]! !

TestCase subclass: #RunTest
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Running-Tests'!

!RunTest methodsFor: 'tests'!

testPasses
	self assert: true!

testPassesSlowly
	RunAudit awaitWorkers!

testFails
	self assert: false!

testFailsSlowly
	RunAudit awaitWorkers.
	nil missing!

testHangs
	Semaphore new wait!

testHangsInTheLock
	(RunAudit get: 'lock' of: RunningBank) critical: [Semaphore new wait]!

testSpins
	[true] whileTrue: [Array new: 3]! !
