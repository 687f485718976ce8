package original

import (
	_ "embed"
	"testing"

	"clibridge/internal/testrig"
)

//go:embed inimage.st
var inImage string

// StartInImage starts GNU Smalltalk with a small server that has the original's variables and evaluates for real, so
// that it can be upgraded. It requires the key, and gives its port.
func StartInImage(t testing.TB, key string) (port int) {
	t.Helper()
	home := testrig.NewImageHome(t, testrig.GNU)
	return home.Run([]string{
		"PackageLoader fileInPackage: 'Sockets'", home.Load(inImage), home.Report("(CliBridge startWithKey: '" + key + "') port printString"),
	}).AwaitPort()
}
