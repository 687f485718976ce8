package smalltalk

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"clibridge/internal/lazy"
)

// Upgrade has the sources with which a running image gets this build's server. First a trial copy with other class names
// is loaded beside the server that is there. Its class CliBridgeTrialInstaller then loads the real one.
type Upgrade struct {
	// Build is as for [Build].
	Build string
	// Trial, Server and EntryPoints are in chunk format. The last two together are the [FileIn].
	Trial, Server, EntryPoints string

	adapter adapter
}

// NewUpgrade gives the sources for a dialect.
func NewUpgrade(d Dialect) (Upgrade, error) {
	p, err := partsOf(d)
	if err != nil {
		return Upgrade{}, err
	}
	installer, installerErr := trialSource("installer", p.adapter.dialect)
	overrides, overridesErr := trialSource("overrides", p.adapter.dialect)
	return Upgrade{
		Build: p.build, Server: p.prelude + p.classes + p.install, EntryPoints: p.entryPoints, adapter: p.adapter,
		Trial: InTrial(p.prelude) + p.adapter.definitionsFirst(installer) + "CliBridgeTrialInstaller current!\n\n" +
			InTrial(p.classes) + overrides + InTrial(p.install+p.entryPoints),
	}, errors.Join(installerErr, overridesErr)
}

// trialSource gives a file of the folder trial, followed by the dialect's own file of that name, if it has one.
func trialSource(name string, d Dialect) (string, error) {
	common, err := sources.ReadFile("trial/" + name + ".st")
	if err != nil {
		return "", err
	}
	own, err := sources.ReadFile("trial/" + name + "-" + string(d) + ".st")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return strings.ReplaceAll(string(common)+"\n"+string(own)+"\n", "\r\n", "\n"), nil
}

// className finds the bridge's class names, but not its category or the texts that begin with that word.
var className = lazy.Compile(`CliBridge([A-Z])|([^'"])CliBridge([^\w-])`)

// InTrial makes code name the classes of the trial copy where it names those of the bridge.
func InTrial(code string) string {
	return className().ReplaceAllString(code, "${2}CliBridgeTrial${1}${3}")
}

// LoadBlock gives a Smalltalk block that files in a text. It is one line, because early servers can evaluate no more.
func (u Upgrade) LoadBlock(text string) string {
	lines := strings.ReplaceAll(strings.ReplaceAll(text, "'", "''"), "\n", "' '")
	return fmt.Sprintf("[| text | text := (#('%s') inject: (WriteStream on: String new) into: [:stream :line | "+
		"stream nextPutAll: line; nextPut: (Character value: %d); yourself]) contents. %s. nil]", lines, u.adapter.LineEnd[0], u.adapter.loadText)
}

// DialectOfVersion tells the dialect from what `Smalltalk version` answers. The original server does not name its
// own. It is written for VisualWorks, so that is the answer if the text names no other.
func DialectOfVersion(version string) Dialect {
	for _, adapter := range adapters {
		if strings.Contains(version, adapter.versionMark) {
			return adapter.dialect
		}
	}
	return Default
}
