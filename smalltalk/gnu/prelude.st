!BindingDictionary methodsFor: 'CliBridge'!

copyAllFrom: aNameSpaceOrPool
	"Overrides the system's method, by which a name space or a pool that grows gets copies of its bindings. Methods that
	are compiled already keep the old ones, so each variable would become two. This loads before our classes take up room."
	1 to: aNameSpaceOrPool primSize do: [:index |
		(aNameSpaceOrPool primAt: index) ifNotNil: [:binding | self addWhileGrowing: binding]]! !

PackageLoader fileInPackage: 'Sockets'!
