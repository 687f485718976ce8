!BindingDictionary methodsFor: 'CliBridge'!

copyAllFrom: aNameSpaceOrPool
	"Overrides the system's method, by which a name space or a pool that grows gets copies of its bindings. Methods that
	are compiled already keep the old ones, so each variable would become two. This loads before our classes take up room."
	(aNameSpaceOrPool isKindOf: BindingDictionary) ifTrue: [aNameSpaceOrPool makeBindingsMovable].
	1 to: aNameSpaceOrPool primSize do: [:index |
		(aNameSpaceOrPool primAt: index) ifNotNil: [:binding | self addWhileGrowing: binding]]!

makeBindingsMovable
	"A variable that was declared in brackets is a plain association, of which a pool takes a copy whenever it moves."
	1 to: self primSize do: [:index | | each |
		each := self primAt: index.
		each class == Association ifTrue: [each become: (VariableBinding key: each key value: each value environment: self)]]! !

PackageLoader fileInPackage: 'Sockets'!
