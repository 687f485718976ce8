!CliBridgeGnuPlatform methodsFor: 'initializers'!

inNameSpaceOf: aClass do: aBlock
	| outer |
	outer := Namespace current.
	Namespace current: (self spaceOf: aClass).
	^aBlock ensure: [Namespace current: outer]! !
