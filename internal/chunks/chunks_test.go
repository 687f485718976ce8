package chunks_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"reflect"
	"strings"
	"testing"
	"time"

	"clibridge/internal/chunks"
	"clibridge/internal/code"
	"clibridge/internal/testrig"
	"clibridge/smalltalk"
)

const awkward = "Bang! bang!! 'quoted' é λ 😀 \x01\n\tsecond line!"

type method struct{ Side, Protocol, Source string }

var methods = []method{
	{"instance", "accessing", "at: i put: v \"a comment!\"\n\t^i + v"},
	{"instance", "it's odd!", "say\n\t^'" + strings.ReplaceAll(awkward, "'", "''") + "'"},
	{"instance", "accessing", "shout\n\t^'Hey!', (String with: $!)"},
	{"class", "λ", "  \"first\" + other ^Rate\n"},
}

func changes(dialect smalltalk.Dialect, ledger code.Class) string {
	var set []code.Change
	add := func(change code.Change) { set = append(set, change) }
	define := func(name string, class *code.Class) {
		change := code.Change{Target: code.Target{Kind: code.KindClass, Class: name}}
		if class != nil {
			change.After = &code.State{Class: class}
		}
		add(change)
	}
	compile := func(class string, side code.Side, selector string, method *code.State) {
		add(code.Change{Target: code.Target{Kind: code.KindMethod, Class: class, Side: side, Selector: selector}, After: method})
	}
	define("Nowhere.Absent", nil)
	compile("Absent", code.ClassSide, "absent", nil)
	define(ledger.FullName, &ledger)
	define("Journal", &code.Class{Name: "Journal", Superclass: "Ledger", Category: "Bank"})
	define("Doomed", &code.Class{Name: "Doomed", Superclass: ledger.FullName, Category: "Bank"})
	add(code.Change{Target: code.Target{Kind: code.KindComment, Class: ledger.FullName}, After: &code.State{Text: "  " + awkward}})
	for _, m := range methods {
		compile(ledger.FullName, code.Side(m.Side), "", &code.State{Text: m.Source, Protocol: m.Protocol})
	}
	compile(ledger.FullName, code.ClassSide, "at:put:", &code.State{Text: "at: a put: b ^a", Package: ledger.Package})
	compile(ledger.FullName, code.ClassSide, "at:put:", nil)
	compile(ledger.FullName, code.InstanceSide, "absent", nil)
	define("Doomed", nil)
	text, _ := chunks.Export(dialect, set)
	return text
}

func ledger(fullName, shape string) code.Class {
	return code.Class{
		Name: "Ledger", FullName: fullName, Superclass: "Object", Category: "Bank's books!", Shape: shape,
		InstanceVariables: []string{"owner", "total"}, ClassVariables: []string{"Rate"}, ClassInstanceVariables: []string{"count"},
	}
}

func TestLoadsIntoAnImageWithNoBridge(t *testing.T) {
	for runtime, want := range map[testrig.Runtime]code.Class{
		testrig.GNU:    ledger("Bank.Books.Ledger", "indexed: pointer; pools: SystemExceptions"),
		testrig.Squeak: ledger("Ledger", "indexed: variable; pools: TextConstants"),
	} {
		t.Run(string(runtime), func(t *testing.T) {
			t.Parallel()
			home := testrig.NewImageHome(t, runtime)
			// The bridge comes afterwards, only to look.
			port := home.Run([]string{
				home.Load(changes(home.Dialect(), want)), home.LoadBridge(), home.Report("(CliBridge startOn: 0) port printString"),
			}).AwaitPort()

			got := ask[struct {
				code.Class
				Comment string   `json:"comment"`
				Methods []method `json:"methods"`
			}](t, port, `CALL CLASS {"class":"Ledger","withMethods":true}`)
			if !reflect.DeepEqual(got.Class, want) || got.Comment != "  "+awkward || !reflect.DeepEqual(got.Methods, methods) {
				t.Errorf("got %q\nwant %q %q", got, want, methods)
			}
			if got := ask[struct{ Subclasses []string }](t, port, "HIERARCHY Ledger"); fmt.Sprint(got.Subclasses) != "[Journal]" {
				t.Errorf("subclasses: %v", got.Subclasses)
			}
			if got := ask[struct{ Result string }](t, port, "EVAL Journal basicNew shout"); got.Result != "'Hey!!'" {
				t.Errorf("shout gave %s", got.Result)
			}
		})
	}
}

// VisualWorks cannot be run, so its file is held to ASCII, and each of its statements to another dialect's parser.
func TestVisualWorksStatementsParse(t *testing.T) {
	t.Parallel()
	class := ledger("Bank.Ledger", "indexed: objects; private: true; imports: private OS.*")
	class.Package = "Bank-Core"
	text := changes(smalltalk.VisualWorks, class)
	if strings.ContainsFunc(text, func(r rune) bool { return r > 126 || r < 32 && r != '\n' && r != '\t' }) {
		t.Error("the file is not printable ASCII")
	}
	for _, want := range []string{
		"defineClass: #Ledger", "packageNamedOrCreate: 'Bank-Core'", "indexedType: #objects", "private: true", "imports: 'private OS.*'",
		"defineSharedVariable: #Rate", "!Root.Smalltalk.Bank.Ledger methodsFor: 'accessing'!\n\nshout\n\t^'Hey!!', (String with: $!!)! !",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	image := testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{FileIns: []string{"Smalltalk at: #Root put: Smalltalk!"}})
	for chunk := range strings.SplitSeq(text, "!\n\n") {
		if strings.HasPrefix(chunk, "!") || strings.HasSuffix(chunk, "! ") || chunk == "" {
			continue // an ordinary method
		}
		request, _ := json.Marshal(map[string]string{"expression": "[" + strings.ReplaceAll(chunk, "!!", "!") + "] numArgs"})
		if got := ask[struct{ Result string }](t, image.Port, "CALL EVAL "+string(request)); got.Result != "0" {
			t.Errorf("%s gave %s", chunk, got.Result)
		}
	}
}

func ask[Data any](t *testing.T, port int, request string) Data {
	t.Helper()
	conn, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprintln(conn, request)
	line, _ := bufio.NewReader(conn).ReadBytes('\n')
	var reply struct {
		Status string
		Data   Data
	}
	if err := json.Unmarshal(line, &reply); err != nil || reply.Status != "ok" {
		t.Fatalf("%s: %s (%v)", request, line, err)
	}
	return reply.Data
}

func TestEveryDialectAndNoOtherHasAWriter(t *testing.T) {
	for _, name := range append(smalltalk.DialectNames(), "pharo") {
		if _, err := chunks.Export(smalltalk.Dialect(name), nil); (err == nil) == (name == "pharo") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
