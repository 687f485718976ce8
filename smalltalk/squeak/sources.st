CliBridgeObject subclass: #CliBridgeSqueakSources
	instanceVariableNames: 'reader identity blocks texts'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

CliBridgeSqueakSources comment: 'Reads source by its pointer. The image''s own reader takes a character at a time, drops
leading blanks, and moves the position of files that all processes share.'!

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
	reader := identity := blocks := texts := nil! !

!CliBridgeSqueakSources methodsFor: 'private'!

isShared: aPointer
	^(SourceFiles fileIndexFromSourcePointer: aPointer) = 1!

sharedChunkAt: position
	"The file never changes, and a search reads a few methods from each of many segments. So the latest texts are kept."
	| text |
	reader isNil ifTrue: [reader := ((SourceFiles at: 1) ifNil: [^nil]) readOnlyCopy].
	(texts isNil or: [texts size >= 1000]) ifTrue: [texts := Dictionary new: 1500].
	text := texts at: position ifAbsentPut: [self chunkIn: reader at: position].
	^text copyFrom: ((text findFirst: [:each | each isSeparator not]) max: 1) to: text size!

changedChunkAt: position
	| file before |
	file := (SourceFiles at: 2) ifNil: [^nil].
	before := file position.
	^[self chunkIn: file at: position] ensure: [file position: before]!

chunkIn: aFile at: position
	| size bytes text |
	size := 512.
	[bytes := aFile == reader ifTrue: [self readShared: size at: position] ifFalse: [self read: size at: position from: aFile].
	text := self chunkIn: bytes isWhole: bytes size < size.
	text isNil] whileTrue: [size := size * 4].
	^text!

read: size at: position from: aFile
	"As bytes, past any converter."
	aFile position: position.
	^(aFile isKindOf: MultiByteFileStream) ifTrue: [aFile basicNext: size] ifFalse: [aFile next: size]!

readShared: size at: position
	| text offset block |
	text := ''.
	[text size < size and: [position + text size < reader size]] whileTrue: [
		offset := position + text size.
		block := self blockAt: offset // self blockSize.
		offset := offset \\ self blockSize.
		text := text, (block copyFrom: offset + 1 to: (offset + size - text size min: block size))].
	^text!

blockAt: number
	"Each move in a compressed sources file inflates a segment, so the latest few are kept."
	(blocks isNil or: [blocks size > 32]) ifTrue: [blocks := Dictionary new].
	^blocks at: number ifAbsentPut: [
		self read: (self blockSize min: reader size - (number * self blockSize)) at: number * self blockSize from: reader]!

blockSize
	^20000!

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
