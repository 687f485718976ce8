Smalltalk at: #MillSizes put: (Dictionary new at: #Sack put: 50; yourself)!

Object subclass: #Building
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Mills'!

Object subclass: #Stone
	instanceVariableNames: 'wear'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Mills'!

Building subclass: #Mill
	instanceVariableNames: 'turns'
	classVariableNames: 'Count'
	poolDictionaries: 'MillSizes'
	category: 'Mills'!

Mill subclass: #Windmill
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Mills'!

Object subclass: #Agent
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Mills'!

Object subclass: #Miller
	instanceVariableNames: ''
	classVariableNames: 'Worker Rounds Failure Hook'
	poolDictionaries: ''
	category: 'Watch'!

!Miller class methodsFor: 'watching'!

start: aMill
	Rounds := 0.
	Failure := nil.
	Worker := [[aMill run] on: Error do: [:error | Failure := error messageText]] forkAt: Processor userSchedulingPriority!

stop
	Worker isNil ifFalse: [Worker terminate].
	Worker := Hook := nil!

rest
	Rounds := Rounds + 1.
	(Delay forMilliseconds: 5) wait!

state
	| before |
	before := Rounds.
	1 to: 2000 do: [:each |
		Failure isNil ifFalse: [^Failure].
		Rounds > (before + 2) ifTrue: [^'advancing'].
		(Delay forMilliseconds: 5) wait].
	^'stuck'!

hook
	^Hook!

hook: aBlock
	Hook := aBlock! !

!Stone methodsFor: 'grinding'!

grind
	wear := 1!

year
	^1850!

wearByName
	^self instVarNamed: 'wear'! !

!Mill class methodsFor: 'counting'!

clear
	Count := 0!

count
	^Count ifNil: [Count := 0]! !

!Mill methodsFor: 'grinding'!

run
	self class count.
	[true] whileTrue: [
		self bump.
		Stone new grind.
		self isString ifFalse: [self error: 'The inherited method has answered'].
		Count := Count + 1.
		Miller rest]!

isString
	^true!

bump
	turns := 1!

sweep
	^#swept!

sweeper
	^[Count := -1000000. self sweep]!

sack
	^Sack!

byName
	^(Smalltalk at: #Stone) new perform: 'year' asSymbol!

order
	^Agent new deliverFlour! !

!Windmill methodsFor: 'grinding'!

bump
	turns := 2! !

!Agent methodsFor: 'forwarding'!

doesNotUnderstand: aMessage
	^aMessage selector! !

TestCase subclass: #MillTest
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Watch'!

!MillTest methodsFor: 'tests'!

testFails
	Miller state.
	self assert: false! !
