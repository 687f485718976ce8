CliBridgeObject subclass: #CliBridgeBase64
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeBase64 comment: 'Decodes base64 strictly, so that a damaged argument is refused and never becomes other code.'!

!CliBridgeBase64 methodsFor: 'decoding'!

decode: aString
	| buffer size bits count |
	size := self unpaddedSizeOf: aString.
	buffer := CliBridgeBuffer new.
	bits := count := 0.
	1 to: size do: [:index |
		bits := (bits bitAnd: 255) * 64 + (self valueOf: (aString at: index) asInteger).
		count := count + 6.
		count >= 8 ifTrue: [
			count := count - 8.
			buffer add: ((bits bitShift: 0 - count) bitAnd: 255)]].
	^buffer contents! !

!CliBridgeBase64 methodsFor: 'private'!

unpaddedSizeOf: aString
	| size |
	size := aString size.
	size \\ 4 = 0 ifFalse: [self malformed].
	2 timesRepeat: [(size > 0 and: [(aString at: size) = $=]) ifTrue: [size := size - 1]].
	^size!

valueOf: code
	(code >= 97 and: [code <= 122]) ifTrue: [^code - 71].
	(code >= 65 and: [code <= 90]) ifTrue: [^code - 65].
	(code >= 48 and: [code <= 57]) ifTrue: [^code + 4].
	code = 43 ifTrue: [^62].
	code = 47 ifTrue: [^63].
	^self malformed!

malformed
	^self badRequest: 'The argument is not base64'! !
