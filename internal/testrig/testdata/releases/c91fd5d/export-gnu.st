[:outer | Namespace current: Smalltalk.
[(((Smalltalk at: #Bus ifAbsent: [Object allSubclasses detect: [:each | each name == #Bus] ifNone: [nil]]) ifNil: [self error: 'No class Bus']) subclass: #Ferry
	instanceVariableNames: 'deck hold'
	classVariableNames: 'Fare'
	poolDictionaries: ''
	category: 'Fleet')
		class instanceVariableNames: '']
	ensure: [Namespace current: outer]] value: Namespace current!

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

(Smalltalk hereAt: #Bus ifAbsent: [nil])
	compile: 'seats [
	^41
]'
	classified: 'moving'!

[:class | class isNil ifFalse: [
	(class includesSelector: 'old' asSymbol) ifTrue: [class removeSelector: 'old' asSymbol]]]
	value: (Smalltalk hereAt: #Bus ifAbsent: [nil])!

(Smalltalk hereAt: #Ferry ifAbsent: [nil]) comment: 'Carries cars.
And it''s wet!'!

[:class | class isNil ifFalse: [
	class superclass isNil ifFalse: [class superclass removeSubclass: class].
	class class superclass removeSubclass: class class.
	class environment removeKey: class name]]
	value: (Smalltalk hereAt: #Tram ifAbsent: [nil])!

