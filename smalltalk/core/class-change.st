CliBridgeChange subclass: #CliBridgeClassChange
	instanceVariableNames: 'subject before after isCreation redefinition oldName'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeClassChange comment: 'Creates, redefines, renames or deletes a class. A class that is deleted stays whole, out of
sight, so that a rollback or a revert brings back the very class with its instances.'!

!CliBridgeClassChange methodsFor: 'initialization'!

initialize
	isCreation := false!

beCreation
	"CREATECLASS never redefines."
	isCreation := true! !

!CliBridgeClassChange methodsFor: 'accessing'!

subject
	^subject! !

!CliBridgeClassChange methodsFor: 'applying'!

apply
	(isCreation or: [(arguments has: 'before') not and: [arguments has: 'after']]) ifTrue: [^self create].
	(set classNamedOrNil: (arguments word: 'class')) isNil ifTrue: [
		((arguments has: 'before') and: [self expectsAnything not]) ifTrue: [(self conflictWith: nil) throw].
		(arguments has: 'after') ifTrue: [^self create]].
	subject := self findClass.
	before := CliBridgeClassState of: subject in: set catalog.
	(arguments has: 'after') ifFalse: [before methods: (set edits allOf: subject)].
	(self expectsAnything or: [(arguments has: 'before') and: [before matches: (self definitionIn: 'before')]])
		ifFalse: [(self conflictWith: before describe) throw].
	(arguments has: 'after') ifTrue: [self redefine] ifFalse: [self delete]!

checkAtEnd
	redefinition isNil ifFalse: [redefinition checkNames]!

checkUsers
	"These come last, so that nobody forces a change that is then refused for another reason."
	redefinition isNil ifFalse: [set leftovers nameChecks checkOnce. self checkLostValues].
	(oldName isNil or: [self isForced]) ifFalse: [self checkUsersOfOldName].
	set leftovers lendNameOf: subject!

checkLostValues
	| lots unmigrated |
	lots := set values lostBy: self.
	(lots isEmpty or: [before isNil]) ifFalse: [self keep: lots].
	lots := lots select: [:each | each size > 0].
	lots isEmpty ifTrue: [^self].
	unmigrated := lots reject: [:each | set hasMigrated: each].
	(self isForced or: [unmigrated isEmpty]) ifFalse: [self needsForce: (CliBridgeValues describe: unmigrated)].
	set warn: self target, ': ', (CliBridgeValues describe: lots), '. The image keeps them for a revert.'.
	set migration noteDropped: unmigrated!

checkUsersOfOldName
	| users |
	users := set leftovers usersOf: oldName.
	users isEmpty ifFalse: [self needsForce: 'The name ', oldName, ' is still used by ', (CliBridgeLeftovers list: users)]!

needsForce: aString
	(CliBridgeRefusal code: 'REFUSED' message: aString) at: 'needsForce' put: true; throw! !

!CliBridgeClassChange methodsFor: 'describing'!

describeBefore
	^(before ifNil: [^nil]) describe!

describeAfter
	^(after ifNil: [^nil]) describe!

whyIrreversible
	after isNil ifFalse: [^nil].
	(self platform canRelinkClasses not and: [set leftovers hasValuesOf: subject])
		ifTrue: [^'its instances and the values of its class-side variables would not come back'].
	^before whyIrreversible! !

!CliBridgeClassChange methodsFor: 'creating'!

create
	| wanted definition |
	isCreation := true.
	wanted := self definitionIn: 'after'.
	subject := self takeSaved.
	((arguments flag: 'makeNameSpace') or: [subject notNil]) ifTrue: [self makeNameSpacesFor: wanted].
	definition := CliBridgeDefinition forNewClass: wanted in: set.
	((subject isKindOf: Behavior) and: [self subjectName == definition name])
		ifTrue: [self restoreAs: definition]
		ifFalse: [self define: definition].
	className := set catalog fullNameOf: subject.
	(self platform isSystemClass: subject) ifTrue: [self server history systemClasses add: className].
	set comment: subject with: (CliBridgeSource
		fromText: (wanted text: 'comment' ifAbsent: '')
		exact: (wanted text: 'commentExact' ifAbsent: '')).
	(wanted objects: 'methods') do: [:each | self addMethod: each].
	after := CliBridgeClassState of: subject in: set catalog.
	after methods: (set edits allOf: subject)!

define: aDefinition
	set transaction onRollback: [aDefinition removeClass].
	subject := set
		step: [self platform inPackage: aDefinition package for: nil selector: nil do: [self platform define: aDefinition]]
		orSay: 'Cannot create ', aDefinition name.
	set noteCreated: subject.
	set leftovers nameChecks noteNewNameOf: subject!

restoreAs: aDefinition
	"Its methods are compiled anew, because the names in them have had other bindings meanwhile."
	set transaction freezeApplication.
	set step: [
		self platform link: subject in: aDefinition nameSpace category: aDefinition category.
		set transaction onRollback: [self platform unlink: subject]].
	set noteRestored: subject.
	redefinition := CliBridgeRedefinition of: subject for: self.
	(set edits allOf: subject) do: [:each | set edits add: ((each nextFor: self) remove; yourself)].
	redefinition changeTo: aDefinition renaming: Dictionary new!

addMethod: aMethodShape
	| selector |
	selector := [self selectorIn: aMethodShape textIn: 'source' namedIn: aMethodShape] on: CliBridgeRefusal do: [:refusal |
		^set problems add: refusal target: self target source: (aMethodShape text: 'source') change: self].
	set edits add: (self
		edit: ((set edits at: (CliBridgeMethod named: selector side: aMethodShape side of: subject)) nextFor: self)
		toBe: aMethodShape
		textIn: 'source')!

makeNameSpacesFor: wanted
	| path |
	path := CliBridgeDefinition pathIn: wanted.
	1 to: path size - 1 do: [:size |
		(self platform nameSpaceAt: (path copyFrom: 1 to: size)) isNil
			ifTrue: [self makeNameSpace: (path at: size) in: (self platform nameSpaceAt: (path copyFrom: 1 to: size - 1))]]!

makeNameSpace: aName in: aNameSpace
	| made |
	(aName first isUppercase and: [(self platform does: aNameSpace define: aName asSymbol) not])
		ifFalse: [self refuse: 'REFUSED' because: 'Cannot make a name space named ', aName].
	set step: [
		made := self platform makeNameSpace: aName asSymbol in: aNameSpace.
		set transaction
			onRollback: [self platform removeNameSpaceIfEmpty: made];
			onCommit: [self server history nameSpaces add: made]]! !

!CliBridgeClassChange methodsFor: 'redefining'!

redefine
	| definition saved |
	self platform canChangeClasses ifFalse: [self refuse: 'UNSUPPORTED' because: 'This image cannot change a class in place'].
	definition := CliBridgeDefinition for: subject from: (self definitionIn: 'after') in: set.
	saved := self takeSaved.
	(saved isNil or: [saved isKindOf: Behavior]) ifFalse: [set values offer: saved].
	set leftovers nameChecks noteScopeOf: subject.
	redefinition := CliBridgeRedefinition of: subject for: self.
	redefinition changeTo: definition renaming: self renamedVariables.
	(saved isNil or: [saved isKindOf: Behavior]) ifFalse: [saved do: [:each | self warnOfNewcomersTo: each]].
	definition name == self subjectName ifFalse: [self renameTo: definition name].
	after := CliBridgeClassState of: subject in: set catalog!

warnOfNewcomersTo: someValues
	set leftovers nameChecks warnLater: [
		someValues pathToNewcomer isNil ifFalse: [
			'Instances of ', (CliBridgeCatalog labelOf: someValues behavior), ' that were made while ', someValues name,
				' was gone have nil in it. A repair can fill it.']]!

renameTo: aSymbol
	"Code that was entered under the new name goes on finding the class after a rollback."
	| wasAwaited |
	wasAwaited := Undeclared includesKey: aSymbol.
	(self platform isSystemClass: subject) ifTrue: [redefinition refuseSystemClass].
	oldName := self subjectName.
	set transaction freezeApplication.
	set leftovers noteName: oldName of: subject.
	set leftovers nameChecks noteNewNameOf: subject.
	set
		step: [
			self platform rename: subject to: aSymbol.
			set transaction onRollback: [
				self platform rename: subject to: oldName.
				wasAwaited ifFalse: [self platform release: aSymbol to: subject]]]
		orSay: 'Cannot rename ', oldName!

renamedVariables
	| names given |
	names := Dictionary new.
	given := (self sent: 'renamed') ifNil: [^names].
	given values keysDo: [:each | names at: each put: (given word: each)].
	^names! !

!CliBridgeClassChange methodsFor: 'deleting'!

delete
	| nameSpace |
	self checkIsNotOfSystem.
	(subject allSubclasses detect: [:each | set isLive: each] ifNone: [nil]) isNil
		ifFalse: [self refuse: 'REFUSED' because: 'Cannot delete class with subclasses: ', (set catalog nameOf: subject)].
	nameSpace := self platform spaceOf: subject.
	self warnOfPoolUsers.
	set edits forgetClass: subject for: self.
	set leftovers noteName: self subjectName of: subject.
	self platform canRelinkClasses
		ifTrue: [self unlinkFrom: nameSpace category: (self platform categoryOf: subject)]
		ifFalse: [set transaction onCommit: [self removeForGood]].
	set noteDeleted: subject.
	set transaction onCommit: [self removeIfMade: nameSpace]!

warnOfPoolUsers
	| users |
	(self platform classVariablesOf: subject) isEmpty ifTrue: [^self].
	users := ((CliBridgeReferences in: set catalog) toVariablesOfPool: subject) collect: [:each | each key label].
	users isEmpty ifFalse: [set warn: self target, ' is gone, but its variables are still used, as a pool, by ', (CliBridgeLeftovers list: users), '.']!

checkIsNotOfSystem
	"Even a dry run takes the name away for a while, and the bridge could not go on without it."
	((self platform isSystemClass: subject) and: [(self server history systemClasses includes: (set catalog fullNameOf: subject)) not])
		ifTrue: [(CliBridgeRedefinition of: subject for: self) refuseSystemClass]!

unlinkFrom: aNameSpace category: aString
	set transaction freezeApplication.
	set step: [
		self platform unlink: subject.
		set transaction onRollback: [self platform link: subject in: aNameSpace category: aString]].
	self keep: subject!

removeForGood
	self platform inPackage: nil for: subject selector: nil do: [self platform remove: subject keepingBinding: true]!

removeIfMade: aNameSpace
	| made outer |
	made := self server history nameSpaces.
	(made includes: aNameSpace) ifFalse: [^self].
	outer := (self platform removeNameSpaceIfEmpty: aNameSpace) ifNil: [^self].
	made remove: aNameSpace ifAbsent: [nil].
	self removeIfMade: outer! !

!CliBridgeClassChange methodsFor: 'private'!

subjectName
	^self platform symbolOf: subject!

definitionIn: aStateName
	^CliBridgeArguments on: ((self sent: aStateName) at: 'definition')!

keep: anObject
	| key |
	set isDryRun ifTrue: [^self].
	key := self server history newKey.
	before key: key.
	set transaction onCommit: [self server history keep: anObject at: key for: set number]!

takeSaved
	| key saved |
	key := ((self sent: 'after') text: 'undoToken' ifAbsent: nil) ifNil: [^nil].
	saved := self server history savedAt: key.
	saved isNil ifTrue: [set warn: self target, ': this image no longer has the values that were taken away; only the code is back.'].
	set transaction onCommit: [self server history forget: key].
	^saved! !
