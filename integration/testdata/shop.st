Object subclass: #ShopItem
	instanceVariableNames: 'price label'
	classVariableNames: 'Tax'
	poolDictionaries: ''
	category: 'Shop-Core'!

ShopItem class instanceVariableNames: 'made'!

ShopItem comment: 'Something that''s for sale.'!

!ShopItem class methodsFor: 'making'!

priced: anAmount named: aString
	made := (made ifNil: [0]) + 1.
	^self new priced: anAmount named: aString; yourself!

made
	^made!

tax: aNumber
	Tax := aNumber! !

!ShopItem methodsFor: 'accessing'!

priced: anAmount named: aString
	price := anAmount.
	label := aString!

gross
	"The gross is the price with the Tax."
	^price + (Tax ifNil: [0])! !

!ShopItem methodsFor: 'printing'!

tag
	^label, ' gross ',
		self gross printString! !

ShopItem subclass: #ShopBook
	instanceVariableNames: 'pages'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Shop-Core'!

!ShopBook methodsFor: 'accessing'!

gross
	^super gross min: price! !

ShopBook subclass: #ShopAtlas
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Shop-Core'!

Object subclass: #ShopTill
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Shop-Desk'!

!ShopTill methodsFor: 'selling'!

sell
	| gross |
	gross := (ShopItem
		priced: (ShopItem priced: 2 "net" named: 'pen') gross
		named: 'priced:named:') tag; gross.
	^gross!

columns
	^#(#tag #(#gross #ShopItem))! !

!Number methodsFor: '*shop-core'!

asShopItem
	^ShopItem priced: self named: 'number'! !

Object subclass: #Invoice
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Accounts'!

!Invoice methodsFor: 'sums'!

gross
	^7!

twice
	^self gross * 2! !
