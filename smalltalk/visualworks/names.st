!CliBridgeVisualWorksPlatform methodsFor: 'class variables'!

prepareToRename: aSymbol to: newName in: aClass
	(aClass fullName, '.', aSymbol) asQualifiedReference renameTo: newName! !
