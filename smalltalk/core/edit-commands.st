CliBridgeCommands subclass: #CliBridgeEditCommands
	instanceVariableNames: 'set'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeEditCommands comment: 'Commands that change one thing, and APPLY. Each puts its arguments in the terms of a
change set, and its reply in its own.'!

!CliBridgeEditCommands class methodsFor: 'tables'!

plainCommands
	^#(#('EDIT' #plainEdit #write #('class' 'selector' 'side' 'base64'))
		#('UNDO' #plainUndo #write #('class' 'selector' 'side'))
		#('DELETE' #plainDelete #write #('class' 'selector' 'side'))
		#('CREATECLASS' #plainCreate #write #('base64'))
		#('COMMENT' #plainComment #read #('class' 'base64')))!

namedCommands
	^#(#('EDIT' #namedEdit #write) #('UNDO' #namedUndo #write) #('DELETEMETHOD' #deleteMethod #write)
		#('DELETECLASS' #deleteClass #write) #('CREATECLASS' #namedCreate #write) #('SETCOMMENT' #setComment #write)
		#('APPLY' #apply #cancellable))! !

!CliBridgeEditCommands methodsFor: 'methods'!

plainEdit
	arguments word: 'selector'.
	^self edit: self decodedText!

namedEdit
	^self withAfter: (self edit: (arguments text: 'source'))!

plainUndo
	| method copy |
	method := CliBridgeMethod
		named: (arguments word: 'selector')
		side: arguments side
		of: (self set editableClassNamed: (arguments word: 'class')).
	copy := (self server undoCopies for: method)
		ifNil: [self refuse: 'NOT_FOUND' because: 'Nothing to undo for ', (catalog labelOf: method behavior), '>>', method selector].
	self server log authors checkUndoOf: (method describeIn: catalog) by: request entry author.
	(self add: 'method' from: arguments after: nil) restore: copy.
	^self applyToMethod at: 'restored' put: true; yourself!

namedUndo
	^self withAfter: self plainUndo!

plainDelete
	^(arguments has: 'selector') ifTrue: [self deleteMethod] ifFalse: [self deleteClass]!

deleteMethod
	self add: 'method' from: arguments after: nil.
	^self applyToMethod at: 'deleted' put: 'method'; yourself!

apply
	| tests |
	self set nameTargets.
	(arguments objects: 'changes') do: [:each | self addEdit: each source: (each text: 'source')].
	set changes isEmpty ifTrue: [self badRequest: 'Missing argument: changes'].
	tests := set applyTesting: (arguments texts: 'tests') reporting: (arguments flag: 'progress').
	request beside: 'changes' put: set describe.
	^self object
		at: 'methods' put: (set changes collect: [:each | each method describeIn: catalog]);
		at: 'tests' put: (tests ifNil: [(CliBridgeTestRun for: request reporting: false) result]);
		yourself! !

!CliBridgeEditCommands methodsFor: 'classes'!

plainCreate
	^self describeCreated: (self create: (CliBridgeArguments on: (CliBridgeJsonReader read: self decodedBytes)))!

namedCreate
	| class |
	class := self create: arguments.
	^(self describeCreated: class) at: 'after' put: (CliBridgeDefinition describe: class in: catalog); yourself!

deleteClass
	| class name |
	class := self set editableClassNamed: (arguments word: 'class').
	name := catalog nameOf: class.
	((arguments has: 'expectHash') and: [(arguments text: 'expectHash') ~= (self digest ofClass: class)])
		ifTrue: [self refuse: 'CONFLICT' because: name, ' has changed since it was read'].
	set add: (CliBridgeArguments on: (self change: 'class' of: (arguments word: 'class'))).
	self applySet.
	^self object at: 'deleted' put: 'class'; at: 'name' put: name; yourself!

plainComment
	^(arguments has: 'base64') ifTrue: [self changeComment: self decodedText] ifFalse: [self describeComment]!

setComment
	^self changeComment: (arguments text: 'comment')! !

!CliBridgeEditCommands methodsFor: 'private'!

set
	set isNil ifFalse: [^set].
	set := request newSet: (CliBridgeArguments on: Dictionary new).
	(arguments has: 'id') ifTrue: [set identifyAs: arguments id].
	^set!

applySet
	set apply.
	catalog := set catalog.
	request beside: 'changes' put: set describe!

applyToMethod
	self applySet.
	^set changes first method referenceIn: catalog!

withAfter: aReply
	^aReply at: 'after' put: (set changes first method describeIn: catalog); yourself!

edit: aString
	self addEdit: arguments source: aString.
	^self applyToMethod at: 'wasNew' put: set changes first wasNew; yourself!

addEdit: someArguments source: aString
	self add: 'method' from: someArguments after: ((self stateWith: 'text' as: aString)
		at: 'protocol' put: (someArguments at: 'protocol');
		at: 'package' put: (someArguments at: 'package');
		yourself)!

add: aKind from: someArguments after: aState
	| change |
	change := self change: aKind of: (someArguments word: 'class').
	#('side' 'selector' 'allowUndeclared') do: [:each | change at: each put: (someArguments at: each)].
	(someArguments mentions: 'expect') ifTrue: [
		change at: 'before' put: ((someArguments has: 'expect')
			ifTrue: [self stateWith: 'text' as: (someArguments text: 'expect')]
			ifFalse: [nil])].
	change at: 'after' put: aState.
	^self set add: (CliBridgeArguments on: change)!

change: aKind of: aClassName
	^Dictionary new
		at: 'kind' put: aKind;
		at: 'class' put: aClassName;
		at: 'before' put: (self stateWith: 'unknown' as: true);
		yourself!

stateWith: aName as: aValue
	^Dictionary new at: aName put: aValue; yourself!

create: someArguments
	| change |
	change := self set add: (CliBridgeArguments on: ((self change: 'class' of: nil)
		at: 'after' put: (self stateWith: 'definition' as: someArguments values);
		at: 'allowUndeclared' put: true;
		yourself)).
	change beCreation.
	self applySet.
	^change subject!

describeCreated: aClass
	^self object
		at: 'created' put: true;
		at: 'name' put: (catalog nameOf: aClass);
		at: 'superclass' put: (CliBridgeDefinition superclassOf: aClass in: catalog);
		at: 'category' put: (self platform categoryOf: aClass);
		yourself!

changeComment: aString
	self add: 'comment' from: arguments after: (self stateWith: 'text' as: aString).
	self applySet.
	^self describeComment at: 'updated' put: true; yourself!

describeComment
	^self object
		at: 'class' put: (catalog nameOf: self targetClass);
		at: 'comment' put: (CliBridgeDefinition commentOf: self targetClass);
		yourself! !
