!CliBridgeGnuPlatform methodsFor: 'initializers'!

inNameSpaceOf: aClass do: aBlock
	| outer |
	outer := Namespace current.
	Namespace current: aClass environment.
	^aBlock ensure: [Namespace current: outer]! !
