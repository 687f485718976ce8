CliBridgeObject subclass: #CliBridgeSqueakStamps
	instanceVariableNames: 'recent older'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakStamps comment: 'Remembers who wrote the methods and comments that were replaced, so that text which comes
back has its author''s stamp again. It keeps at least the latest 50,000.'!

!CliBridgeSqueakStamps methodsFor: 'initialization'!

initialize
	recent := Dictionary new.
	older := Dictionary new! !

!CliBridgeSqueakStamps methodsFor: 'methods'!

noteVersion: aVersion
	"Its trailer says where the stamp is, and that is read only if the text comes back."
	(aVersion source isNil or: [aVersion isDecompiled])
		ifFalse: [self at: (self keyFor: aVersion source in: aVersion method behavior) put: aVersion compiled trailer]!

stampOf: aMethod source: aString in: aBehavior
	"Nil for text that is new. The changes file may have been condensed since."
	| former |
	former := aMethod copyWithTrailerBytes: ((self at: (self keyFor: aString in: aBehavior)) ifNil: [^nil]).
	^(self is: ((self platform sourceOf: former) ifNil: [^nil]) sameCodeAs: aString) ifTrue: [former timeStamp] ifFalse: [nil]! !

!CliBridgeSqueakStamps methodsFor: 'comments'!

noteCommentOf: aClass
	self at: (self keyFor: (self platform commentOf: aClass) asString in: aClass organization) put: aClass organization commentStamp!

stampOfComment: aString of: aClass
	^self at: (self keyFor: aString in: aClass organization)! !

!CliBridgeSqueakStamps methodsFor: 'private'!

keyFor: aString in: anOwner
	"Text comes back over the wire, which keeps the kind of a line end only where that has a meaning."
	| text |
	text := CliBridgeText wireLines: aString.
	^anOwner identityHash printString, ' ', text size printString, ' ', text hash printString!

is: aString sameCodeAs: another
	| first second |
	first := CliBridgeSource ofCode: aString.
	second := CliBridgeSource ofCode: another.
	^first text = second text and: [first exact = second exact]!

at: aKey
	^recent at: aKey ifAbsent: [older at: aKey ifAbsent: [nil]]!

at: aKey put: anObject
	recent size < 50000 ifFalse: [
		older := recent.
		recent := Dictionary new].
	recent at: aKey put: anObject! !
