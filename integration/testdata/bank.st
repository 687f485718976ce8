Object subclass: #BankAccount
	instanceVariableNames: 'balance owner'
	classVariableNames: 'Rate'
	poolDictionaries: ''
	category: 'Bank'!

BankAccount comment: 'Money that belongs to somebody.'!

!BankAccount class methodsFor: 'instance creation'!

holding: anAmount
	^self new setBalance: anAmount!

label
	^'accounts'! !

!BankAccount methodsFor: 'accessing'!

balance
	^balance!

label
	^'account'!

setBalance: anAmount
	balance := anAmount! !

!BankAccount methodsFor: 'sharing'!

shareAmong: people
	"What each of them gets."
	^balance / people size!

- anAmount
	^balance - anAmount! !

BankAccount subclass: #BankSavings
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Bank'!

Object subclass: #BankTeller
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Bank'!

BankTeller comment: 'Pays out.'!

!BankTeller class methodsFor: 'defaults'!

float
	^90! !

!BankTeller methodsFor: 'paying'!

payOutTo: people
	^[(BankAccount holding: self class float) shareAmong: people]
		on: Error
		do: [:error | CliBridge record: error. error return: #failed]! !

Smalltalk at: #BankCounter put: 0!
