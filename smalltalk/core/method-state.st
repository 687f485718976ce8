CliBridgeObject subclass: #CliBridgeMethodState
	instanceVariableNames: 'text exact protocol package isDecompiled inexact'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeMethodState comment: 'A method as the wire shows it, whether it is installed or waits for the end of a change
set.'!

!CliBridgeMethodState class methodsFor: 'instance creation'!

none
	"For a reply that describes the place of a method although it is empty."
	^self new beAbsent! !

!CliBridgeMethodState methodsFor: 'initialization'!

initialize
	text := '(source not available)'.
	exact := ''.
	isDecompiled := false!

source: aString
	| source |
	source := CliBridgeSource ofCode: aString.
	text := source text.
	exact := source exact!

protocol: aProtocol package: aPackage
	protocol := aProtocol.
	package := aPackage!

beDecompiled
	isDecompiled := true!

beAbsent
	text := nil.
	protocol := ''!

inexact: aSentence
	inexact := aSentence! !

!CliBridgeMethodState methodsFor: 'accessing'!

text
	^text!

exact
	^exact!

protocol
	^protocol!

package
	^package!

inexact
	"Why the text would not bring back this code, or nil."
	^inexact! !

!CliBridgeMethodState methodsFor: 'comparing'!

matches: arguments textIn: aName
	"What the arguments leave out is not compared."
	^(CliBridgeText wireLines: (arguments text: aName ifAbsent: '')) = text
		and: [(arguments text: 'exact' ifAbsent: exact) = exact
		and: [(arguments text: 'protocol' ifAbsent: protocol) = protocol
		and: [package isNil or: [(arguments text: 'package' ifAbsent: package) = package]]]]! !

!CliBridgeMethodState methodsFor: 'describing'!

describe
	| state |
	state := CliBridgeJsonObject new at: 'text' put: text; at: 'protocol' put: protocol; yourself.
	isDecompiled ifTrue: [state at: 'decompiled' put: true].
	^self addNotesTo: state!

describeIn: aMethodReference
	^self addNotesTo: (aMethodReference
		at: 'source' put: text;
		at: 'protocol' put: protocol;
		at: 'decompiled' put: isDecompiled;
		yourself)! !

!CliBridgeMethodState methodsFor: 'private'!

addNotesTo: aJsonObject
	^aJsonObject
		at: 'package' putUnlessEmpty: package;
		at: 'exact' putUnlessEmpty: exact;
		at: 'inexact' putUnlessEmpty: inexact;
		yourself! !
