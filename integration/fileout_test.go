package integration

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/testrig"
	"clibridge/smalltalk"
)

func clientOf(t testing.TB, address string) *bridge.Client {
	client := bridge.New(bridge.Config{
		Dial: func(context.Context) (net.Conn, error) { return net.Dial("tcp", address) }, Timeout: patience,
		Key: func(context.Context) (string, error) { return imageKey, nil },
	})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// loadedWithoutBridge starts an image that runs statements before it has a bridge.
func loadedWithoutBridge(t testing.TB, runtime testrig.Runtime, statements func(*testrig.ImageHome) []string) (*bridge.Client, int) {
	home := testrig.NewImageHome(t, runtime)
	start := []string{home.LoadBridge(), "CliBridge apiKey: '" + imageKey + "'", home.Report("(CliBridge startOn: 0) port printString")}
	port := home.Run(append(statements(home), start...)).AwaitPort()
	return clientOf(t, net.JoinHostPort("127.0.0.1", fmt.Sprint(port))), port
}

// ownLoader gives the statement with which an image loads a file, byte for byte as it is.
func ownLoader(home *testrig.ImageHome, name, content string) string {
	if home.Dialect() == smalltalk.GNU {
		return "FileStream fileIn: '" + home.Write(name, content) + "'"
	}
	return "(FileStream readOnlyFileNamed: '" + home.Write(name, content) + "') fileIn"
}

// wantSameCode compares definitions, comments, sources and protocols.
func wantSameCode(t testing.TB, got, want code.Contents) {
	t.Helper()
	flatten := func(contents code.Contents) map[string]string {
		code, methods := map[string]string{}, contents.Extensions
		for _, class := range contents.Classes {
			methods, class.Methods = append(methods, class.Methods...), nil
			code[class.FullName] = fmt.Sprintf("%#v", class)
		}
		for _, method := range methods {
			code[method.FullName+" "+method.String()] = fmt.Sprintf("%#v", *method.State())
		}
		return code
	}
	gotCode, wantCode, faults := flatten(got), flatten(want), 0
	both := maps.Clone(gotCode)
	maps.Copy(both, wantCode)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if gotCode[name] != wantCode[name] {
			if faults++; faults <= 10 {
				t.Errorf("%s is\n%.1500s\nwant\n%.1500s", name, gotCode[name], wantCode[name])
			}
		}
	}
	if faults > 0 || len(wantCode) == 0 {
		t.Fatalf("%d of %d classes and methods differ", faults, len(wantCode))
	}
}

const oddMethods = `!ShopTill methodsFor: 'odd'!

shout
	"Not a chunk's end: it's a comment ]"
	^'café ]', (String with: $[), '
second line'!

+ other
	^other! !

!ShopTill class methodsFor: 'odd'!

initialize
	Smalltalk at: #ShopIsOpen put: true! !
`

func TestLineEndsInLiteralsSurviveAFileOutAndIn(t *testing.T) {
	t.Parallel()
	u, image := newUser(t), testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Key: imageKey, FileIns: []string{
		"Object subclass: Odd [ first [ ^'a\r\nb\rc' ] later [\n\t^'d\r\ne' ] ]\n",
	}})
	u.write(configFile, directProfile("odd", image.Port))
	file := u.run("file-out", "Odd").text
	u.run("delete", "Odd")
	u.typing(file).run("file-in")
	u.run("eval", "(Odd new first, Odd new later) asByteArray").has("97 13 10 98 13 99 100 13 10 101")
}

func TestFileOut(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		image := testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, FileIns: []string{shop, oddMethods}})
		u := newUser(t)
		u.write(configFile, directProfile("shop", image.Port))
		a, want := u.startAgent(), must(clientOf(t, image.Addr).PackageContents(t.Context(), "Shop"))
		wantLoaded := func(t *testing.T, contents ...string) {
			fresh, _ := loadedWithoutBridge(t, runtime, func(home *testrig.ImageHome) (statements []string) {
				for at, content := range contents {
					statements = append(statements, ownLoader(home, fmt.Sprint("part", at, ".st"), content))
				}
				return statements
			})
			wantSameCode(t, must(fresh.PackageContents(t.Context(), "Shop")), want)
			output{t, "the loaded code", must(fresh.Eval(t.Context(), "ShopIsOpen ifTrue: [3 asShopItem tag]", bridge.Job{})).Result}.is("'number gross 3'")
		}
		t.Run("a package loads with no bridge", func(t *testing.T) { wantLoaded(t, u.run("file-out", "--package", "Shop").text) })
		t.Run("a folder loads in the order listed, and is the same each time", func(t *testing.T) {
			const listed = "src/ShopItem.st\nsrc/ShopBook.st\nsrc/ShopAtlas.st\nsrc/ShopTill.st\nsrc/Number.extension.st"
			write := func() (contents []string) {
				u.run("file-out", "--package", "Shop", "--dir", "src").is(listed)
				for name := range strings.SplitSeq(listed, "\n") {
					contents = append(contents, u.read(name).text)
				}
				return contents
			}
			first := write()
			wantLoaded(t, first...)
			a.call("edit_method", `{"class_name":"ShopBook","selector":"gross","source":"gross ^0"}`)
			a.call("revert", `{}`)
			if again := write(); !reflect.DeepEqual(first, again) || len(must(os.ReadDir(u.path("src")))) != 5 {
				t.Errorf("the files were\n%q\nand then\n%q", first, again)
			}
			output{t, "ShopItem.st", first[0]}.lacks("\r")
		})
		t.Run("a file whose class is gone is named and kept", func(*testing.T) {
			u.write("old/Gone.st", "kept")
			_, notes := u.exits(0, "file-out", "ShopAtlas", "--dir", "old")
			notes.has("left as they are: Gone.st")
			u.read("old/Gone.st").is("kept")
		})
		t.Run("an agent gets lines", func(t *testing.T) {
			a.in(t).call("file_out", `{"class_name":"ShopItem","package":""}`).has("ShopItem", "\n\tlabel := aString").lacks("\r", "ShopBook")
		})
		t.Run("bad requests say why", func(t *testing.T) {
			a.in(t).refused("file_out", `{}`).has("either a class or a package")
			a.in(t).refused("file_out", `{"package":"Shop-Croe"}`).has("Package not found", "Shop-Core")
			a.in(t).refused("file_out", `{"class_name":"ShopItme"}`).has("Class not found", "ShopItem")
		})
	}, testrig.GNU, testrig.Squeak)
}
