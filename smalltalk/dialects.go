package smalltalk

import (
	"cmp"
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

// Default is the dialect that is assumed where none is named. The original server was written for it.
const Default = VisualWorks

// Format is a kind of source file.
type Format string

// The formats that the dialects write.
const (
	Chunks   Format = "chunks"
	XML      Format = "XML"
	Brackets Format = "brackets" // It comes with $<13>, ##(...), and chunks that do not double an exclamation mark.
)

// Traits tell other packages how a dialect differs. The zero value has the syntax that most dialects share.
type Traits struct {
	// Format is that of its own file-outs.
	Format Format
	// LineEnd ends the lines of its strings.
	LineEnd string
	// NoNameSpaces also means that a period always ends a statement.
	NoNameSpaces bool
	// UnderscoreAssigns holds even inside a word. UnderscoreQualifies allows _.Name.
	UnderscoreAssigns, UnderscoreQualifies bool
	// HasPackages is for packages that are not class categories.
	HasPackages bool
	// HasBindings is for imports, private classes, and shared variables with flags and initializers.
	HasBindings bool
	// Indexed has its words for classes with indexed objects, bytes and words.
	Indexed [3]string
	// InNameSpace, if set, evaluates the first string in the name space that the second names.
	InNameSpace string

	// The rest is for verify. SampleShape uses each part of a class's shape, and SnapshotNotice has the messages that the
	// adapter gets around a save. UnhandledError is the class that reports one, and UnhandledSetter gives it the error.
	SampleShape, SnapshotNotice, UnhandledError, UnhandledSetter string
	NoDecompiler                                                 bool
}

// adapter is what Go knows of a dialect. Its Smalltalk sources are in the folder of the dialect's name.
type adapter struct {
	Traits
	dialect       Dialect
	platformClass string
	lineEnd       string
	define        func(class) string
	// load is the Smalltalk that loads a file, with %s for its path as a string literal, and readies the key.
	load string
	// startAdvice is what else a user must do for the bridge to answer.
	startAdvice string
	// loadText is the Smalltalk that files in the string in the variable text.
	loadText string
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
		loadText: loadInStore, versionMark: "VisualWorks",
		Traits: Traits{
			Format: XML, LineEnd: "\r", UnderscoreQualifies: true, HasPackages: true, HasBindings: true, Indexed: [3]string{"objects", "bytes"},
			SampleShape:    "indexed: objects; imports: private Kernel.*",
			SnapshotNotice: "update: #aboutToSnapshot with: nil from: nil; update: #finishedSnapshot with: nil from: nil",
		},
	},
	{
		dialect: GNU, platformClass: "CliBridgeGnuPlatform", lineEnd: "\n", define: class.classic,
		load: "FileStream fileIn: %s.\n",
		startAdvice: "At its prompt gst runs no other process, and after a script it quits. Unless your program keeps it running, end with:\n\n" +
			"  Processor activeProcess suspend.\n",
		loadText: "text readStream fileIn", versionMark: "GNU",
		Traits: Traits{
			Format: Brackets, LineEnd: "\n", Indexed: [3]string{"pointer", "byte", "word"},
			InNameSpace: "CliBridgePlatform current evaluate: %s inNameSpace: %s",
			SampleShape: "indexed: pointer; pools: SystemExceptions", SnapshotNotice: "update: #aboutToSnapshot; update: #finishedSnapshot",
			UnhandledError: "SystemExceptions.UnhandledException", UnhandledSetter: "originalException:", NoDecompiler: true,
		},
	},
	{
		dialect: Squeak, platformClass: "CliBridgeSqueakPlatform", lineEnd: "\r", define: class.classic,
		// Squeak can neither read the environment nor make a secure key. An empty answer is refused.
		load: "(FileStream readOnlyFileNamed: %s) fileIn.\n" +
			"(Smalltalk at: #CliBridge) apiKey: (FillInTheBlank requestPassword: 'Key for the bridge').\n",
		// A stream's own fileIn draws a progress bar.
		loadText: "text := ReadStream on: text. [text skipSeparators. text atEnd] whileFalse: [(text peekFor: $!) " +
			"ifTrue: [(Compiler evaluate: text nextChunk) scanFrom: text] ifFalse: [Compiler evaluate: text nextChunk]]",
		versionMark: "Squeak",
		Traits: Traits{
			Format: Chunks, LineEnd: "\r", NoNameSpaces: true, UnderscoreAssigns: true, Indexed: [3]string{"variable", "bytes", "words"},
			SampleShape: "indexed: variable; pools: TextConstants", SnapshotNotice: "class shutDown: false; startUp: false",
			UnhandledError: "UnhandledError", UnhandledSetter: "exception:",
		},
	},
}

// Traits gives the dialect's row. For an unknown dialect it is empty.
func (d Dialect) Traits() *Traits {
	if at := slices.IndexFunc(adapters, func(each adapter) bool { return each.dialect == d }); at >= 0 {
		return &adapters[at].Traits
	}
	return &Traits{}
}

// IndexedKind translates any dialect's word for a kind of indexed class. One that this dialect lacks stays as it is.
func (t *Traits) IndexedKind(word string) string {
	if word == "" || word == "none" || word == "normal" {
		return ""
	}
	for _, adapter := range adapters {
		if at := slices.Index(adapter.Indexed[:], word); at >= 0 {
			return cmp.Or(t.Indexed[at], word)
		}
	}
	return word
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
