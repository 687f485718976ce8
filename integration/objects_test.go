package integration

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

//go:embed testdata/purchases.st
var purchases string

const watcherKey = "a-key-that-only-reads"

func startPurchases(t testing.TB, runtime testrig.Runtime) *testrig.Image {
	return testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, ReadOnlyKey: watcherKey, SUnit: true, FileIns: []string{purchases}})
}

// purchaser gives each topic a user and six new purchases, in one image.
func purchaser(t *testing.T, image *testrig.Image) func(topic string, test func(*user, *agent)) {
	return func(topic string, test func(*user, *agent)) {
		t.Run(topic, func(t *testing.T) {
			u := newUser(t)
			u.write(configFile, directProfile("shop", image.Port))
			a := u.startAgent()
			a.eval("Purchase open: 6. 1")
			test(u, a)
		})
	}
}

// touchy has a class count every message that a reader might send.
func touchy(class string) (fileIn string) {
	for _, signature := range []string{
		"printOn: a", "printString", "= a", "hash", "isNil", "notNil", "isString", "isSymbol", "size", "basicSize", "at: a", "basicAt: a", "do: a",
		"instVarAt: a", "isKindOf: a", "species", "nextInstance", "doesNotUnderstand: a",
	} {
		fileIn += methodChunk(class, signature+" Touchy touch. ^nil")
	}
	return fileIn
}

func TestObjects(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		image := startPurchases(t, runtime)
		topic := purchaser(t, image)
		topic("instances are filtered, and a path leads on from each or from one", func(u *user, a *agent) {
			a.eval("Purchase open: 6. 1") // The first six are garbage now.
			a.call("objects", `{"class_name":"Purchase","where":{"status":"lost"}}`).has("matching instances of Purchase (2)",
				": {id: 3, status: #lost, total: 30, buyer: a Buyer}", "{id: 6, ")
			a.call("objects", `{"name":"Purchase.Book","where":{"buyer.name":"Bo","status":"open"},"path":["total"]}`).
				is("matching elements of an OrderedCollection, each by its total (2)\n  1: 10\n  5: 50")
			u.run("objects", "Purchase", "1", "buyer", "name", "--where", "total=40.0", "--where", "status=#open").is("'Ann'")
			a.call("objects", `{"class_name":"Purchase","where":{"buyer":null}}`).is("matching instances of Purchase (0)")
			a.call("objects", `{"name":"Purchase.last","path":"buyer.name","where":{},"class_name":"","process":0}`).is("'Ann'")
		})
		topic("on the command line, slots follow any start", func(u *user, _ *agent) {
			u.run("objects", "--name", "Purchase.Book", "2", "buyer", "name").is("'Ann'")
			u.run("objects", "--name", "Purchase.last", "total").is("60")
		})
		topic("a filter passes the collections whose elements lack its slot", func(_ *user, a *agent) {
			a.eval("Smalltalk at: #Shelves put: (Dictionary new at: #old put: (Bag withAll: Purchase book); yourself). 1")
			defer a.eval("Smalltalk at: #Shelves put: nil")
			a.call("objects", `{"name":"Shelves","path":["old"],"where":{"id":3}}`).has("matching elements of a Bag (1)", "a Purchase {id: 3,")
			a.call("objects", `{"class_name":"Buyer","path":["1","orders"],"where":{"status":"lost"}}`).has("matching elements of an OrderedCollection (1)")
			a.refused("objects", `{"name":"Purchase.Book","path":["total"],"where":{"state":"lost"}}`).has("No object has the slot state. One has: id, status")
		})
		topic("a collection shows the elements that it would answer", func(_ *user, a *agent) {
			runs := map[testrig.Runtime]string{testrig.GNU: "RunArray new map: (OrderedCollection with: 5 -> 2 with: 6 -> 1); yourself", testrig.Squeak: "RunArray newFrom: #(5 5 6)"}[runtime]
			for expression, want := range map[string]string{
				"Bag new add: 3; add: 'x'; add: 3; yourself":           "a Bag ('x', 3, 3)",
				"Bag new add: 7 withOccurrences: 1000000000; yourself": "a Bag (7, 7, 7, 7, 7, 7, 7, 7, 7, 7, ... 999999990 more)",
				"1 to: 11 by: 3":     "an Interval (1, 4, 7, 10)",
				"2.0 to: 1 by: -0.5": "an Interval (2.0, 1.5, 1.0)",
				"1 to: 0":            "an Interval ()",
				"(1 to: 5) instVarAt: 3 put: 0; yourself": "an Interval {start: 1, stop: 5, step: 0}",
				runs: "a RunArray (5, 5, 6)",
				"LinkedList new add: Link new; add: Link new; yourself":                              "a LinkedList (a Link, a Link)",
				"(WeakArray new: 2) at: 1 put: 4; yourself":                                          "a WeakArray (4, nil)",
				"#(3 1 2) asSortedCollection do: [:each | each]; yourself":                           "a SortedCollection (1, 2, 3)",
				"[:list | list first nextLink: list first. list] value: (LinkedList with: Link new)": "a LinkedList {firstLink: a Link, lastLink: a Link}",
			} {
				a.eval("Smalltalk at: #Held put: (Array with: (" + expression + ")). 1")
				a.call("objects", `{"name":"Held"}`).is("an Array (1)\n  1: " + want)
			}
			a.eval("Smalltalk at: #Held put: (10 to: 1000 by: 10). 1")
			a.call("objects", `{"name":"Held","offset":98}`).is("an Interval (100)\n  99: 990\n  100: 1000")
			a.refused("objects", `{"name":"Held","path":["0"]}`).has("19, 20 and 80 more")
			a.eval("Smalltalk at: #Held put: #(3 1 2) asSortedCollection. 1")
			a.call("objects", `{"name":"Held"}`).has(map[testrig.Runtime]string{testrig.GNU: "a SortedCollection, not sorted yet (3)", testrig.Squeak: "(3)\n  1: 1\n"}[runtime])
		})
		topic("slips are named", func(_ *user, a *agent) {
			for arguments, why := range map[string]string{
				`{}`: "one start", `{"name":"Purchase","class_name":"Purchase"}`: "one start", `{"name":"Nothing"}`: "not found: Nothing",
				`{"class_name":"Purchase","where":{"state":"lost"}}`: "No object has the slot state. One has: id, status",
				`{"class_name":"Purchase","where":{"id":[1]}}`:       "must be a number", `{"class_name":"Purchase","where":[1]}`: "must be an object",
				`{"name":"Purchase.last","where":{"id":1}}`: "needs a collection", `{"name":"Purchase.last","path":["sum"]}`: "which has id, status",
				`{"name":"Purchase.Book","path":["7"]}`: "Slot not found: 7", `{"error":99}`: "no error 99", `{"name":"Purchase","depth":99}`: "at most 8",
			} {
				a.refused("objects", arguments).has(why)
			}
		})
		topic("values have their natural form", func(_ *user, a *agent) {
			day := map[testrig.Runtime]string{testrig.GNU: "monthIndex:", testrig.Squeak: "month:"}[runtime]
			a.eval(`Smalltalk at: #Things put: (Dictionary new at: #date put: (Date newDay: 29 ` + day + ` 2 year: 2024); at: 'time' put: (Time fromSeconds: 3725);
				at: 10 put: 2.5; at: 9 put: (1 bitShift: 80); at: #text put: 'it''s  größer €'; at: #set put: (Set with: $a); at: #point put: 1@2;
				at: #table put: (IdentityDictionary new at: #a put: true; yourself); at: #long put: (1 to: 12) asOrderedCollection; yourself).
				(Smalltalk at: #Things) at: #again put: (Smalltalk at: #Things). 1`)
			a.call("objects", `{"name":"Things"}`).is(strings.Join([]string{"a Dictionary (10)", "#again: <cycle: a Dictionary>", "#date: 2024-02-29",
				"#long: an OrderedCollection (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ... 2 more)", "#point: 1@2", "#set: a Set ($a)",
				"#table: an IdentityDictionary (#a -> true)", "#text: 'it''s  größer €'", "'time': 01:02:05", "9: 1208925819614629174706176", "10: 2.5"}, "\n  "))
			a.call("objects", `{"name":"Things","path":["long"],"limit":2,"offset":9}`).has("  10: 10\n  11: 11\n", "Go on with offset 11")
			a.call("objects", `{"name":"Purchase.last","depth":8}`).has("<cycle: a Purchase>", "<cycle: a Buyer>")
			a.eval("(Smalltalk at: #Things) at: #text put: (String new: 10000 withAll: $x), 'end'. 1")
			a.call("objects", `{"name":"Things","path":["text"],"offset":10000}`).has("(10003)\nend")
		})
		topic("a float has the fewest digits that identify it, and can be sought", func(_ *user, a *agent) {
			floats, random := []float64{0.1, -19.99, 0.30000000000000004, 1, 100, 0.001, 1e-7, 1e15, 1e22, 1 << 60, math.MaxFloat64}, rand.New(rand.NewPCG(24, 1))
			for range 15 {
				floats = append(floats, math.Ldexp(random.Float64(), random.IntN(400)-200))
			}
			a.eval("Smalltalk at: #Floats put: (OrderedCollection new" + numbered(len(floats), func(at int) string {
				fraction, exponent := math.Frexp(floats[at])
				return fmt.Sprintf(" add: (%d asFloat timesTwoPower: %d);", int64(math.Ldexp(fraction, 53)), exponent-53)
			}) + " yourself). Purchase book first total: Floats first. Purchase book last total: (Floats at: 2). 1")
			shown := a.call("objects", `{"name":"Floats"}`).has("1: 0.1\n  2: -19.99\n  3: 0.30000000000000004\n  4: 1.0\n  5: 100.0\n  6: 0.001\n  7: 1.0e-7\n")
			for at, line := range strings.Split(shown.text, "\n")[1:] {
				if got, _ := strconv.ParseFloat(strings.Fields(line)[1], 64); got != floats[at] {
					t.Errorf("%v is shown as %s", floats[at], line)
				}
			}
			a.call("objects", `{"name":"Purchase.Book","where":{"total":0.1}}`).has("(1)", "id: 1,")
			a.call("objects", `{"name":"Purchase.Book","where":{"total":-19.99}}`).has("(1)", "id: 6,")
		})
		topic("the application's code never runs", func(_ *user, a *agent) {
			kind := map[testrig.Runtime]string{testrig.GNU: "variableSubclass:", testrig.Squeak: "subclass:"}[runtime]
			a.eval("OrderedCollection " + kind + " #LazyList instanceVariableNames: 'query' classVariableNames: '' poolDictionaries: '' category: 'Orders'. 1")
			a.call("create_class", `{"name":"Ghost","superclass":"nil","instance_variables":["key"]}`)
			a.eval("Smalltalk at: #Traps put: (Array with: (Touchy new row: 7) with: (LazyList new add: 1; yourself) with: Ghost basicNew). 1")
			a.call("file_in", fromSource(touchy("Touchy")+touchy("LazyList")+touchy("Ghost")))
			before := a.eval("Touchy touches").text
			a.call("objects", `{"name":"Traps"}`).is("an Array (3)\n  1: a Touchy {row: 7}\n  2: a LazyList {query: nil} (1)\n  3: a Ghost {key: nil}")
			a.call("objects", `{"name":"Traps","where":{"row":7}}`).has("(1)")
			a.call("objects", `{"class_name":"Touchy","where":{"row":"7"}}`).has("(0)")
			a.call("objects", `{"class_name":"Ghost"}`).has("1: {key: nil}")
			a.eval("Touchy touches").is(before)
			a.eval("Smalltalk at: #Traps put: nil")
		})
		topic("the bridge stays closed, and keys are hidden", func(_ *user, a *agent) {
			a.eval(fmt.Sprintf("Smalltalk at: #Secrets put: (Array with: CliBridgeServer current with: (String new: 195 withAll: $x), '%[1]s' "+
				"with: '%[1]s' asByteArray with: Processor activeProcess). 1", watcherKey))
			a.call("objects", `{"name":"Secrets","depth":8}`).has("1: <the bridge's own>", "x[clibridge:hidden-key]", "3: #[clibridge:hidden-key]").lacks("a-key")
			a.call("objects", `{"name":"Secrets","path":["2"],"offset":197}`).lacks("only-reads")
			for _, arguments := range []string{
				`{"name":"Secrets","path":["1","keys"]}`, `{"name":"Secrets","path":["2","196"]}`, `{"name":"Secrets","path":["4","suspendedContext"]}`,
				`{"name":"CliBridgeServer.current"}`, `{"class_name":"CliBridgeKeys"}`, `{"class_name":"String"}`, `{"class_name":"Object"}`,
			} {
				a.refused("objects", arguments)
			}
		})
		topic("a frame is read while its process waits", func(_ *user, a *agent) {
			a.eval("Smalltalk at: #Gate put: Semaphore new. [Purchase book last waitFor: (Smalltalk at: #Gate)] forkAt: Processor userInterruptPriority. 1")
			defer a.eval("Gate signal. 1")
			listed := a.call("processes", `{"pattern":"waitFor:"}`).text
			place := regexp.MustCompile(`(?s)process (\d+).*?(\d+)\. Purchase>>waitFor:`).FindStringSubmatch(listed)
			a.call("objects", fmt.Sprintf(`{"process":%s,"frame":%s}`, place[1], place[2])).has("self: a Purchase {id: 6,", "note: 'waiting'")
		})
		topic("only the last errors keep their objects", func(_ *user, a *agent) {
			a.eval("[Purchase book first share: 0] on: Error do: [:error | CliBridge record: error]. Purchase open: 0. 1")
			place := regexp.MustCompile(`(?s)error (\d+) at .*?(\d+)\. Purchase>>share:`).FindStringSubmatch(a.call("recent_errors", `{}`).text)
			opened := fmt.Sprintf(`{"error":%s,"frame":%s,"path":["note","2","name"]}`, place[1], place[2])
			a.call("objects", opened).is("'Bo'")
			a.eval("1 to: 10 do: [:each | [nil error: each printString] on: Error do: [:error | CliBridge record: error]]")
			a.refused("objects", opened).has("Only the last 10 errors")
			a.call("objects", `{"class_name":"Purchase","where":{"id":1}}`).has("(0)")
		})
	}, testrig.GNU, testrig.Squeak)
}

func TestDataIsShownOnlyWhereTheProfileAllowsIt(t *testing.T) {
	t.Parallel()
	u, image := newUser(t), startPurchases(t, testrig.GNU)
	guarded := directProfile("watched", image.Port, "read_only = true") + directProfile("asking", image.Port, "confirm = true")
	u.write(configFile, directProfile("open", image.Port)+guarded+
		directProfile("watched_data", image.Port, "read_only = true", "read_data = true")+directProfile("asking_data", image.Port, "confirm = true", "read_data = true")+
		strings.Replace(directProfile("watcher", image.Port, "read_data = true"), imageKey, watcherKey, 1))
	u.run("-i", "open", "eval", "Purchase open: 1. [Purchase book last waitFor: (Smalltalk at: #Gate put: Semaphore new)] forkAt: Processor userInterruptPriority. 1")
	process := regexp.MustCompile(`process (\d+)`).FindStringSubmatch(u.run("-i", "open", "processes", "waitFor:").text)[1]
	for _, read := range [][]string{{"objects", "--name", "Purchase.last"}, {"debug", "frames", process}} {
		in := func(profile string, more ...string) []string {
			return append(append([]string{"-i", profile}, read...), more...)
		}
		u.fails(1, in("watched")...).has("read-only")
		u.fails(1, in("asking")...).has("not approved")
		u.fails(1, in("watcher")...).has("read-only key")
		for _, allowed := range [][]string{in("asking", "--yes"), in("watched_data"), in("asking_data")} {
			u.run(allowed...).has("#open")
		}
	}
	u.exits(1, "-i", "watched", "raw", `CALL OBJECTS {"name":"Purchase.last"}`)
	u.fails(1, "-i", "asking", "raw", `CALL OBJECTS {"name":"Purchase.last"}`).has("not approved")
	u.fails(1, "-i", "watched_data", "debug", "eval", process, "id").has("read-only")
	u.fails(1, "-i", "asking_data", "debug", "suspend", process).has("not approved")
	u.run("-i", "open", "objects", "Purchase")
	u.run("-i", "open", "changes", "--all").has("objects [refused: ").lacks("objects Purchase")

	u.write(configFile, directProfile("watched", image.Port, "read_only = true", "read_data = true"))
	u.startAgent().call("debug", `{"action":"frames","process":`+process+`}`).has("Purchase>>waitFor:")
	if tools := strings.Join(u.startAgent().toolNames(), " "); !strings.Contains(tools, "debug") || strings.Contains(tools, "eval_smalltalk") {
		t.Error(tools)
	}
}
