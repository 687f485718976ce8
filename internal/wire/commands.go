package wire

import (
	"fmt"
	"slices"
)

// Access is what a command may do to an image. It decides the read-only rule, retries and journalling.
type Access int

// The zero value is none of these, so a row that leaves its access out is invalid.
const (
	// Read changes nothing. It is retried, allowed on a read-only profile, and not journalled.
	Read Access = iota + 1
	// ReadData changes nothing either, and is retried. But it shows the application's objects, so a read-only profile needs
	// read_data for it, and the image's read-only keys never get it.
	ReadData
	// Control steers another request, and does nothing by itself. It is sent at most once, and not journalled.
	Control
	// Run runs code. It is sent at most once, and journalled with its text.
	Run
	// Change changes code. It is sent at most once, and journalled with the code before and after.
	Change
)

// Form is the way in which a command is written.
type Form int

const (
	// Plain is `NAME word word`, as the original server takes it.
	Plain Form = 1 << iota
	// Named is `CALL NAME {json}`.
	Named
)

// Command is a row of the table.
type Command struct {
	Name   string
	Forms  Form
	Access Access
	// ReadsUpTo makes a plain command a read for as long as it has no more than this many arguments.
	ReadsUpTo int
	// CarriesCode marks a reply with code that may be written back. Only the client's own key is hidden there, as
	// only that one can be put back. In every other reply, all that looks like a key is hidden.
	CarriesCode bool
	// CarriesKey marks a request that is sent only after the server has answered HELLO.
	CarriesKey bool
}

// commands has every command of the server. A test holds it to the list that HELLO gives.
var commands = mustBeValid([]Command{
	{Name: "HELLO", Forms: Plain, Access: Read},
	{Name: "QUIT", Forms: Plain, Access: Read},
	{Name: "PING", Forms: Plain | Named, Access: Read},
	{Name: "CANCEL", Forms: Named, Access: Control},
	{Name: "KEYS", Forms: Named, Access: Read},
	{Name: "SETKEY", Forms: Named, Access: Run, CarriesKey: true},
	{Name: "ACCESS", Forms: Named, Access: Read},
	{Name: "SETACCESS", Forms: Named, Access: Run, CarriesKey: true},

	{Name: "CLASSES", Forms: Plain | Named, Access: Read},
	{Name: "CLASS", Forms: Plain | Named, Access: Read, CarriesCode: true},
	{Name: "METHODS", Forms: Plain | Named, Access: Read},
	{Name: "SOURCE", Forms: Plain | Named, Access: Read, CarriesCode: true},
	{Name: "SOURCES", Forms: Named, Access: Read, CarriesCode: true},
	{Name: "FULLSOURCE", Forms: Plain | Named, Access: Read, CarriesCode: true},
	{Name: "HIERARCHY", Forms: Plain | Named, Access: Read},
	{Name: "MESSAGES", Forms: Plain | Named, Access: Read},
	{Name: "NAMESPACES", Forms: Plain | Named, Access: Read},
	{Name: "GLOBALS", Forms: Plain | Named, Access: Read},

	{Name: "SEARCH", Forms: Plain | Named, Access: Read},
	{Name: "SENDERS", Forms: Plain | Named, Access: Read},
	{Name: "IMPLEMENTORS", Forms: Plain | Named, Access: Read},
	{Name: "REFERENCES", Forms: Named, Access: Read},
	{Name: "PACKAGES", Forms: Named, Access: Read},
	{Name: "PACKAGE", Forms: Named, Access: Read, CarriesCode: true},
	{Name: "LOOKUP", Forms: Named, Access: Read, CarriesCode: true},
	{Name: "BINDINGS", Forms: Named, Access: Read, CarriesCode: true},
	{Name: "USES", Forms: Named, Access: Read, CarriesCode: true},

	{Name: "DIGEST", Forms: Named, Access: Read},
	{Name: "METHODDIGEST", Forms: Named, Access: Read},

	{Name: "PROCESSES", Forms: Named, Access: Read},
	{Name: "FAULTS", Forms: Named, Access: Read},
	{Name: "ERRORS", Forms: Named, Access: Read},
	{Name: "EVAL", Forms: Plain | Named, Access: Run},
	{Name: "EVAL64", Forms: Plain, Access: Run},
	{Name: "INSPECT", Forms: Named, Access: Run},
	{Name: "TESTS", Forms: Named, Access: Run},
	{Name: "DEBUG", Forms: Named, Access: Run},
	{Name: "TRANSCRIPT", Forms: Named, Access: Read},
	{Name: "PROFILE", Forms: Named, Access: Read},
	{Name: "PROFILEEVAL", Forms: Named, Access: Run},
	{Name: "INSTANCES", Forms: Named, Access: Read},
	{Name: "HOLDERS", Forms: Named, Access: Run},
	{Name: "OBJECTS", Forms: Named, Access: ReadData},

	{Name: "EDIT", Forms: Plain | Named, Access: Change, CarriesCode: true},
	{Name: "UNDO", Forms: Plain | Named, Access: Change, CarriesCode: true},
	{Name: "CREATECLASS", Forms: Plain | Named, Access: Change, CarriesCode: true},
	{Name: "DELETE", Forms: Plain, Access: Change, CarriesCode: true},
	{Name: "COMMENT", Forms: Plain, Access: Change, ReadsUpTo: 1, CarriesCode: true},
	{Name: "DELETEMETHOD", Forms: Named, Access: Change, CarriesCode: true},
	{Name: "DELETECLASS", Forms: Named, Access: Change, CarriesCode: true},
	{Name: "SETCOMMENT", Forms: Named, Access: Change, CarriesCode: true},
	{Name: "APPLY", Forms: Named, Access: Change, CarriesCode: true},

	{Name: "CHANGESET", Forms: Named, Access: Change, CarriesCode: true},
	{Name: "STATES", Forms: Named, Access: Read, CarriesCode: true},
	{Name: "STAGE", Forms: Named, Access: Control},
	{Name: "FENCE", Forms: Named, Access: Control},
	{Name: "SAVE", Forms: Named, Access: Run},

	{Name: "HISTORY", Forms: Named, Access: Read, CarriesCode: true},
	{Name: "NOTE", Forms: Named, Access: Run},
	{Name: "ANNOTATE", Forms: Named, Access: Run},
})

// Commands gives the table.
func Commands() []Command { return slices.Clone(commands) }

func mustBeValid(table []Command) []Command {
	for at, row := range table {
		repeats := func(other Command) bool { return other.Name == row.Name && other.Forms&row.Forms != 0 }
		if row.Access == 0 || row.Forms == 0 || slices.ContainsFunc(table[:at], repeats) {
			panic(fmt.Sprintf("wire: the command %q needs one row, with its forms and its access", row.Name))
		}
	}
	return table
}

// lookUp takes a command that is not in the table for one that runs code, which is the safe guess.
func lookUp(name string, form Form) (row Command, known bool) {
	at := slices.IndexFunc(commands, func(row Command) bool { return row.Name == name && row.Forms&form != 0 })
	if at < 0 {
		return Command{Name: name, Forms: form, Access: Run}, false
	}
	return commands[at], true
}
