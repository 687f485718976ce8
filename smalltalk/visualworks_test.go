package smalltalk_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clibridge/internal/syntax"
	"clibridge/internal/testrig"
	"clibridge/smalltalk"
)

// VisualWorks cannot be run here. These tests hold its file-in to all that can be checked without it.

// program is a file-in, read as a reader of chunk format would.
type program struct {
	superclasses map[string]string
	variables    map[string][2]string // instance side, class side
	order        []string
	commented    map[string]bool
	methods      []method
	sends        map[string][]syntax.Message // by a method's source
	statements   []string
}

var (
	defineClass = regexp.MustCompile(`^Smalltalk defineClass: #(\w+)\s+superclass: #\{(?:Core|Smalltalk)\.(\w+)\}\s+indexedType: #none\s+` +
		`private: false\s+instanceVariableNames: '(.*)'\s+classInstanceVariableNames: '(.*)'\s+imports: '.*'\s+category: 'CliBridge'$`)
	methodsFor = regexp.MustCompile(`^(\w+)( class)? methodsFor: '([a-z ]+)'$`)
	comment    = regexp.MustCompile(`^(\w+) comment: '(?:[^']|'')+'$`)
)

func readProgram(t *testing.T, text string) program {
	p := program{superclasses: map[string]string{}, variables: map[string][2]string{}, commented: map[string]bool{},
		sends: map[string][]syntax.Message{}}
	var header []string
	for chunk := range strings.SplitSeq(text, "!") {
		chunk = strings.TrimSpace(chunk)
		switch class := defineClass.FindStringSubmatch(chunk); {
		case chunk == "":
			header = nil
		case header != nil:
			side := cmp.Or(strings.TrimSpace(header[2]), "instance")
			parsed, err := syntax.ParseMethod(chunk, smalltalk.VisualWorks)
			if err != nil {
				t.Fatalf("%v in %s:\n%s", err, header[1], chunk)
			}
			p.methods = append(p.methods, method{Class: header[1], Side: side, Protocol: header[3], Source: chunk, Selector: parsed.Signature.Selector})
			p.sends[chunk] = parsed.Sends
		case methodsFor.MatchString(chunk):
			header = methodsFor.FindStringSubmatch(chunk)
		case class != nil:
			p.order, p.superclasses[class[1]], p.variables[class[1]] = append(p.order, class[1]), class[2], [2]string{class[3], class[4]}
		case comment.MatchString(chunk):
			p.commented[comment.FindStringSubmatch(chunk)[1]] = true
		default:
			p.statements = append(p.statements, chunk)
		}
	}
	build, _ := smalltalk.Build(smalltalk.VisualWorks)
	want := "CliBridgeReload begin|CliBridgePlatform use: CliBridgeVisualWorksPlatform|CliBridgeServer installBuild: '" + build + "'|CliBridgeUpgrade begin|CliBridgeUpgrade finish"
	if strings.Join(p.statements, "|") != want {
		t.Fatalf("unexpected chunks: %q", p.statements)
	}
	return p
}

func TestEveryFileInIsASCII(t *testing.T) {
	for dialect, lineEnd := range map[smalltalk.Dialect]rune{smalltalk.VisualWorks: '\n', smalltalk.GNU: '\n', smalltalk.Squeak: '\r'} {
		text, err := smalltalk.FileIn(dialect)
		if err != nil || strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' && r != lineEnd }) {
			t.Errorf("%s: %v", dialect, err)
		}
		// GNU Smalltalk would keep both marks.
		if strings.Contains(text, "!!") {
			t.Errorf("%s has a doubled exclamation mark", dialect)
		}
	}
}

func TestVisualWorksFileIn(t *testing.T) {
	t.Parallel()
	text, _ := smalltalk.FileIn(smalltalk.VisualWorks)
	p := readProgram(t, text)
	s := serverAt(t, testrig.GNU, testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{SUnit: true}).Port, "")
	compileCopy(s, p)

	for _, class := range p.order {
		if !p.commented[class] {
			t.Errorf("%s has no comment", class)
		}
	}
	used, own := map[string]bool{}, map[string]bool{}
	for _, m := range p.methods {
		own[m.Selector], own[m.Class] = true, true
		if p.isReplaced(m) {
			continue
		}
		for _, message := range p.sends[m.Source] {
			used[message.Selector] = true
		}
		code := notCode.ReplaceAllString(m.Source, " ")
		if strings.ContainsAny(code, "{_") {
			t.Errorf("%s>>%s has a brace or an underscore", m.Class, m.Selector)
		}
		for _, name := range global.FindAllString(code, -1) {
			used[name] = true
		}
		if !strings.Contains(m.Class, "VisualWorks") && dialectName.MatchString(code) {
			t.Errorf("%s>>%s asks for the dialect", m.Class, m.Selector)
		}
	}
	for _, m := range p.methods {
		if strings.Contains(m.Class, "VisualWorks") && !used[m.Selector] && !slices.Contains(sentBySystem, m.Selector) {
			t.Errorf("nothing sends %s>>%s", m.Class, m.Selector)
		}
		// The adapters of GNU Smalltalk and Squeak are held to the contract by running.
		if isContract(m) && strings.Contains(m.Source, "subclassResponsibility") && used[m.Selector] && !p.isReplaced(m) {
			t.Errorf("the adapter lacks %s>>%s", m.Class, m.Selector)
		}
	}
	for _, each := range installerMethods(t) {
		own[each.Signature.Selector] = true
		for _, message := range each.Sends {
			used[message.Selector] = true
		}
	}
	checkEvidence(s, used, own)
}

// installerMethods gives the code that an upgrade runs beside the server.
func installerMethods(t *testing.T) (methods []*syntax.Method) {
	upgrade, err := smalltalk.NewUpgrade(smalltalk.VisualWorks)
	if err != nil {
		t.Fatal(err)
	}
	file, err := syntax.ReadFile(syntax.Place{}, upgrade.Trial, smalltalk.VisualWorks)
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range file.Declarations {
		if each.Kind == syntax.DefineMethod && each.Class == "CliBridgeTrialInstaller" {
			parsed, err := syntax.ParseMethod(each.Text, smalltalk.VisualWorks)
			if err != nil {
				t.Fatal(err)
			}
			methods = append(methods, parsed)
		}
	}
	return methods
}

// bridgeArgument finds the start of a message to an argument that is one of the bridge's own objects.
var bridgeArgument = regexp.MustCompile(`\ban?(Edit|Version|Definition|Deadline) (\w+:?)`)

// The evidence list goes by selector alone, so it passes a message that another class of the bridge understands.
func TestVisualWorksAdapterSendsTheBridgeWhatItUnderstands(t *testing.T) {
	text, _ := smalltalk.FileIn(smalltalk.VisualWorks)
	p, checked := readProgram(t, text), 0
	for _, m := range p.methods {
		if !strings.Contains(m.Class, "VisualWorks") {
			continue
		}
		_, body, _ := strings.Cut(m.Source, "\n")
		for _, send := range bridgeArgument.FindAllStringSubmatch(notCode.ReplaceAllString(body, " "), -1) {
			implements := func(each method) bool {
				start, _, _ := strings.Cut(each.Selector, ":")
				return each.Class == "CliBridge"+send[1] && (each.Selector == send[2] || start+":" == send[2])
			}
			// A keyword may belong to a message that has the argument as an argument too.
			continues := slices.ContainsFunc(p.sends[m.Source], func(each syntax.Message) bool { return strings.Contains(each.Selector, ":"+send[2]) })
			if checked++; !continues && !slices.ContainsFunc(p.methods, implements) {
				t.Errorf("%s>>%s sends %s to a CliBridge%s", m.Class, m.Selector, send[2], send[1])
			}
		}
	}
	if checked == 0 {
		t.Fatal("no such message was found")
	}
}

var sentBySystem = []string{"update:with:from:", "doesNotUnderstand:"}

func isContract(m method) bool { return m.Class == "CliBridgePlatform" || m.Class == "CliBridgeSocket" }

// isReplaced tells a default that never runs on VisualWorks, because the adapter overrides it and does not call it.
func (p program) isReplaced(m method) bool {
	adapter := strings.Replace(m.Class, "CliBridge", "CliBridgeVisualWorks", 1)
	return isContract(m) && slices.ContainsFunc(p.methods, func(each method) bool {
		return each.Class == adapter && each.Selector == m.Selector && !strings.Contains(each.Source, "super ")
	})
}

var (
	notCode     = regexp.MustCompile(`\$.|"[^"]*"|'[^']*'|#\w+|\b\d+r[0-9A-F]+|AF_INET|SOCK_STREAM`)
	global      = regexp.MustCompile(`\b[A-Z]\w*(\.[A-Z]\w*)*`)
	dialectName = regexp.MustCompile(`Gnu|Squeak|VisualWorks|dialect\s*=`)
	quoted      = regexp.MustCompile("`([^`]+)`")
)

// compileCopy has a real compiler compile every method, in classes of other names.
func compileCopy(s server, p program) {
	c := s.session()
	s.eval("Smalltalk at: #Root put: Smalltalk; addSubspace: #OS")
	rename := strings.NewReplacer("CliBridge", "Copy").Replace
	for _, class := range p.order {
		s.expect(c.ask(call("CREATECLASS", `{"name":%s,"superclass":%s,"instanceVariables":%s,"classInstanceVariables":%s}`,
			rename(class), rename(p.superclasses[class]), p.variables[class][0], p.variables[class][1])), "")
	}
	var changes []string
	defined := map[string]bool{}
	for _, m := range p.methods {
		name := m.Class + " " + m.Side + " " + m.Selector
		if defined[name] {
			s.Errorf("%s is defined twice", name)
			continue
		}
		defined[name] = true
		changes = append(changes, fmt.Sprintf(`{"kind":"method","class":%q,"side":%q,"after":{"text":%q},"allowUndeclared":true}`,
			rename(m.Class), m.Side, rename(m.Source)))
	}
	s.expect(c.ask(`CALL CHANGESET {"dryRun":true,"brief":true,"timeoutMs":120000,"changes":[`+strings.Join(changes, ",")+"]}"), "")
}

// checkEvidence compares what is used with the sections of the evidence list.
func checkEvidence(s server, used, own map[string]bool) {
	text, err := os.ReadFile("visualworks/evidence.md")
	if err != nil {
		s.Fatal(err)
	}
	listed := map[string]string{}
	for _, section := range strings.Split(string(text), "\n## ")[1:] {
		title, _, _ := strings.Cut(section, "\n")
		for row := range strings.Lines(section) {
			if cells := strings.Split(row, " | "); len(cells) > 1 {
				for _, name := range quoted.FindAllStringSubmatch(cells[0], -1) {
					listed[strings.Replace(name[1], `\|`, "|", 1)] = title
				}
			}
		}
	}
	var unlisted []string
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if listed[name] == "Absent" || listed[name] == "" && !own[name] {
			unlisted = append(unlisted, name)
		}
	}
	if len(unlisted) > 0 {
		s.Errorf("no evidence for: %s", strings.Join(unlisted, " "))
	}
	var common []string
	for name, section := range listed {
		if section != "Absent" && !used[name] {
			s.Errorf("%s is listed but not used", name)
		}
		if section == "Common Smalltalk" {
			common = append(common, "'"+name+"'")
		}
	}
	missing := `| known | known := Set new.
		CliBridgeCatalog new classes do: [:each | ((CliBridgeCatalog isBridge: each) or: ['Copy*' match: each name])
			ifFalse: [known addAll: each selectors; addAll: each class selectors]].
		(#(` + strings.Join(common, " ") + `) reject: [:name | (Smalltalk includesKey: name asSymbol) or: [known includes: name asSymbol]]) printString`
	squeak := serverAt(s.T, testrig.Squeak, testrig.StartImage(s.T, testrig.Squeak, testrig.ImageOptions{}).Port, "")
	for _, image := range []server{s, squeak} {
		image.evaluatesTo(missing, image.eval("#() printString"))
	}
}
