package smalltalk_test

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

var queryStride = flag.Int("queries.stride", 60, "one class, and one variable of a pool, in this many is compared with the image's own queries")

// ownQueries are a dialect's own searches, as Smalltalk blocks.
type ownQueries struct {
	senders string // of a symbol, in a behavior
	users   string // of a binding, in a behavior
	pools   string // the name of each, that of a class that has it, and its bindings
}

var queriesOf = map[testrig.Runtime]ownQueries{
	testrig.Squeak: {
		// The image's query also counts the users of a variable that has the selector's name, as in DAVClient.
		senders: `[:symbol :behavior | | byte | (behavior thoroughWhichSelectorsReferTo: symbol
			special: (Smalltalk hasSpecialSelector: symbol ifTrueSetByte: [:found | byte := found]) byte: byte) reject: [:user |
				((behavior >> user) literals anySatisfy: [:literal | literal isVariableBinding and: [literal key == symbol]])
					and: [((behavior >> user) messages includes: symbol) not]]]`,
		users: `[:binding :owner | owner whichSelectorsReferTo: binding special: false byte: nil]`,
		pools: `(CliBridgeCatalog new classes inject: IdentityDictionary new into: [:all :user |
			user sharedPools do: [:shared | (all includesKey: shared) ifFalse: [all at: shared put: {Smalltalk keyAtIdentityValue: shared. user name.
				(shared isBehavior ifTrue: [shared classPool] ifFalse: [shared]) associations select: [:bound | (user bindingOf: bound key) == bound]}]]. all]) values`,
	},
	testrig.GNU: {
		senders: `[:symbol :behavior | behavior whichSelectorsReferTo: symbol]`,
		users:   `[:binding :owner | owner selectors select: [:name | (owner >> name) literals identityIncludes: binding]]`,
		pools:   `{{'QueriedPool'. 'Queried'. QueriedPool classPool associations}. {'QueriedNames'. 'Queried'. {QueriedNames associationAt: #Rate}}}`,
	},
}

const queried = `Smalltalk at: #QueriedNames put: (%s at: #Rate put: 3; yourself)!
%s subclass: #QueriedPool instanceVariableNames: '' classVariableNames: 'Limit' poolDictionaries: '' category: 'Queried'!
Object subclass: #Queried instanceVariableNames: '' classVariableNames: '' poolDictionaries: 'QueriedPool QueriedNames' category: 'Queried'!
Queried subclass: #QueriedChild instanceVariableNames: '' classVariableNames: '' poolDictionaries: '' category: 'Queried'!
Object subclass: #QueriedOther instanceVariableNames: '' classVariableNames: 'Limit' poolDictionaries: '' category: 'Queried'!
!Queried methodsFor: 'queried'!
limit ^[Limit]!
menu ^#(#('first' #queriedAction))!
queriedAction ^Rate! !
!QueriedChild class methodsFor: 'queried'!
both ^Limit + Rate! !
!QueriedOther methodsFor: 'queried'!
limit ^Limit! !
`

func TestSearchesAgreeWithTheImage(t *testing.T) {
	t.Parallel()
	onEach(t, dialects, func(t *testing.T, runtime testrig.Runtime) {
		code := fmt.Sprintf(queried, "Dictionary new", "SharedPool")
		if runtime == testrig.GNU {
			code = fmt.Sprintf(queried, "(Smalltalk addSubspace: #QueriedNames)", "Object")
		}
		port := testrig.StartImage(t, runtime, testrig.ImageOptions{FileIns: []string{code}}).Port
		for name, check := range map[string]func(server){
			"senders in literal arrays": checkSendersInArrays, "senders of every symbol": checkSendersOfEverySymbol, "users of pools": checkUsersOfPools,
		} {
			t.Run(name, func(t *testing.T) { check(serverAt(t, runtime, port, "")) })
		}
	})
}

func checkSendersInArrays(s server) {
	s.gives("SENDERS queriedAction", `[{"class":"Queried","selector":"menu"}]`)
	if s.runtime != testrig.Squeak {
		return
	}
	for _, selector := range []string{"processFixedBlock", "inject:into:", "bitShift:", "openInWorld"} {
		own := s.eval(`((SystemNavigation default allCallsOn: #` + selector + `) collect: [:each | each actualClass -> each methodSymbol]) asSet size`)
		if found := data[[]struct{}](s, s.ok("SENDERS "+selector)); own == "0" || strconv.Itoa(len(found)) != own {
			s.Errorf("%s has %d senders, but the image says %s", selector, len(found), own)
		}
	}
}

// The bridge must find all that the image does. On GNU Smalltalk it finds more, since the image's query has gaps.
func checkSendersOfEverySymbol(s server) {
	const comparison = `| own platform classes differences count | own := %s.
		platform := CliBridgePlatform current. classes := CliBridgeCatalog new classes. differences := OrderedCollection new. count := 0.
		%d to: (%d min: classes size) by: %d do: [:index | {classes at: index. (classes at: index) class} do: [:each | | symbols |
			symbols := Set withAll: #(#+ #at:put: #value: #size #class).
			each selectors do: [:selector | symbols addAll: (platform symbolsOf: each >> selector)].
			(symbols select: [:sent | sent notEmpty and: [sent first isUppercase not]]) do: [:sent | | ours theirs |
				ours := (platform sendersOf: sent in: each) asSet. theirs := own value: sent value: each. count := count + 1.
				((theirs allSatisfy: [:one | ours includes: one]) and: [%t or: [ours size = theirs size]]) ifFalse: [differences add: each -> sent]]]].
		differences isEmpty ifTrue: [count] ifFalse: [differences]`
	classes, _ := strconv.Atoi(s.eval("CliBridgeCatalog new classes size"))
	compared, perRequest := 0, 20**queryStride
	for first := 1; first <= classes; first += perRequest {
		expression := fmt.Sprintf(comparison, queriesOf[s.runtime].senders, first, first+perRequest-1, *queryStride, s.runtime == testrig.GNU)
		got := data[struct{ Result string }](s, s.ok(evalCall(expression, `,"timeoutMs":85000`))).Result
		count, err := strconv.Atoi(got)
		if compared += count; err != nil {
			s.Errorf("the senders differ for %.2000s", got)
		}
	}
	if s.Logf("%d searches were compared", compared); compared < 200 {
		s.Fail()
	}
}

func checkUsersOfPools(s server) {
	own := queriesOf[s.runtime]
	// Each line has a pool, a class that has it, and a variable.
	lines := s.eval(fmt.Sprintf(`| text | text := ''. %s do: [:pool |
		(pool last asSortedCollection: [:a :b | a key <= b key]) do: [:variable | text := text, pool first, ' ', (pool at: 2), ' ', variable key, ';']]. text`, own.pools))
	found := func(request string) (names []string) {
		for _, each := range data[[]struct{ Class, Selector string }](s, s.ok(request)) {
			names = append(names, each.Class+">>"+each.Selector)
		}
		return slices.Sorted(slices.Values(names))
	}
	usersOfPool := map[string][]string{}
	for at, line := range strings.Split(strings.Trim(lines, "';"), ";") {
		words := strings.Fields(line)
		pool, class, variable := words[0], words[1], words[2]
		if at%*queryStride != 0 && !strings.HasPrefix(pool, "Queried") {
			continue
		}
		users := strings.Fields(strings.Trim(s.eval(fmt.Sprintf(`| own wanted text | own := %s. text := ''.
			wanted := (%s asArray detect: [:pool | pool first asString = '%s']) last detect: [:variable | variable key == #%s].
			CliBridgeCatalog new classes do: [:class | {class. class class} do: [:side |
				(own value: wanted value: side) do: [:selector | text := text, ' ', class name, '>>', selector]]]. text`, own.users, own.pools, pool, variable)), "'"))
		slices.Sort(users)
		usersOfPool[pool] = append(usersOfPool[pool], slices.DeleteFunc(slices.Clone(users), func(user string) bool { return strings.HasPrefix(user, pool+">>") })...)
		if got := found(call("REFERENCES", `{"name":%s,"class":%s}`, variable, class)); !slices.Equal(got, users) {
			s.Errorf("the users of %s in %s are %v, but the image says %v", variable, class, got, users)
		}
	}
	for pool, users := range usersOfPool {
		got := found(call("REFERENCES", `{"name":%s}`, pool))
		for _, user := range users {
			if !slices.Contains(got, user) {
				s.Errorf("the users of %s lack %s", pool, user)
			}
		}
	}
	s.gives(`CALL REFERENCES {"name":"Limit","class":"QueriedPool"}`,
		`[{"class":"Queried","side":"instance","selector":"limit"},{"class":"QueriedChild","side":"class","selector":"both"}]`)
	s.gives(`CALL REFERENCES {"name":"QueriedPool"}`, `[{"class":"Queried","side":"instance","selector":"limit","access":"uses Limit"},
		{"class":"QueriedChild","side":"class","selector":"both","access":"uses Limit"}]`)
}
