package testrig

import "os"

// RunsAll is true under `make test-all`, which adds what `make test` has no time for.
var RunsAll = os.Getenv("CLIBRIDGE_TEST_ALL") != ""

// GNUFirst is for a test whose work on the other images is covered by quicker tests. It has those only if [RunsAll].
func GNUFirst(others ...Runtime) []Runtime {
	if RunsAll {
		return append([]Runtime{GNU}, others...)
	}
	return []Runtime{GNU}
}
