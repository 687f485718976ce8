package localfile

import (
	"os/user"
	"testing"
)

func TestExpandHome(t *testing.T) {
	account, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", "/elsewhere")
	for path, want := range map[string]string{
		"~": "/elsewhere", "~/a": "/elsewhere/a", "~" + account.Username + "/a": account.HomeDir + "/a", "~no-such-user/a": "~no-such-user/a", "a/~": "a/~",
	} {
		if got := ExpandHome(path); got != want {
			t.Errorf("%s became %s, want %s", path, got, want)
		}
	}
}
