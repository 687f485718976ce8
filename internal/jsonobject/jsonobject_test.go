package jsonobject

import (
	"strings"
	"testing"
)

func TestWithReplacesTheMemberThatCounts(t *testing.T) {
	object, _ := Parse([]byte(`{"a": 1, "z": 1.50, "a": 2}`))
	got := strings.Join(strings.Fields(string(object.With("a", []byte("3")).With("b", object.Get("a")).JSON())), "")
	if want := `{"a":1,"z":1.50,"a":3,"b":2}`; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}
