CliBridgeObject subclass: #CliBridgeSqueakSources
	instanceVariableNames: 'reader identity'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakSources comment: 'Reads source by its pointer. The image''s own reader takes a character at a time, drops leading blanks, and moves
the position of files that all processes share.'!

!CliBridgeSqueakSources methodsFor: 'reading'!

textAt: aPointer
	"Nil when the file is not there."
	| position text |
	aPointer = 0 ifTrue: [^nil].
	position := SourceFiles filePositionFromSourcePointer: aPointer.
	text := self platform atomically: [
		(self isShared: aPointer) ifTrue: [self sharedChunkAt: position] ifFalse: [self changedChunkAt: position]].
	^text isNil ifTrue: [nil] ifFalse: [self decode: text]!

fingerprintAt: aPointer
	"A position in the sources file, which never changes, stands for the text there."
	(aPointer > 0 and: [self isShared: aPointer]) ifFalse: [^nil].
	identity isNil ifTrue: [
		identity := (self platform hashOf: (FileDirectory localNameFor: SmalltalkImage current sourcesName)) \\ 400000000].
	^aPointer + identity!

close
	reader := identity := nil! !

!CliBridgeSqueakSources methodsFor: 'private'!

isShared: aPointer
	^(SourceFiles fileIndexFromSourcePointer: aPointer) = 1!

sharedChunkAt: position
	reader isNil ifTrue: [reader := ((SourceFiles at: 1) ifNil: [^nil]) readOnlyCopy].
	^(self chunkIn: reader at: position) withoutLeadingBlanks!

changedChunkAt: position
	| file before |
	file := (SourceFiles at: 2) ifNil: [^nil].
	before := file position.
	^[self chunkIn: file at: position] ensure: [file position: before]!

chunkIn: aFile at: position
	| size text |
	size := 512.
	[aFile position: position.
	text := self chunkIn: (self read: size from: aFile) isWhole: position + size >= aFile size.
	text isNil] whileTrue: [size := size * 4].
	^text!

read: size from: aFile
	"As bytes, past any converter."
	^(aFile isKindOf: MultiByteFileStream) ifTrue: [aFile basicNext: size] ifFalse: [aFile next: size]!

chunkIn: aString isWhole: isWhole
	"Up to the first exclamation mark that is not doubled. Nil when more must be read."
	| mark text start end |
	mark := Character value: 33.
	text := WriteStream on: (ByteString new: aString size).
	start := 1.
	[end := aString indexOf: mark startingAt: start.
	(end = 0 or: [end = aString size]) ifTrue: [
		isWhole ifFalse: [^nil].
		end = 0 ifTrue: [end := aString size + 1]].
	text nextPutAll: (aString copyFrom: start to: end - 1).
	end < aString size and: [(aString at: end + 1) = mark]] whileTrue: [
		text nextPut: mark.
		start := end + 2].
	^text contents!

decode: aString
	(self platform indexOfAny: CliBridgeByteSets nonAscii in: aString from: 1) = 0 ifTrue: [^aString].
	^(CliBridgeUtf8 on: aString asByteArray) decoded! !
