CliBridgeObject subclass: #CliBridgeUpgrade
	instanceVariableNames: 'port requiresKey key'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeUpgrade class instanceVariableNames: 'pending'!

CliBridgeUpgrade comment: 'Takes over from the original CLI Bridge, whose one class is also named CliBridge. The file-in
sends begin before it defines that class again, and finish at its end. Our own bridge needs none of this, and keeps
running.'!

!CliBridgeUpgrade class methodsFor: 'loading'!

begin
	| old |
	old := self platform globals at: #CliBridge ifAbsent: [^self].
	(old allInstVarNames detect: [:each | each asString = 'serverProcess'] ifNone: [nil]) isNil
		ifFalse: [pending := self new retire: old]!

finish
	| upgrade |
	upgrade := pending ifNil: [^self].
	pending := nil.
	upgrade resume! !

!CliBridgeUpgrade methodsFor: 'upgrading'!

retire: aClass
	| bridge |
	bridge := self variable: 'default' of: aClass.
	(bridge notNil and: [(self variable: 'socket' of: bridge) notNil]) ifTrue: [
		port := self variable: 'port' of: bridge.
		key := self variable: 'apiKey' of: aClass.
		requiresKey := (self variable: 'requireAuth' of: bridge) ifNil: [key notNil].
		bridge stop].
	(Array with: aClass with: aClass class) do: [:behavior |
		behavior selectors asArray do: [:each | behavior removeSelector: each]]!

resume
	port isNil ifTrue: [^self].
	self server report: [
		requiresKey ifTrue: [self adoptKey].
		self server listenOn: self server loopback port: port requiringKey: requiresKey]! !

!CliBridgeUpgrade methodsFor: 'private'!

adoptKey
	"Clients keep their key. It is kept in the image only if it is to be found nowhere else."
	(key isNil or: [key isEmpty or: [key = self server keys key]]) ifFalse: [self server keys key: key]!

variable: aName of: anObject
	| index |
	index := (anObject class allInstVarNames asArray collect: [:each | each asString]) indexOf: aName.
	^index = 0 ifTrue: [nil] ifFalse: [anObject instVarAt: index]! !
