package smalltalk

import (
	"fmt"
	"slices"
	"strings"
)

// Dialect names a Smalltalk that the server runs in.
type Dialect string

// The dialects that have an adapter.
const (
	VisualWorks Dialect = "visualworks"
	GNU         Dialect = "gnu"
	Squeak      Dialect = "squeak"
)

// adapter is what Go knows of a dialect. Its Smalltalk sources are in the folder of the dialect's name.
type adapter struct {
	dialect       Dialect
	platformClass string
	lineEnd       string
	define        func(class) string
	// load is the Smalltalk that loads a file, with %s for its path as a string literal, and readies the key.
	load string
	// startAdvice is what else a user must do for the bridge to answer.
	startAdvice string
	// loadText is the Smalltalk that files in the string in the variable text, whose lines end in textLineEnd.
	loadText    string
	textLineEnd byte
	// versionMark is a word in what `Smalltalk version` answers.
	versionMark string
}

// loadInStore forces the bridge's package, or Store would ask before it adds a method to one that is unchanged.
const loadInStore = "('Store.Registry' asQualifiedReference valueOrDo: [nil]) ifNil: [text readStream fileIn] ifNotNil: [:registry | " +
	"'Store.Policies' asQualifiedReference value packagePolicy " +
	"forcePackage: ((registry containingPackageForClass: (Root.Smalltalk at: #CliBridge)) ifNil: [registry nullPackage]) " +
	"while: [text readStream fileIn]]"

// adapters is the one table of dialects.
var adapters = []adapter{
	{
		dialect: VisualWorks, platformClass: "CliBridgeVisualWorksPlatform", lineEnd: "\n", define: class.inNameSpace,
		load:     "%s asFilename fileIn.\n",
		loadText: loadInStore, textLineEnd: '\r', versionMark: "VisualWorks",
	},
	{
		dialect: GNU, platformClass: "CliBridgeGnuPlatform", lineEnd: "\n", define: class.classic,
		load: "FileStream fileIn: %s.\n",
		startAdvice: "At its prompt gst runs no other process, and after a script it quits. Unless your program keeps it running, end with:\n\n" +
			"  Processor activeProcess suspend.\n",
		loadText: "text readStream fileIn", textLineEnd: '\n', versionMark: "GNU",
	},
	{
		dialect: Squeak, platformClass: "CliBridgeSqueakPlatform", lineEnd: "\r", define: class.classic,
		// Squeak can neither read the environment nor make a secure key. An empty answer is refused.
		load: "(FileStream readOnlyFileNamed: %s) fileIn.\n" +
			"(Smalltalk at: #CliBridge) apiKey: (FillInTheBlank requestPassword: 'Key for the bridge').\n",
		// A stream's own fileIn draws a progress bar.
		loadText: "text := ReadStream on: text. [text skipSeparators. text atEnd] whileFalse: [(text peekFor: $!) " +
			"ifTrue: [(Compiler evaluate: text nextChunk) scanFrom: text] ifFalse: [Compiler evaluate: text nextChunk]]",
		textLineEnd: '\r', versionMark: "Squeak",
	},
}

// DialectNames lists the dialects, VisualWorks first.
func DialectNames() []string {
	names := make([]string, len(adapters))
	for at, adapter := range adapters {
		names[at] = string(adapter.dialect)
	}
	return names
}

func adapterOf(d Dialect) (adapter, error) {
	at := slices.Index(DialectNames(), strings.ToLower(string(d)))
	if at < 0 {
		return adapter{}, fmt.Errorf("unknown dialect %q: use one of %s", d, strings.Join(DialectNames(), ", "))
	}
	return adapters[at], nil
}

// ParseDialect reads the name of a dialect in any letter case.
func ParseDialect(name string) (Dialect, error) {
	adapter, err := adapterOf(Dialect(name))
	return adapter.dialect, err
}

// LoadInstructions returns the Smalltalk lines that load the file-in at path and start the bridge with a key.
// They can be evaluated together, although the class CliBridge does not exist when they are compiled.
// For an unknown dialect, it returns a Smalltalk comment that says so.
func LoadInstructions(d Dialect, path string, port int) string {
	adapter, err := adapterOf(d)
	if err != nil {
		return `"` + strings.ReplaceAll(err.Error(), `"`, `'`) + "\"\n"
	}
	quoted := "'" + strings.ReplaceAll(path, "'", "''") + "'"
	return fmt.Sprintf(adapter.load, quoted) + fmt.Sprintf("(Smalltalk at: #CliBridge) startWithAuthOn: %d.\n", port)
}

// StartAdvice says what a user must do after [LoadInstructions] for the bridge to answer. For most dialects it is empty.
func StartAdvice(d Dialect) string {
	adapter, _ := adapterOf(d)
	return adapter.startAdvice
}
