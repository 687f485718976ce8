package integration

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clibridge/bridge"
	"clibridge/internal/testrig"
	"clibridge/internal/text"
)

var (
	modelSeed = flag.Uint64("model.seed", 1, "the seed of TestRandomChangeSets")
	modelSets = flag.Int("model.sets", 16, "how many sets TestRandomChangeSets applies")
)

// modelRun keeps a model and an image in step.
type modelRun struct {
	*agent
	model  *model
	random *rand.Rand
	// direct has no journal.
	direct *bridge.Client
	// applied has the sets that are in the image, oldest first.
	applied []appliedSet
}

type appliedSet struct {
	id            string
	before, after []string
}

// TestRandomChangeSets applies random sets of every kind to classes with live instances. After each, the image must be as
// a model says; after one that fails, exactly as before. The export must give the same code in another image, by its own
// loader and by file_in, and reverting the sets one by one must lead through the same states to the first.
func TestRandomChangeSets(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		random := rand.New(rand.NewPCG(*modelSeed, 0))
		first := firstModel(random)
		options := testrig.ImageOptions{Key: imageKey, SUnit: true, FileIns: []string{
			string(must(os.ReadFile("testdata/model-probe.st"))), string(must(os.ReadFile("testdata/model-probe-" + string(runtime) + ".st"))), first.fileIn(),
		}}
		image, u := testrig.StartImage(t, runtime, options), newUser(t)
		u.write(configFile, directProfile("model", image.Port))
		run := &modelRun{agent: u.startAgent(), model: first, random: random, direct: clientOf(t, image.Addr)}
		firstSources := must(run.direct.PackageContents(t.Context(), "Model*"))
		run.fill()
		for step := range *modelSets {
			if step%2 == 0 {
				run.failingSet(step / 2)
			}
			if step%5 == 4 {
				run.rename(step / 5)
			} else {
				run.workingSet()
			}
		}

		export := u.run("changes", "--format", "filein").text
		t.Log(text.WithLF(export))
		fresh, _ := loadedWithoutBridge(t, runtime, func(home *testrig.ImageHome) []string {
			statements := []string{home.LoadSUnit()}
			for _, text := range options.FileIns {
				statements = append(statements, home.Load(text))
			}
			return append(statements, ownLoader(home, "export.st", export))
		})
		wantLines(t, "the image that loaded the export", probe(t, fresh, "code"), probe(t, run.direct, "code"))
		wantSameCode(t, must(fresh.PackageContents(t.Context(), "Model*")), must(run.direct.PackageContents(t.Context(), "Model*")))

		again := testrig.StartImage(t, runtime, options)
		u.write("again.toml", directProfile("again", again.Port))
		reader, want := clientOf(t, again.Addr), probe(t, run.direct, "code")
		untouched := probe(t, reader, "code")
		said, refused, err := u.with("CLIBRIDGE_CONFIG="+u.path("again.toml")).startAgent().try(t.Context(), "file_in", `{"force":true,"source":`+quoted(export)+`}`)
		check(t, err)
		// Other seeds make files that file_in refuses, such as one in which a class takes the former name of another.
		if refused && *modelSeed != 1 {
			want = untouched
		}
		wantLines(t, "the image that filed in the export, and said: "+output{t, "file_in", said}.lacks("Evaluated").text, probe(t, reader, "code"), want)

		run.unwind()
		wantSameCode(t, must(run.direct.PackageContents(t.Context(), "Model*")), firstSources)
	}, testrig.GNUFirst(testrig.Squeak)...)
}

// firstModel has a tree of plain classes, and one of indexed ones.
func firstModel(random *rand.Rand) *model {
	m := &model{Classes: map[string]*modelClass{}, Shared: map[string]int{}, Serial: 10}
	for at, superclass := range []string{"Object", "Object", "Model0000", "Model0000", "Model0002", "Model0001"} {
		m.Classes[fmt.Sprintf("Model%04d", at)] = newModelClass(superclass, "Model-First")
	}
	m.Classes["Model0001"].Indexed = true
	s := &randomSet{model: m, random: random, edited: map[string]bool{}}
	for _, class := range sortedKeys(m.Classes) {
		for range 3 {
			s.addVariable(class)
			s.addMethod(class)
		}
		s.setComment(class)
	}
	return m
}

func probe(t testing.TB, client *bridge.Client, selector string) []string {
	t.Helper()
	value, err := client.Eval(t.Context(), "Probe new "+selector, bridge.Job{})
	check(t, err)
	return strings.Split(strings.Trim(value.Result, "';"), ";")
}

func wantLines(t testing.TB, what string, got, want []string) {
	t.Helper()
	for at := range max(len(got), len(want)) {
		if at >= min(len(got), len(want)) || got[at] != want[at] {
			from := func(lines []string) string { return strings.Join(lines[max(at-1, 0):min(at+3, len(lines))], "\n") }
			t.Fatalf("%s\ngot:\n%s\nwant:\n%s", what, from(got), from(want))
		}
	}
}

// everything has the code as bytecodes, every value, and what every method answers.
func (r *modelRun) everything() []string {
	return probe(r.t, r.direct, "code, Probe new state, Probe new identities")
}

func (r *modelRun) fill() {
	_, err := r.direct.Eval(r.t.Context(), r.model.fill(r.random), bridge.Job{})
	check(r.t, err)
}

var changeNumber = regexp.MustCompile(`change #(\d+)`)

// apply expects a request to turn the image into the next model.
func (r *modelRun) apply(tool, arguments string, next *model) {
	r.t.Logf("%s %s", tool, arguments)
	set := appliedSet{before: r.everything()}
	set.id = changeNumber.FindStringSubmatch(r.call(tool, arguments).lacks("cannot be reverted").text)[1]
	wantLines(r.t, "after #"+set.id, probe(r.t, r.direct, "state"), next.state())
	set.after = r.everything()
	r.model, r.applied = next, append(r.applied, set)
	r.fill()
}

func setArguments(items []setItem, more string) string {
	return `{"changes":` + string(must(json.Marshal(items))) + more + "}"
}

func (r *modelRun) workingSet() {
	set := newRandomSet(r.model, r.random, 1+r.random.IntN(10))
	r.apply("apply_changes", setArguments(set.items, pick(r.random, []string{"", `,"tests":["ProbeTest>>testPasses"]`})), set.model)
}

// rename takes turns among a variable, a class and a selector.
func (r *modelRun) rename(turn int) {
	next := r.model.clone()
	class := pick(r.random, sortedKeys(next.Classes))
	kind, name, prefix, more := "class", class, "Model", ""
	variableKind := pick(r.random, variableKinds)
	if variable := pick(r.random, next.Classes[class].Variables[variableKind]); turn%3 == 0 && variable != "" {
		kind, name, prefix, more = "variable", variable, variablePrefixes[variableKind], `,"class_name":`+quoted(class)
	} else if selector := pick(r.random, sortedKeys(next.Classes[class].Methods)); turn%3 == 2 && selector != "" {
		kind, name, prefix = "selector", selector, "m"
	}
	newName := next.newName(prefix)
	r.apply("rename", fmt.Sprintf(`{"kind":%q,"name":%q,"new_name":%q%s}`, kind, name, newName, more), next.renamed(name, newName))
}

// failingSet takes turns among the ways in which a set comes to nothing.
func (r *modelRun) failingSet(turn int) {
	root := sortedKeys(r.model.Classes)[0]
	root = r.model.lineage(root)[len(r.model.lineage(root))-1]
	ways := []struct {
		item       setItem
		more, says string
	}{
		{item: setItem{Action: "edit_class", Class: root, Superclass: root}, says: "its own superclass"},
		{more: `,"tests":["ProbeTest>>testFails"]`, says: "did not pass"},
		{item: setItem{Action: "edit", Class: root, Source: "broken ^(1"}, says: "broken ^(1"},
		{more: `,"dry_run":true`, says: "nothing was changed"},
		{item: setItem{Action: "create_class", Class: "Probe"}, says: "already exists"},
		{more: fmt.Sprintf(`,"tests":["ProbeTest>>testHangs"],"timeout_seconds":%.3f`, 0.02+r.random.Float64()/2), says: ""},
	}
	way, items := ways[turn%len(ways)], newRandomSet(r.model, r.random, 10).items
	if way.item.Action != "" {
		items = slices.Insert(items, r.random.IntN(len(items)+1), way.item)
	}
	before, arguments := r.everything(), setArguments(items, way.more)
	r.t.Logf("failing: %s", arguments)
	r.expect(!strings.Contains(way.more, "dry_run"), "apply_changes", arguments).has(way.says).lacks("Not all was put back", "unknown")
	wantLines(r.t, "after the set that failed", r.everything(), before)
}

// unwind reverts every set. Some reverts are themselves reverted, and made again.
func (r *modelRun) unwind() {
	revert := func(id string, force bool, want []string) string {
		said := r.call("revert", fmt.Sprintf(`{"id":%s,"force":%t}`, id, force)).lacks("cannot be reverted", "no longer has")
		wantLines(r.t, "after reverting #"+id, r.everything(), want)
		return changeNumber.FindStringSubmatch(said.text)[1]
	}
	for _, set := range slices.Backward(r.applied) {
		_, err := r.direct.Eval(r.t.Context(), "Probe undoFill", bridge.Job{})
		check(r.t, err)
		if id := revert(set.id, false, set.before); r.random.IntN(4) == 0 {
			// Making the set again needs force where the set itself did.
			revert(revert(id, true, set.after), false, set.before)
		}
	}
}
