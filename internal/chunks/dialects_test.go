package chunks_test

import (
	"testing"

	"clibridge/internal/chunks"
	"clibridge/smalltalk"
)

func TestEveryDialectAndNoOtherHasAWriter(t *testing.T) {
	for _, name := range smalltalk.DialectNames() {
		if _, err := chunks.New(smalltalk.Dialect(name)); err != nil {
			t.Error(err)
		}
	}
	if _, err := chunks.New("pharo"); err == nil {
		t.Error("an unknown dialect was taken for another")
	}
}
