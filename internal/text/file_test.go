package text

import (
	"strings"
	"testing"
)

func TestReadGuessesNothing(t *testing.T) {
	for content, want := range map[string]string{
		"größe":                      "größe",
		"\uFEFFgröße":                "größe",
		"\xff\xfeg\x00\xf6\x00":      "gö",
		"one\r\ngr\xf6":              "line 2 is not UTF-8 text; save it as UTF-8",
		"\uFEFFone\ntwo\ngr\xf6":     "line 3 is not UTF-8 text; save it as UTF-8",
		strings.Repeat("a", 1<<20+1): "it is over the limit of 1 MiB",
	} {
		got, err := Read(strings.NewReader(content), 1<<20)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%.20q: got %.80q", content, got)
		}
	}
}
