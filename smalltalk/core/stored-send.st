CliBridgeLiveCode subclass: #CliBridgeStoredSend
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeStoredSend comment: 'A message that is stored with its receiver, as an event''s action is. It stands in the place of the block.'!

!CliBridgeStoredSend methodsFor: 'accessing'!

selector
	^block selector!

behavior
	^self platform classOfObject: block receiver!

label
	^(CliBridgeCatalog labelOf: self behavior), '>>', self selector!

describeWith: paths
	^'a stored message to ', self label, ', held by ', (paths at: block ifAbsent: ['an object that was not found'])! !
