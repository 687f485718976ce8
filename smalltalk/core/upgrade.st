CliBridgeObject subclass: #CliBridgeUpgrade
	instanceVariableNames: 'port requiresKey key original'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeUpgrade class instanceVariableNames: 'pending'!

CliBridgeUpgrade comment: 'Takes over from the original CLI Bridge, whose one class is also named CliBridge. The file-in
sends begin before it defines that class again, and finish at its end. "clibridge upgrade" moves the port earlier, while
it can still be given back. Our own bridge needs none of this, and keeps running.'!

!CliBridgeUpgrade class methodsFor: 'loading'!

begin
	| class |
	class := self originalClass ifNil: [^self].
	pending := self new stopOriginal.
	(Array with: class with: class class) do: [:behavior |
		behavior selectors asArray do: [:each | behavior removeSelector: each]]!

finish
	| upgrade |
	upgrade := pending ifNil: [^self].
	pending := nil.
	CliBridgeServer current report: [upgrade listen]!

originalClass
	| class |
	class := self platform globals at: #CliBridge ifAbsent: [^nil].
	class allInstVarNames detect: [:each | each asString = 'serverProcess'] ifNone: [^nil].
	^class! !

!CliBridgeUpgrade methodsFor: 'upgrading'!

stopOriginal
	| class bridge |
	class := self class originalClass ifNil: [^self].
	bridge := self variable: 'default' of: class.
	(bridge isNil or: [(self variable: 'socket' of: bridge) isNil]) ifTrue: [^self].
	original := bridge.
	port := self variable: 'port' of: bridge.
	key := self variable: 'apiKey' of: class.
	requiresKey := (self variable: 'requireAuth' of: bridge) ifNil: [key notNil].
	bridge stop!

listen
	original isNil ifTrue: [^self].
	requiresKey ifTrue: [self adoptKey].
	self server keys needsSave: true.
	self server listenOn: self server loopback port: port requiringKey: requiresKey!

giveBack
	original isNil ifTrue: [^self].
	self server listener isNil ifFalse: [self server listener stop].
	original startOn: port! !

!CliBridgeUpgrade methodsFor: 'private'!

adoptKey
	"Clients keep their key. It is kept in the image only if it is to be found nowhere else."
	(key isNil or: [key isEmpty or: [key = self server keys key]]) ifFalse: [self server keys key: key]!

variable: aName of: anObject
	| index |
	index := (anObject class allInstVarNames asArray collect: [:each | each asString]) indexOf: aName.
	^index = 0 ifTrue: [nil] ifFalse: [anObject instVarAt: index]! !
