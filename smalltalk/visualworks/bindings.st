!CliBridgeVisualWorksPlatform methodsFor: 'shared variables'!

definitionsIn: anOwner do: aBlock
	"These are the texts of the image's own file-outs. An image without their parcel has none."
	(anOwner isBehavior or: [anOwner == self globals]) ifFalse: [
		self optionally: [aBlock value: anOwner xmlDefinition value: (self packageOfNameSpace: anOwner)]].
	anOwner asNameSpace bindingsDo: [:each |
		each isForGeneral ifTrue: [self optionally: [
			aBlock
				value: (anOwner fullName, '.', each key asString) asQualifiedReference xmlDefinition
				value: (self packageOfVariable: each key in: anOwner)]]]! !

!CliBridgeVisualWorksPlatform methodsFor: 'private'!

packageOfNameSpace: aNameSpace
	^self nameOfPackage: ((self registry ifNil: [^nil]) containingPackageForNameSpace: aNameSpace)!

packageOfVariable: aSymbol in: anOwner
	^self optionally: [self nameOfPackage: ((self registry ifNil: [^nil]) containingPackageForDataKey: aSymbol class: anOwner)]! !
