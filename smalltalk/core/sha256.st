CliBridgeObject subclass: #CliBridgeSha256
	instanceVariableNames: 'state schedule'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSha256 comment: 'SHA-256 (FIPS 180-4), and HMAC with it (RFC 2104). A word is kept as two halves of 16 bits, the
high one first, so that all arithmetic stays among the small integers of a 32-bit image.'!

!CliBridgeSha256 class methodsFor: 'hashing'!

hash: bytes
	^self new hash: bytes!

hmac: bytes key: keyBytes
	| key |
	key := keyBytes size > 64 ifTrue: [self hash: keyBytes] ifFalse: [keyBytes].
	key := key, (ByteArray new: 64 - key size).
	^self hash: (key collect: [:each | each bitXor: 16r5C]), (self hash: (key collect: [:each | each bitXor: 16r36]), bytes)! !

!CliBridgeSha256 methodsFor: 'initialization'!

initialize
	schedule := Array new: 128.
	state := #(16r6A09 16rE667 16rBB67 16rAE85 16r3C6E 16rF372 16rA54F 16rF53A 16r510E 16r527F 16r9B05 16r688C 16r1F83 16rD9AB 16r5BE0 16rCD19)
		collect: [:each | each]! !

!CliBridgeSha256 methodsFor: 'hashing'!

hash: bytes
	| padded digest |
	padded := bytes, (ByteArray new: 55 - bytes size \\ 64 + 9).
	padded at: bytes size + 1 put: 128.
	0 to: 4 do: [:index | padded at: padded size - index put: ((bytes size bitShift: 3 - (8 * index)) bitAnd: 255)].
	0 to: padded size - 1 by: 64 do: [:offset | self expand: padded after: offset; compress].
	digest := ByteArray new: 32.
	1 to: 16 do: [:index | digest at: 2 * index - 1 put: (state at: index) // 256; at: 2 * index put: (state at: index) \\ 256].
	^digest! !

!CliBridgeSha256 methodsFor: 'private'!

expand: bytes after: anOffset
	| high low |
	1 to: 32 do: [:index |
		schedule at: index put: (bytes at: anOffset + (2 * index) - 1) * 256 + (bytes at: anOffset + (2 * index))].
	33 to: 127 by: 2 do: [:index |
		high := self scheduleHalfAt: index beside: 1.
		low := self scheduleHalfAt: index + 1 beside: -1.
		self store: high and: low in: schedule at: index]!

scheduleHalfAt: index beside: step
	"The step leads to the other half of a word. A shift moves bits into the low half only."
	| early earlyOther late lateOther |
	early := schedule at: index - 30.
	earlyOther := schedule at: index - 30 + step.
	late := schedule at: index - 4.
	lateOther := schedule at: index - 4 + step.
	^(schedule at: index - 32) + (schedule at: index - 14)
		+ (((self rotate: early with: earlyOther by: 7) bitXor: (self rotate: early with: earlyOther by: 18))
			bitXor: (self rotate: early with: (step = 1 ifTrue: [0] ifFalse: [earlyOther]) by: 3))
		+ (((self rotate: late with: lateOther by: 17) bitXor: (self rotate: late with: lateOther by: 19))
			bitXor: (self rotate: late with: (step = 1 ifTrue: [0] ifFalse: [lateOther]) by: 10))!

compress
	"The words a to h are at 1, 3 and so on of work."
	| work constants high low highMix lowMix |
	work := state copy.
	constants := self constants.
	1 to: 127 by: 2 do: [:index |
		high := (self choiceIn: work at: 9 beside: 1) + (constants at: index) + (schedule at: index).
		low := (self choiceIn: work at: 10 beside: -1) + (constants at: index + 1) + (schedule at: index + 1).
		highMix := self majorityIn: work at: 1 beside: 1.
		lowMix := self majorityIn: work at: 2 beside: -1.
		16 to: 3 by: -1 do: [:each | work at: each put: (work at: each - 2)].
		self store: (work at: 9) + high and: (work at: 10) + low in: work at: 9.
		self store: high + highMix and: low + lowMix in: work at: 1].
	1 to: 15 by: 2 do: [:index |
		self store: (state at: index) + (work at: index) and: (state at: index + 1) + (work at: index + 1) in: state at: index]!

choiceIn: work at: index beside: step
	"A half of h + Sigma1(e) + Ch(e, f, g)."
	| e other |
	e := work at: index.
	other := work at: index + step.
	^(work at: index + 6)
		+ (((self rotate: e with: other by: 6) bitXor: (self rotate: e with: other by: 11)) bitXor: (self rotate: e with: other by: 25))
		+ ((e bitAnd: (work at: index + 2)) bitXor: ((e bitXor: 16rFFFF) bitAnd: (work at: index + 4)))!

majorityIn: work at: index beside: step
	"A half of Sigma0(a) + Maj(a, b, c)."
	| a b other |
	a := work at: index.
	b := work at: index + 2.
	other := work at: index + step.
	^(((self rotate: a with: other by: 2) bitXor: (self rotate: a with: other by: 13)) bitXor: (self rotate: a with: other by: 22))
		+ ((a bitAnd: b) bitOr: ((a bitOr: b) bitAnd: (work at: index + 4)))!

rotate: half with: other by: count
	"What stands in the place of this half once the word is rotated to the right."
	count > 16 ifTrue: [^self rotate: other with: half by: count - 16].
	^(half bitShift: 0 - count) + ((other bitAnd: (1 bitShift: count) - 1) bitShift: 16 - count)!

store: high and: low in: words at: index
	words at: index put: (high + (low bitShift: -16) bitAnd: 16rFFFF); at: index + 1 put: (low bitAnd: 16rFFFF)!

constants
	^#(16r428A 16r2F98 16r7137 16r4491 16rB5C0 16rFBCF 16rE9B5 16rDBA5 16r3956 16rC25B 16r59F1 16r11F1 16r923F 16r82A4 16rAB1C 16r5ED5
		16rD807 16rAA98 16r1283 16r5B01 16r2431 16r85BE 16r550C 16r7DC3 16r72BE 16r5D74 16r80DE 16rB1FE 16r9BDC 16r06A7 16rC19B 16rF174
		16rE49B 16r69C1 16rEFBE 16r4786 16r0FC1 16r9DC6 16r240C 16rA1CC 16r2DE9 16r2C6F 16r4A74 16r84AA 16r5CB0 16rA9DC 16r76F9 16r88DA
		16r983E 16r5152 16rA831 16rC66D 16rB003 16r27C8 16rBF59 16r7FC7 16rC6E0 16r0BF3 16rD5A7 16r9147 16r06CA 16r6351 16r1429 16r2967
		16r27B7 16r0A85 16r2E1B 16r2138 16r4D2C 16r6DFC 16r5338 16r0D13 16r650A 16r7354 16r766A 16r0ABB 16r81C2 16rC92E 16r9272 16r2C85
		16rA2BF 16rE8A1 16rA81A 16r664B 16rC24B 16r8B70 16rC76C 16r51A3 16rD192 16rE819 16rD699 16r0624 16rF40E 16r3585 16r106A 16rA070
		16r19A4 16rC116 16r1E37 16r6C08 16r2748 16r774C 16r34B0 16rBCB5 16r391C 16r0CB3 16r4ED8 16rAA4A 16r5B9C 16rCA4F 16r682E 16r6FF3
		16r748F 16r82EE 16r78A5 16r636F 16r84C8 16r7814 16r8CC7 16r0208 16r90BE 16rFFFA 16rA450 16r6CEB 16rBEF9 16rA3F7 16rC671 16r78F2)! !
