package journal

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// adopt gives a profile that has no journal the one that it had under an earlier name: the newest that belongs to no
// profile now, and whose last entry went to the same address. If that fails, the profile starts afresh.
func (j *Journal) adopt(ctx context.Context) {
	if _, err := os.Stat(j.path); j.Profiles == nil || !errors.Is(err, fs.ErrNotExist) {
		return
	}
	folder := filepath.Dir(j.path)
	files, _ := os.ReadDir(folder)
	profiles := j.Profiles()
	if profiles == nil {
		return
	}
	var newest record
	var found string
	for _, file := range files {
		name := file.Name()
		isInUse := func(profile string) bool { return fileName(profile) == name }
		if !strings.HasPrefix(name, "journal-") || !strings.HasSuffix(name, ".jsonl") || slices.ContainsFunc(profiles, isInUse) {
			continue
		}
		address, err := j.address(ctx)
		if last := lastEntry(filepath.Join(folder, name)); err == nil && last.Address == address && last.Time.After(newest.Time) {
			newest, found = last, filepath.Join(folder, name)
		}
	}
	if found == "" {
		return
	}
	_ = j.locked(func() error {
		if _, err := os.Stat(j.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return os.Rename(found, j.path)
	})
}

// lastEntry gives the last request that had a route.
func lastEntry(path string) record {
	file, err := os.Open(path)
	if err != nil {
		return record{}
	}
	defer file.Close()
	for line := range linesBackward(file) {
		var next record
		if json.Unmarshal(line, &next) == nil && next.Address != "" {
			return next
		}
	}
	return record{}
}
