package tunnel

import (
	"errors"
	"strings"
	"testing"
	"time"

	"clibridge/internal/login"
)

// wantFailure requires an *Error at the hop and stage, with each phrase in its text or hint, and returns both.
func wantFailure(t testing.TB, err error, hop string, stage login.Stage, phrases ...string) string {
	t.Helper()
	failure, ok := errors.AsType[*login.Error](err)
	if !ok || !strings.HasPrefix(failure.Hop+" ", hop+" ") || failure.Stage != stage {
		t.Fatalf("want a failure of %s at stage %q, got: %v", hop, stage, err)
	}
	text := failure.Error() + "\n" + failure.Hint()
	wantPhrases(t, text, phrases...)
	return text
}

func wantConfigError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	mistake, ok := errors.AsType[*login.ConfigError](err)
	if !ok {
		t.Fatalf("want a ConfigError with %q, got: %v", phrases, err)
	}
	wantPhrases(t, mistake.Error()+"\n"+mistake.Hint(), phrases...)
}

func wantPhrases(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func wantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}
