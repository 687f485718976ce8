package smalltalk_test

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"clibridge/internal/testrig"
	"clibridge/smalltalk"
)

const (
	fullKey = `k'e"y\!~0123456789`
	readKey = "only-reading"
)

type namedCheck struct {
	name string
	run  func(server)
}

// runChecks runs checks in turn on one image of each kind, which must still answer after each.
func runChecks(t *testing.T, runtimes []testrig.Runtime, checks []namedCheck) {
	t.Parallel()
	if testrig.RunsAll {
		runtimes = testrig.Runtimes
	}
	onEach(t, runtimes, func(t *testing.T, runtime testrig.Runtime) {
		chosen := slices.DeleteFunc(slices.Clone(checks), func(check namedCheck) bool {
			return runtime == testrig.SqueakDeployed && !aboutSource.MatchString(check.name)
		})
		if len(chosen) == 0 {
			return
		}
		image := testrig.StartImage(t, runtime, testrig.ImageOptions{Key: fullKey, ReadOnlyKey: readKey, SUnit: true})
		for _, check := range append(chosen, namedCheck{"nothing is left behind", checkNothingIsLeftBehind}) {
			t.Run(check.name, func(t *testing.T) { check.run(serverAt(t, runtime, image.Port, fullKey)) })
			serverAt(t, runtime, image.Port, fullKey).evaluatesTo("3 + 4", "7")
		}
	})
}

// aboutSource picks the checks that could go otherwise in an image with no sources file.
var aboutSource = regexp.MustCompile(`plain|HELLO|failures|frames|edits|source|class|references|digest|tests|apply|set |variables|names`)

var dialects = []testrig.Runtime{testrig.GNU, testrig.Squeak}

// onEach runs the subtests side by side however few processors there are, since they mostly wait for deadlines.
func onEach(t *testing.T, runtimes []testrig.Runtime, test func(*testing.T, testrig.Runtime)) {
	var group sync.WaitGroup
	for _, runtime := range runtimes {
		group.Go(func() { t.Run(string(runtime), func(t *testing.T) { test(t, runtime) }) })
	}
	group.Wait()
}

func TestParseDialect(t *testing.T) {
	if got, err := smalltalk.ParseDialect("VisualWorks"); got != smalltalk.VisualWorks || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := smalltalk.ParseDialect("core"); err == nil || !strings.Contains(err.Error(), "squeak") {
		t.Errorf("the error should list the dialects: %v", err)
	}
	if _, err := smalltalk.FileIn("pharo"); err == nil {
		t.Error("a file-in for an unknown dialect")
	}
}
