package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
)

// linesBackward gives a file's lines that are not blank, from the last to the first. Each stays valid.
func linesBackward(file *os.File) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		info, err := file.Stat()
		if err != nil {
			yield(nil, err)
			return
		}
		var unread []byte // the end of a line whose beginning has not been read yet
		for end, span := info.Size(), int64(4<<10); end > 0; span = max(min(2*span, 256<<10), int64(len(unread))) {
			start := max(0, end-span)
			block := make([]byte, end-start, end-start+int64(len(unread)))
			if _, err := file.ReadAt(block, start); err != nil {
				yield(nil, err)
				return
			}
			lines := bytes.Split(append(block, unread...), []byte("\n"))
			if end = start; start > 0 {
				unread, lines = lines[0], lines[1:]
			} else {
				lines[0] = bytes.TrimPrefix(lines[0], []byte("\ufeff"))
			}
			for _, line := range slices.Backward(lines) {
				if len(bytes.TrimSpace(line)) > 0 && !yield(line, nil) {
					return
				}
			}
		}
	}
}

// itemsOf gives the items that read makes of some lines. Read gives nil for a line that completes none. An error ends them.
func itemsOf[Line string | []byte](lines iter.Seq2[Line, error], read func(Line) (*Item, error)) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for line, err := range lines {
			var item *Item
			if err == nil {
				item, err = read(line)
			}
			if err != nil {
				yield(Item{}, err)
				return
			}
			if item != nil && !yield(*item, nil) {
				return
			}
		}
	}
}

func newerFormat(path string, version int) error {
	return fmt.Errorf("%s has records of format %d, which a newer clibridge wrote; upgrade this one", path, version)
}

// readTail finds the highest ID from the last whole record, and whether the file ends in a torn one.
func readTail(file *os.File) (last int, torn bool, err error) {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return 0, false, err
	}
	var end [1]byte
	if _, err := file.ReadAt(end[:], info.Size()-1); err != nil {
		return 0, false, err
	}
	for line, err := range linesBackward(file) {
		if err != nil {
			return 0, false, err
		}
		var head struct{ V, Last int }
		switch damage := json.Unmarshal(line, &head); {
		case damage == nil && head.V > formatVersion:
			return 0, false, newerFormat(file.Name(), head.V)
		case damage == nil && head.V > 0:
			return head.Last, end[0] != '\n', nil
		}
	}
	return 0, end[0] != '\n', nil
}

// peekID reads a record's ID without decoding it, from where the writer puts it. It gives 0 if it is not there.
func peekID(line []byte) int {
	_, rest, _ := bytes.Cut(line[:min(len(line), 64)], []byte(`,"id":`))
	digits, _, _ := bytes.Cut(rest, []byte(","))
	id, _ := strconv.Atoi(string(digits))
	return id
}
