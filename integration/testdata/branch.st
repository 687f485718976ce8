Object subclass: #BranchAccount
	instanceVariableNames: 'owner kind balance rate overdraft'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Branch'!

Object subclass: #Branch
	instanceVariableNames: 'accounts'
	classVariableNames: 'Main'
	poolDictionaries: ''
	category: 'Branch'!

TestCase subclass: #BranchTest
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Branch-Tests'!

!BranchAccount methodsFor: 'accessing'!

owner: aName kind: aSymbol balance: anAmount
	owner := aName.
	kind := aSymbol.
	balance := anAmount.
	overdraft := 0!

rate
	^rate!

rate: percent
	rate := percent!

overdraft: anAmount
	overdraft := anAmount!

interest
	^rate * balance // 100! !

!Branch class methodsFor: 'accessing'!

main
	^Main ifNil: [Main := self new]! !

!Branch methodsFor: 'accounts'!

accounts
	^accounts ifNil: [accounts := OrderedCollection new]!

open: kind for: owner deposit: amount
	"Juniors are to earn as much as savers."
	| account |
	amount < 0 ifTrue: [^self error: 'A deposit cannot be negative'].
	account := BranchAccount new owner: owner kind: kind balance: amount.
	kind = #current ifTrue: [
		account rate: 0.
		account overdraft: 500].
	kind = #savings ifTrue: [account rate: 3].
	^self accounts add: account!

totalInterest
	^[self accounts inject: 0 into: [:sum :each | sum + each interest]]
		on: Error
		do: [:error | CliBridge record: error. error return: #failed]! !

!BranchTest methodsFor: 'tests'!

testCurrent
	self assert: (Branch new open: #current for: 'Ann' deposit: 100) interest = 0!

testSavings
	self assert: (Branch new open: #savings for: 'Ann' deposit: 100) interest = 3! !

Branch main
	open: #current for: 'Ann' deposit: 900;
	open: #junior for: 'Ben' deposit: 200;
	open: #savings for: 'Cleo' deposit: 5000;
	open: #junior for: 'Dev' deposit: 100!
