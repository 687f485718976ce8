TestCase subclass: #ShopOrderTest
	instanceVariableNames: 'order'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Shop-Tests-Orders'!

ShopOrderTest subclass: #ShopRefundTest
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Shop-Tests-Refunds'!

TestCase subclass: #ShopSlowTest
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Shop-Slow'!

!ShopOrderTest methodsFor: 'running'!

setUp
	order := ShopOrder of: #(12)!

tearDown
	ShopMarks add: #tornDown! !

!ShopOrderTest methodsFor: 'tests'!

testTotal
	self assert: order total = 10!

testWrongTotal
	| total |
	total := order total.
	self assert: total = 12!

testAverage
	self assert: order average = 10!

testAverageAgain
	self deny: order average = 0! !

!ShopRefundTest class methodsFor: 'testing'!

shouldInheritSelectors
	^false! !

!ShopRefundTest methodsFor: 'tests'!

testRefund
	self assert: true! !

!ShopSlowTest methodsFor: 'tests'!

test1
	self assert: false!

test2
	self assert: true!

test3
	Semaphore new wait!

test4
	self assert: true! !
