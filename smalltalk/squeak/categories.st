CliBridgeObject subclass: #CliBridgeSqueakCategories
	instanceVariableNames: 'elements names numbers'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakCategories comment: 'Finds the category of a class without the organizer''s search through all classes.
The organizer replaces its arrays whenever a class or category comes, goes or moves, which shows when the index is
stale.'!

!CliBridgeSqueakCategories methodsFor: 'accessing'!

at: aClassName
	| number |
	(elements == SystemOrganization elementArray and: [names == SystemOrganization categories]) ifFalse: [self index].
	number := numbers at: aClassName ifAbsent: [^''].
	^(names at: number) asString! !

!CliBridgeSqueakCategories methodsFor: 'private'!

index
	self platform atomically: [
		elements := SystemOrganization elementArray.
		names := SystemOrganization categories.
		numbers := Dictionary new: elements size * 2.
		1 to: names size do: [:number |
			(SystemOrganization listAtCategoryNumber: number) do: [:each | numbers at: each put: number]]]! !
