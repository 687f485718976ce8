!CliBridgeVisualWorksPlatform methodsFor: 'class variables'!

prepareToRename: aSymbol to: newName in: aClass
	(aClass fullName, '.', aSymbol) asQualifiedReference renameTo: newName! !

!CliBridgeVisualWorksPlatform methodsFor: 'the base system'!

isBaseClass: aClass
	^#('Core' 'Kernel' 'OS' 'External' 'Graphics' 'UI' 'Tools' 'XML' 'Store') includes: (CliBridgeCatalog pathIn: aClass environment fullName) first!

isBaseMethod: aMethod
	"The system's packages extend each other's classes, and nothing tells them from the application's. So an extension counts too."
	^self isBaseClass: aMethod owner! !
