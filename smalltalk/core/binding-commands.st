CliBridgeCommands subclass: #CliBridgeBindingCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeBindingCommands comment: 'Reads the definitions of name spaces and shared variables, for a file-in or a file-out.'!

!CliBridgeBindingCommands class methodsFor: 'tables'!

namedCommands
	^#(#('BINDINGS' #bindings #read))! !

!CliBridgeBindingCommands methodsFor: 'commands'!

bindings
	| all |
	all := OrderedCollection new.
	(arguments texts: 'owners') do: [:each | self addBindingsOf: each to: all].
	^all! !

!CliBridgeBindingCommands methodsFor: 'private'!

addBindingsOf: aName to: aCollection
	| owner |
	owner := (self platform nameSpaceAt: (CliBridgeCatalog pathIn: aName)) ifNil: [catalog classNamedOrNil: aName].
	owner isNil ifTrue: [^self].
	self platform definitionsIn: owner do: [:xml :package |
		aCollection add: (self object at: 'xml' put: xml; at: 'package' putUnlessEmpty: package; yourself)]! !

!CliBridgePlatform methodsFor: 'shared variables'!

definitionsIn: aClassOrNameSpace do: aBlock
	"For a dialect in which a name space or a shared variable has more than a name. The block gets the XML that defines
	it, and its package or nil: for the name space itself, and for each variable."
	^self! !
