CliBridgeObject subclass: #CliBridgeEdits
	instanceVariableNames: 'transaction behaviors order spared'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeEdits comment: 'The methods that a change set has touched so far, each with its latest edit. They are compiled
at the end of the set, when the classes are as the set leaves them, so a method may use what a later change defines.'!

!CliBridgeEdits class methodsFor: 'instance creation'!

in: aTransaction
	^self new setTransaction: aTransaction! !

!CliBridgeEdits methodsFor: 'initialization'!

setTransaction: aTransaction
	transaction := aTransaction.
	behaviors := IdentityDictionary new.
	order := OrderedCollection new.
	spared := OrderedCollection new!

next
	"For the changes that follow a repair, when these edits are installed."
	^(self class in: transaction) setSpared: spared!

setSpared: methods
	spared := methods! !

!CliBridgeEdits methodsFor: 'accessing'!

at: aMethod
	"The latest edit, or for a method that was not touched, one that leaves it as it is."
	^(self existingAt: aMethod) ifNil: [CliBridgeEdit of: aMethod version]!

existingAt: aMethod
	^(behaviors at: aMethod behavior ifAbsent: [^nil]) at: aMethod selector ifAbsent: [nil]!

add: anEdit
	| method |
	method := anEdit method.
	(self existingAt: method) isNil ifTrue: [
		order add: method.
		transaction onRollback: [self takeBack: anEdit original]].
	^self put: anEdit!

addEarlier: someEdits
	"They are all installed by now. Each method is left with the edit that gave it its source."
	someEdits all do: [:each |
		(self existingAt: each method) isNil ifTrue: [order add: each method. self put: each].
		(self existingAt: each method) keepsSource ifTrue: [self put: each]]!

spare: aMethod
	"A rollback leaves it installed."
	spared add: aMethod!

all
	^order collect: [:each | self existingAt: each]!

allOf: aClass
	"An edit for each method that the class has at this point of the set, sorted."
	^((self allIn: aClass), (self allIn: aClass class)) select: [:each | each exists]!

touches: aBehavior
	^behaviors includesKey: aBehavior!

compiledAt: aMethod
	^((self existingAt: aMethod) ifNil: [aMethod]) compiled!

selectorsIn: aBehavior
	| selectors |
	selectors := Set new.
	aBehavior selectors do: [:each | selectors add: each asString].
	(self touches: aBehavior) ifTrue: [selectors addAll: (behaviors at: aBehavior) keys].
	^selectors!

forgetClass: aClass for: aChange
	"A class that is deleted keeps the code that it ran. What no longer fits is compiled again only if the class is in use."
	| edit |
	order do: [:each |
		each owner == aClass ifTrue: [
			edit := CliBridgeEdit of: (self existingAt: each) original.
			(self existingAt: each) isStale ifTrue: [
				(aChange set leftovers isStillUsed: aClass) ifTrue: [edit blame: aChange; beStale] ifFalse: [edit remove]].
			self add: edit]]! !

!CliBridgeEdits methodsFor: 'private'!

put: anEdit
	| method |
	method := anEdit method.
	^(behaviors at: method behavior ifAbsent: [behaviors at: method behavior put: Dictionary new]) at: method selector put: anEdit!

takeBack: aVersion
	"The application waits for a rollback, and the image's tools take longer to hear of a method than it takes to put
	it back. They know already that this one has changed."
	spared do: [:each | (each isSameAs: aVersion method) ifTrue: [^self]].
	(order size > 100 and: [aVersion method exists])
		ifTrue: [self platform withoutNotifying: [aVersion reinstall]]
		ifFalse: [aVersion reinstall]!

allIn: aBehavior
	^(CliBridgeMethod all: (self selectorsIn: aBehavior) in: aBehavior) collect: [:each | self at: each]! !
