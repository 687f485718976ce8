CliBridgeObject subclass: #CliBridgeRowFile
	instanceVariableNames: 'folder name'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeRowFile comment: 'A small file of a state folder, whose lines are rows of words. The first line gives its name
and the version of its format.'!

!CliBridgeRowFile class methodsFor: 'instance creation'!

named: aName in: aFolder
	^self new setName: aName folder: aFolder! !

!CliBridgeRowFile methodsFor: 'initialization'!

setName: aName folder: aFolder
	name := aName.
	folder := aFolder! !

!CliBridgeRowFile methodsFor: 'accessing'!

rows
	| text rows |
	text := CliBridgeText wireLines: (CliBridgeText fromFile: ((folder read: name) ifNil: [^#()])).
	rows := ((CliBridgeText split: text at: (Character value: 10)) asArray
		collect: [:each | (CliBridgeText words: (CliBridgeText trim: each)) asArray]) reject: [:each | each isEmpty].
	rows isEmpty ifTrue: [^#()].
	rows first = self header
		ifFalse: [self refuse: 'REFUSED' because: (folder pathOf: name), ' is damaged, or is from a newer release'].
	^rows copyFrom: 2 to: rows size!

rows: rows
	| lines |
	lines := (Array with: self header), rows asArray collect: [:each | (CliBridgeText join: each with: ' '), CliBridgeText lf].
	[folder replace: name with: (self platform bytesFrom: (CliBridgeText join: lines with: ''))]
		on: Error do: [:error | folder refuseToWrite: name after: error]! !

!CliBridgeRowFile methodsFor: 'private'!

header
	^Array with: 'clibridge' with: name with: '1'! !
