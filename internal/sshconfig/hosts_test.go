package sshconfig

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestHostsListsThePlainAliasesOfEveryFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"more":   "Host \"quoted\" b\r\nMatch all\r\nHOST=c # not this\r\n",
		"config": "Host a b *.test !x w?b\nInclude " + filepath.Join(dir, "more") + "\nHost d",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := Hosts(filepath.Join(dir, "config")), []string{"a", "b", "d", "quoted", "c"}; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
