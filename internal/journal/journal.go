// Package journal keeps the durable record of everything that was sent to change or evaluate.
//
// This machine has one file of JSON lines for each profile, and the image's host has a history of everybody's requests.
// A scan joins the two. docs/journal.md gives the formats.
package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"clibridge/internal/code"

	"github.com/gofrs/flock"
)

const (
	formatVersion = 2
	lockWait      = 10 * time.Second
)

// record is one line: the beginning of a request, or its outcome.
type record struct {
	Version int `json:"v"`
	// Last is the highest ID so far, so that a writer needs only the last line.
	Last    int           `json:"last"`
	ID      int           `json:"id"`
	Time    time.Time     `json:"time"`
	Address string        `json:"address,omitempty"`
	Reverts int           `json:"reverts,omitempty"`
	Scratch bool          `json:"scratch,omitempty"`
	Entry   *code.Entry   `json:"entry,omitempty"`
	Outcome *code.Outcome `json:"outcome,omitempty"`
	// Provisional marks a request whose number counts only once the host has confirmed it.
	Provisional bool            `json:"provisional,omitempty"`
	Promotion   *code.Promotion `json:"promotion,omitempty"`
}

// Journal is the record of one image. Several goroutines and processes may write it at once.
type Journal struct {
	// Host may be nil. Profiles, if set, names all that there are, so that one that was renamed finds its file.
	Host     Host
	Profiles func() []string

	path    string
	address func(context.Context) (string, error)
	logger  *slog.Logger
	// writing keeps this process's writers in a queue, so that only one polls the file lock.
	writing chan struct{}
}

// New gives the journal of a profile, and does no I/O. Address tells where the profile leads.
func New(folder, profile string, address func(context.Context) (string, error), logger *slog.Logger) *Journal {
	return &Journal{
		path: filepath.Join(folder, fileName(profile)), address: address, logger: logger, writing: make(chan struct{}, 1),
	}
}

// fileName keeps names apart, and inside the folder, on file systems that ignore letter case too.
func fileName(profile string) string {
	var name strings.Builder
	name.WriteString("journal-")
	for _, char := range []byte(profile) {
		if strings.IndexByte("abcdefghijklmnopqrstuvwxyz0123456789-_", char) >= 0 {
			name.WriteByte(char)
		} else {
			fmt.Fprintf(&name, "%%%02X", char)
		}
	}
	return name.String() + ".jsonl"
}

// Path is the journal's file.
func (j *Journal) Path() string { return j.path }

// Address tells where the profile leads now.
func (j *Journal) Address(ctx context.Context) (string, error) { return j.address(ctx) }

// CheckWritable does all that a write does, but for adding a record.
func (j *Journal) CheckWritable() error {
	file, err := j.open()
	if err != nil {
		return err
	}
	defer file.Close()
	return j.locked(func() error {
		_, _, err := readTail(file)
		return err
	})
}

func (j *Journal) open() (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(j.path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(j.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
}

// append writes a record. If that has no ID, it gets the next one, and numbered is told before any reader can see it.
// The sync is outside the lock, so writers share it.
func (j *Journal) append(next record, numbered func(id int)) (int, error) {
	file, err := j.open()
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if err := j.locked(func() error { return write(file, &next, numbered) }); err != nil {
		return 0, err
	}
	if err := file.Sync(); err != nil {
		return 0, err
	}
	if next.ID == 1 {
		return next.ID, syncFolder(filepath.Dir(j.path))
	}
	return next.ID, nil
}

func write(file *os.File, next *record, numbered func(id int)) error {
	last, torn, err := readTail(file)
	if err != nil {
		return err
	}
	if next.ID == 0 {
		next.ID = last + 1
		numbered(next.ID)
	}
	next.Version, next.Last, next.Time = formatVersion, max(last, next.ID, next.Last), time.Now().UTC().Truncate(time.Millisecond)
	var line strings.Builder
	if torn {
		line.WriteByte('\n')
	}
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(next); err != nil {
		return err
	}
	_, err = file.WriteString(line.String())
	return err
}

func (j *Journal) locked(work func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	busy := fmt.Errorf("%s has been locked for %v", j.path, lockWait)
	select {
	case j.writing <- struct{}{}:
		defer func() { <-j.writing }()
	case <-ctx.Done():
		return busy
	}
	lock := flock.New(j.path+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return busy
	} else if err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// syncFolder makes a new file's name as durable as its content. Windows cannot sync a folder.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
