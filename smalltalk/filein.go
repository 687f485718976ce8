package smalltalk

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"clibridge/internal/lazy"
)

//go:embed core/*.st gnu/*.st squeak/*.st visualworks/*.st trial/*.st
var sources embed.FS

const (
	// entryPoints defines CliBridge, a name that the original server has too, so it loads after the take-over.
	entryPoints = "core/bridge.st"
	// reload notes the methods of a bridge that is there already, so it loads before any of them is replaced.
	reload = "core/reload.st"
	// prelude is the optional file of an adapter that prepares the image.
	prelude = "prelude.st"
)

// FileIn returns the whole server as one ASCII file in chunk format, with the line ends that the dialect needs.
// Loading it starts nothing, and can be repeated over a running bridge.
func FileIn(d Dialect) (string, error) {
	p, err := partsOf(d)
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(p.prelude+p.classes+p.install+p.entryPoints, "\n", p.adapter.lineEnd), nil
}

// parts are the pieces of a file-in in their order, with LF line ends.
type parts struct {
	adapter adapter
	build   string

	prelude, classes, install, entryPoints string
}

func partsOf(d Dialect) (parts, error) {
	adapter, files, err := sourcesOf(d)
	if err != nil {
		return parts{}, err
	}
	p := parts{adapter: adapter, build: hashOf(files)}
	var early, body string
	for _, file := range files {
		switch {
		case path.Base(file.name) == prelude:
			p.prelude = file.text + "\n"
		case file.name == reload:
			early = file.text + "\nCliBridgeReload begin!\n\n"
		case file.name == entryPoints:
			p.entryPoints = "CliBridgeUpgrade begin!\n\n" + adapter.definitionsFirst(file.text+"\n") + "CliBridgeUpgrade finish!\n"
		default:
			body += file.text + "\n"
		}
	}
	p.classes = adapter.definitionsFirst(early + body)
	p.install = "CliBridgePlatform use: " + adapter.platformClass + "!\n\nCliBridgeServer installBuild: '" + p.build + "'!\n\n"
	return p, nil
}

// Build returns a short hash of the sources in the dialect's file-in. A server that was loaded from that file-in gives
// the same in HELLO, so a server with another build, or with none, is from another release.
func Build(d Dialect) (string, error) {
	_, files, err := sourcesOf(d)
	if err != nil {
		return "", err
	}
	return hashOf(files), nil
}

func hashOf(files []sourceFile) string {
	hash := sha256.New()
	for _, file := range files {
		hash.Write([]byte(file.text))
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

type sourceFile struct{ name, text string }

func sourcesOf(d Dialect) (adapter, []sourceFile, error) {
	adapter, err := adapterOf(d)
	if err != nil {
		return adapter, nil, err
	}
	var files []sourceFile
	for _, folder := range []string{"core", string(adapter.dialect)} {
		names, _ := fs.Glob(sources, folder+"/*.st") // Only a malformed pattern fails.
		for _, name := range names {
			text, err := sources.ReadFile(name)
			if err != nil {
				return adapter, nil, err
			}
			// A checkout on Windows may have CRLF.
			files = append(files, sourceFile{name, strings.ReplaceAll(string(text), "\r\n", "\n")})
		}
	}
	return adapter, files, nil
}

// definition matches the one form in which the sources define a class.
var definition = lazy.Compile(`(?m)^(\w+) subclass: #(\w+)
\tinstanceVariableNames: '([^']*)'
\tclassVariableNames: ''
\tpoolDictionaries: ''
\tcategory: 'CliBridge'!

(?:\w+ class instanceVariableNames: '([^']*)'!

)?`)

type class struct{ superclass, name, variables, classSideVariables string }

// definitionsFirst moves the class definitions to the front, superclasses first, so no method names an unknown class.
func (a adapter) definitionsFirst(text string) string {
	var classes []class
	superclasses := map[string]string{}
	for _, match := range definition().FindAllStringSubmatch(text, -1) {
		classes = append(classes, class{match[1], match[2], match[3], match[4]})
		superclasses[match[2]] = match[1]
	}
	depth := func(c class) (n int) {
		for name := c.name; name != ""; name = superclasses[name] {
			n++
		}
		return n
	}
	slices.SortStableFunc(classes, func(a, b class) int { return depth(a) - depth(b) })
	var out strings.Builder
	for _, c := range classes {
		out.WriteString(a.define(c))
	}
	return out.String() + definition().ReplaceAllString(text, "")
}

func (c class) classic() string {
	return fmt.Sprintf(`%s subclass: #%s
	instanceVariableNames: '%s'
	classVariableNames: ''
	poolDictionaries: ''
	category: 'CliBridge'!

%[2]s class instanceVariableNames: '%[4]s'!

`, c.superclass, c.name, c.variables, c.classSideVariables)
}

// inNameSpace imports Core and Kernel, which are then searched before Smalltalk. There an add-on such as GemBuilder
// makes Array ambiguous, and an application may have a Process or a Compiler of its own.
func (c class) inNameSpace() string {
	nameSpace := "Core"
	if strings.HasPrefix(c.superclass, "CliBridge") {
		nameSpace = "Smalltalk"
	}
	return fmt.Sprintf(`Smalltalk defineClass: #%s
	superclass: #{%s.%s}
	indexedType: #none
	private: false
	instanceVariableNames: '%s'
	classInstanceVariableNames: '%s'
	imports: 'private Core.* private Kernel.*'
	category: 'CliBridge'!

`, c.name, nameSpace, c.superclass, c.variables, c.classSideVariables)
}
