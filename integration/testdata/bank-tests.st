TestCase subclass: #BankAccountTest
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Bank-Tests'!

!BankAccountTest methodsFor: 'tests'!

testEqualShares
	self assert: ((BankAccount holding: 90) shareAmong: #(1 2 3)) = 30!

testNobodyGetsNothing
	self assert: ((BankAccount holding: 90) shareAmong: #()) = 0! !
