package journal

import (
	"context"
	"os"

	"clibridge/internal/code"
)

// Signer is the recorder for the steps of a task that the journal has as one entry. It writes nothing here, and tells
// the host's history who sends each step, and for which command.
type Signer struct {
	Journal *Journal
	Command string
}

// Begin implements [bridge.Recorder].
func (s Signer) Begin(ctx context.Context, entry code.Entry) (func(code.Outcome), error) {
	if entry.Sender != nil {
		// A history that begins with this step goes on from the numbers that the journal has used.
		recording := Recording{Journal: s.Journal, ID: s.Journal.lastID() + 1}
		*entry.Sender = recording.sender(ctx, code.Entry{Command: s.Command, Text: "(one of its steps)"})
	}
	return func(code.Outcome) {}, nil
}

// lastID is 0 if the file cannot be read.
func (j *Journal) lastID() int {
	file, err := os.Open(j.path)
	if err != nil {
		return 0
	}
	defer file.Close()
	last, _, _ := readTail(file)
	return last
}
