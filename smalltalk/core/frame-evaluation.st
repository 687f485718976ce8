CliBridgeObject subclass: #CliBridgeFrameEvaluation
	instanceVariableNames: 'frame expression variables'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeFrameEvaluation comment: 'Evaluates an expression as a method of a frame''s receiver. That method has a copy of
each variable of the frame that the expression names. What it assigns to them is written back to the frame.'!

!CliBridgeFrameEvaluation class methodsFor: 'instance creation'!

of: aString in: aFrame
	^self new setExpression: aString frame: aFrame! !

!CliBridgeFrameEvaluation methodsFor: 'initialization'!

setExpression: aString frame: aFrame
	| names |
	expression := aString.
	frame := aFrame.
	names := self namesInExpression.
	variables := aFrame variables select: [:each | (names remove: each name ifAbsent: [nil]) notNil]! !

!CliBridgeFrameEvaluation methodsFor: 'evaluating'!

compile
	| names loads stores |
	names := loads := stores := ''.
	1 to: variables size do: [:index |
		names := names, ' ', (variables at: index) name.
		loads := loads, (variables at: index) name, ' := frameValues at: ', index printString, '. '.
		stores := stores, 'frameValues at: ', index printString, ' put: ', (variables at: index) name, '. '].
	^self platform
		compileScript: self platform scriptSelector, ': frameValues |', names, ' | ', loads, '^[', expression, CliBridgeText lf, '] ensure: [', stores, 'nil]'
		in: frame receiver class!

run: aMethod
	| values |
	values := variables asArray collect: [:each | each value].
	^[self platform run: aMethod on: frame receiver with: (Array with: values)] ensure: [
		1 to: values size do: [:index |
			(values at: index) == (variables at: index) value ifFalse: [(variables at: index) assign: (values at: index)]]]! !

!CliBridgeFrameEvaluation methodsFor: 'private'!

namesInExpression
	"Without those that it declares itself, which a dialect without closures would take for the frame's."
	| names declared |
	names := Set new.
	declared := Set new.
	(CliBridgeBlockScanner on: '[', expression, CliBridgeText lf, ']') read
		wordsDo: [:each | names add: each];
		blocksDo: [:each | declared addAll: each declaredNames].
	^names reject: [:each | declared includes: each]! !
