CliBridgeObject subclass: #CliBridgeFloatForm
	instanceVariableNames: 'rest unit above below power'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeFloatForm comment: 'Shows a float with the fewest digits that tell it from its neighbours. One dialect''s printString
rounds away the error that somebody is looking for, and another''s fails where integers overflow in a product. The float is
rest / unit times ten to the power, and above and below are half the way to each neighbour.'!

!CliBridgeFloatForm methodsFor: 'showing'!

show: aFloat bits: bits
	| digits |
	(aFloat = 0 or: [(aFloat - aFloat = 0) not]) ifTrue: [^aFloat printString].
	self split: aFloat abs bits: bits.
	power := 0.
	[rest + above > unit] whileTrue: [unit := self tenTimes: unit. power := power + 1].
	[(self tenTimes: rest + above) <= unit] whileTrue: [self scale. power := power - 1].
	digits := self digits.
	^(aFloat < 0 ifTrue: ['-'] ifFalse: ['']),
		((power between: -3 and: 16) ifTrue: [self in: digits pointAfter: power] ifFalse: [(self in: digits pointAfter: 1), 'e', (power - 1) printString])! !

!CliBridgeFloatForm methodsFor: 'private'!

split: aFloat bits: bits
	"Doubling and halving a float are exact."
	| least scaled exponent |
	least := aFloat / aFloat.
	2 to: bits do: [:each | least := least * 2].
	scaled := aFloat.
	exponent := 0.
	[scaled < least] whileTrue: [scaled := scaled * 2. exponent := exponent - 1].
	[scaled / 2 >= least] whileTrue: [scaled := scaled / 2. exponent := exponent + 1].
	rest := scaled truncated bitShift: 2 + (exponent max: 0).
	unit := 4 bitShift: (0 - exponent max: 0).
	above := 2 bitShift: (exponent max: 0).
	below := (scaled = least ifTrue: [1] ifFalse: [2]) bitShift: (exponent max: 0)!

digits
	| digits digit |
	digits := ''.
	[self scale.
	digit := 0.
	[rest >= unit] whileTrue: [rest := rest - unit. digit := digit + 1].
	rest < below or: [rest + above > unit]] whileFalse: [digits := digits, digit printString].
	(rest + above > unit and: [rest >= below or: [rest + rest > unit]]) ifTrue: [digit := digit + 1].
	^digits, digit printString!

scale
	rest := self tenTimes: rest.
	above := self tenTimes: above.
	below := self tenTimes: below!

tenTimes: anInteger
	^(anInteger bitShift: 3) + (anInteger bitShift: 1)!

in: digits pointAfter: count
	count < 1 ifTrue: [^self in: '0', digits pointAfter: count + 1].
	digits size <= count ifTrue: [^self in: digits, '0' pointAfter: count].
	^(digits copyFrom: 1 to: count), '.', (digits copyFrom: count + 1 to: digits size)! !

!CliBridgePlatform methodsFor: 'reading objects'!

significantBitsOf: aNumber
	"Nil unless it is a float that CliBridgeFloatForm is to show."
	^nil! !
