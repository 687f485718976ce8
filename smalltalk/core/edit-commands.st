CliBridgeCommands subclass: #CliBridgeEditCommands
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeEditCommands comment: 'Commands that change code. Each takes its turn before it looks at anything, so check and
change are one step.'!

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
	^self install: (self checkedEdit: arguments source: self decodedText)!

namedEdit
	| edit |
	edit := self checkedEdit: arguments source: (arguments text: 'source').
	^(self install: edit) at: 'after' put: (edit method describeIn: catalog); yourself!

plainUndo
	| method copy |
	method := self editableMethod.
	copy := (self server undoCopies for: method)
		ifNil: [self refuse: 'NOT_FOUND' because: 'Nothing to undo for ', (catalog labelOf: method behavior), '>>', method selector].
	self expect: arguments toBe: [method version text].
	request transaction willUndo: method.
	self change: [copy restore].
	^(method referenceIn: catalog) at: 'restored' put: true; yourself!

namedUndo
	^self plainUndo at: 'after' put: (self editableMethod describeIn: catalog); yourself!

plainDelete
	^(arguments has: 'selector') ifTrue: [self deleteMethod] ifFalse: [self deleteClass]!

deleteMethod
	| method |
	method := self editableMethod.
	self expect: arguments toBe: [method version text].
	request transaction willChange: method mustExist.
	self change: [method behavior removeSelector: method selector asSymbol].
	^(method referenceIn: catalog) at: 'deleted' put: 'method'; yourself!

apply
	| edits run |
	request transaction.
	run := CliBridgeTestRun for: request reporting: (arguments flag: 'progress').
	run check: (arguments texts: 'tests') in: catalog.
	edits := (arguments objects: 'changes') collect: [:each | self checkedChange: each].
	edits isEmpty ifTrue: [self badRequest: 'Missing argument: changes'].
	edits do: [:edit | self install: edit].
	run add: (arguments texts: 'tests') in: catalog.
	run run; mustPass.
	^self object
		at: 'methods' put: (edits collect: [:edit | edit method describeIn: catalog]);
		at: 'tests' put: run result;
		yourself! !

!CliBridgeEditCommands methodsFor: 'classes'!

plainCreate
	^self describeCreated: (self create: (CliBridgeArguments on: (CliBridgeJsonReader read: self decodedBytes)))!

namedCreate
	| class |
	class := self create: arguments.
	^(self describeCreated: class) at: 'after' put: (CliBridgeDefinition describe: class in: catalog); yourself!

deleteClass
	| class name isReferenced |
	class := self editableClass: arguments.
	name := catalog nameOf: class.
	(catalog subclassesOf: class) isEmpty
		ifFalse: [self refuse: 'REFUSED' because: 'Cannot delete class with subclasses: ', name].
	((arguments has: 'expectHash') and: [(arguments text: 'expectHash') ~= (self digest ofClass: class)])
		ifTrue: [self refuse: 'CONFLICT' because: name, ' has changed since it was read'].
	isReferenced := CliBridgeReferences existTo: class.
	self change: [
		self platform remove: class keepingBinding: isReferenced.
		self server undoCopies forgetClass: class].
	^self object at: 'deleted' put: 'class'; at: 'name' put: name; yourself!

plainComment
	^(arguments has: 'base64') ifTrue: [self changeComment: self decodedText] ifFalse: [self describeComment]!

setComment
	^self changeComment: (arguments text: 'comment')! !

!CliBridgeEditCommands methodsFor: 'private'!

change: aBlock
	^request job uninterruptibly: aBlock!

editableClass: someArguments
	| class |
	request transaction.
	class := catalog classNamed: (someArguments word: 'class').
	(CliBridgeCatalog isBridge: class) ifTrue: [self refuse: 'REFUSED' because: class name asString, ' is part of the bridge'].
	^class!

editableMethod
	^CliBridgeMethod named: (arguments word: 'selector') side: arguments side of: (self editableClass: arguments)!

expect: someArguments toBe: aBlock
	| current expected |
	(someArguments mentions: 'expect') ifFalse: [^self].
	current := aBlock value.
	(someArguments has: 'expect') ifTrue: [expected := CliBridgeText wireLines: (someArguments text: 'expect')].
	(self is: current sameAs: expected) ifTrue: [^self].
	(CliBridgeRefusal code: 'CONFLICT' message: 'The code has changed since it was read')
		at: 'current' put: current;
		throw!

is: aString sameAs: another
	"As the client saw it: what is not valid text in the image has been replaced on the wire."
	(aString isNil or: [another isNil]) ifTrue: [^aString == another].
	^(self platform bytesFrom: aString) = (self platform bytesFrom: another)!

checkedEdit: someArguments source: aString
	| edit |
	edit := CliBridgeEdit of: (self editableClass: someArguments) source: aString with: someArguments.
	self expect: someArguments toBe: [edit method version text].
	^edit checkAllowingUndeclared: (someArguments flag: 'allowUndeclared')!

checkedChange: someArguments
	"Says which of several changes was refused."
	^[self checkedEdit: someArguments source: (someArguments text: 'source')]
		on: CliBridgeRefusal
		do: [:refusal | (self refusal: refusal naming: someArguments) throw]!

refusal: aRefusal naming: someArguments
	| selector |
	selector := (CliBridgeScanner on: (someArguments text: 'source' ifAbsent: '')) readSelector.
	^aRefusal prefixedBy: (someArguments text: 'class' ifAbsent: '?'), '>>', (selector ifNil: ['?']), ': '!

install: anEdit
	| wasNew |
	wasNew := anEdit method exists not.
	request transaction willChange: anEdit method.
	self change: [anEdit install].
	^(anEdit method referenceIn: catalog) at: 'wasNew' put: wasNew; yourself!

create: someArguments
	| definition class |
	request transaction.
	definition := CliBridgeDefinition from: someArguments in: catalog.
	request transaction willCreate: definition.
	class := self define: definition.
	(someArguments text: 'comment' ifAbsent: nil) isNil
		ifFalse: [self comment: class with: (someArguments text: 'comment')].
	(someArguments objects: 'methods') do: [:each |
		self change: [(CliBridgeEdit of: class source: (each text: 'source') with: each) install]].
	catalog := CliBridgeCatalog new.
	^class!

define: aDefinition
	"What is left for the dialect to refuse is a fault of the definition, such as variables in a class of bytes."
	| class failure |
	failure := request job failureOf: [class := self change: [self platform define: aDefinition]].
	failure isNil ifTrue: [^class].
	^self badRequest: 'Cannot create ', aDefinition name asString, ': ', (failure describe at: 'message')!

describeCreated: aClass
	^self object
		at: 'created' put: true;
		at: 'name' put: (catalog nameOf: aClass);
		at: 'superclass' put: (CliBridgeDefinition superclassOf: aClass in: catalog);
		at: 'category' put: (self platform categoryOf: aClass);
		yourself!

changeComment: aString
	| class |
	class := self editableClass: arguments.
	self expect: arguments toBe: [CliBridgeDefinition commentOf: class].
	self comment: class with: aString.
	^self describeComment at: 'updated' put: true; yourself!

comment: aClass with: aString
	self change: [aClass comment: (CliBridgeText imageLines: aString)]!

describeComment
	^self object
		at: 'class' put: (catalog nameOf: self targetClass);
		at: 'comment' put: (CliBridgeDefinition commentOf: self targetClass);
		yourself! !
