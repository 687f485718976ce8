[:class | class isNil ifFalse: [
	(class includesSelector: 'old' asSymbol) ifTrue: [class removeSelector: 'old' asSymbol]]]
	value: (Smalltalk hereAt: #Bus ifAbsent: [nil])!

[:class | class isNil ifFalse: [
	class superclass isNil ifFalse: [class superclass removeSubclass: class].
	class class superclass removeSubclass: class class.
	class environment removeKey: class name]]
	value: (Smalltalk hereAt: #Tram ifAbsent: [nil])!

[:class | class isNil ifFalse: [
	class environment removeKey: class name.
	class setName: #Tram.
	class environment at: class name put: class]]
	value: (Smalltalk hereAt: #Bus ifAbsent: [nil])!

[:class | class isNil ifFalse: [class withAllSubclassesDo: [:each | {each. each class} do: [:side |
	side selectors do: [:selector | | method source skipBlanks |
		method := side >> selector.
		method isOldSyntax ifTrue: [
			source := method methodSourceString readStream.
			skipBlanks := [[source skipSeparators; peekFor: $"] whileTrue: [source skipTo: $"]].
			selector keywords do: [:keyword |
				skipBlanks value.
				source skip: keyword size.
				selector numArgs > 0 ifTrue: [
					skipBlanks value.
					[source atEnd not and: [source peek isAlphaNumeric or: [source peek = $_]]] whileTrue: [source next]]].
			side
				compile: (method methodSourceString first: source position), ' [', source upToEnd, (String with: Character nl), ']'
				classified: method methodCategory]]]]]]
	value: (Smalltalk hereAt: #Tram ifAbsent: [nil])!

[:outer | Namespace current: Smalltalk.
[(((Smalltalk at: #Object ifAbsent: [Object allSubclasses detect: [:each | each name == #Object] ifNone: [nil]]) ifNil: [self error: 'No class Object']) subclass: #Tram
	instanceVariableNames: 'driver line'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Fleet')
		class instanceVariableNames: '']
	ensure: [Namespace current: outer]] value: Namespace current!

[:outer | Namespace current: Smalltalk.
[(((Smalltalk hereAt: #Tram ifAbsent: [nil]) ifNil: [self error: 'No class Smalltalk.Tram']) subclass: #Ferry
	instanceVariableNames: 'deck hold'
	classVariableNames: 'Fare'
	poolDictionaries: ''
	category: 'Fleet')
		class instanceVariableNames: '']
	ensure: [Namespace current: outer]] value: Namespace current!

(Smalltalk hereAt: #Ferry ifAbsent: [nil]) comment: 'Carries cars.
And it''s wet!'!

(Smalltalk hereAt: #Ferry ifAbsent: [nil])
	compile: 'horn [
	^''toot! it''''s größer''
]'
	classified: 'as yet unclassified'!

(Smalltalk hereAt: #Ferry ifAbsent: [nil]) class
	compile: '"first" + other [
	^other
]'
	classified: 'as yet unclassified'!

(Smalltalk hereAt: #Tram ifAbsent: [nil])
	compile: 'seats [
	^41
]'
	classified: 'moving'!

