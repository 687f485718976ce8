package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestReadingCommandsThroughTwoHops(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for line, want := range map[string]string{
		"classes banks": "BankSavings",
		"class BankSavings": "Class: BankSavings\nSuperclass: BankAccount\nInstance Variables: \nClass Variables: \nCategory: Bank\n" +
			"Inherited Instance Variables: balance owner (BankAccount)\nInherited Class Variables: Rate (BankAccount)",
		"methods BankAccount class":     "holding:\nlabel",
		"source BankAccount -":          "- anAmount\n\t^balance - anAmount",
		"hier BankSavings":              "Class: BankSavings\nSuperclasses:\n  BankAccount\n  Object\nSubclasses:",
		"eval -3 abs -1 -i bank":        "Result: 2\nClass: SmallInteger",
		"search payOut":                 "[method] BankTeller >> payOutTo:",
		"senders setBalance:":           "Senders of #setBalance::\n  BankAccount class >> holding:  | ^self new setBalance: anAmount",
		"impl #holding:":                "Implementors of #holding::\n  BankAccount class >> holding:",
		"raw ping":                      `{"status":"ok","data":"pong"}`,
		"globals BankCounter":           "BankCounter (SmallInteger) = 0",
		"comment BankTeller":            "Pays out.",
		"--json classes bank --limit 1": `{"items":["BankAccount"],"total":4}`,
		"inspect -3@4":                  "-3@4 (Point)\n  x: -3 (SmallInteger)\n  y: 4 (SmallInteger)",
	} {
		s.run(strings.Fields(line)...).is(want)
	}
	s.run("ping").has("Connected to CliBridge at 127.0.0.1:")
	s.run("namespaces").has("Smalltalk\n")
	s.run("fs", "BankTeller").has("--- BankTeller class >> float ---")
	s.run("msgs", "BankAccount", "holding:").has("Method: BankAccount class >> holding:", "  #setBalance:")
	s.run("implementors", "->").has("  Object >> ->")
	_, notes := s.exits(0, "classes", "bank", "--limit", "1")
	notes.has("Go on with --offset 1.")
}

func TestMethodCanBeNamedInOneArgument(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.run("source", "BankAccount>>label").is("label\n\t^'account'")
	u.run("source", "BankAccount class >> #label").is(strings.TrimSpace(u.run("source", "BankAccount", "label", "--side", "class").lacks("'account'").text))
	u.fails(2, "delete", "BankAccount class>>label", "--side", "instance").has("--side says instance")
	u.run("test", "BankAccountTest>>testEqualShares").has("1 run")
}

func TestEditingCommands(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.run("create-class", "BankFee", "--instance-variables", "a, b").has("Created class")
	u.write("fee.st", "\ufeff\r\namount\r\n\t^a ifNil: ['é']\r\n\r\n")
	u.run("edit", "BankFee", "amount", "fee.st", "--protocol", "sums").has("Created ")
	u.run("source", "BankFee", "amount").is("amount\n\t^a ifNil: ['é']")
	u.typing("amount ^2").run("edit", "BankFee", "amount").has("Updated ")
	u.run("undo", "BankFee", "amount").has("Restored ")
	u.run("methods", "BankFee", "--protocols").is("[sums]\n  amount")
	u.typing("A charge.\n").run("comment", "BankFee", "-").has("Updated the comment")
	u.typing("BankFee\n  comment").run("eval", "-").has("Result: 'A charge.'")
	u.run("delete", "BankFee").has("Deleted class")
}

func TestExitCodes(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	u.write(configFile, "default = 'bank'\n"+directProfile("bank", image.Port)+directProfile("down", closedPort(t))+directProfile("frozen", image.Port, "read_only = true")+
		fmt.Sprintf("[images.keyless]\nport = %d\n[images.wrong]\nport = %[1]d\napi_key = 'not-the-right-key'", image.Port))
	for line, want := range map[string]struct {
		code    int
		message string
	}{
		"class Nothing":                      {1, "clibridge: error: bank: Class not found: Nothing"},
		"class bankacount":                   {1, "hint: did you mean BankAccount?"},
		"source BankAccount shareAmong":      {1, "hint: did you mean shareAmong:?"},
		"source BankSavings balance":         {1, "hint: there is BankAccount>>balance"},
		"diff bank frozen Bnk":               {1, `no class in bank or frozen matches "Bnk"`},
		"eval 1/0":                           {1, "ZeroDivide"},
		"eval --timeout 0.2 [] repeat":       {1, "Timed out after 200 ms"},
		"-i frozen eval 1":                   {1, "read-only"},
		"-i frozen raw DELETE BankSavings":   {1, "read-only"},
		"-i frozen test BankAccountTest":     {1, "read-only"},
		"-i frozen inspect 1":                {1, "read-only"},
		"revert":                             {1, "no change left"},
		"frobnicate":                         {2, "unknown command"},
		"source BankAccount":                 {2, "SELECTOR is missing"},
		"eval --imag down BankCounter := 1":  {2, "unknown flag: --imag"},
		"--image= eval BankCounter := 1":     {2, "--image is empty"},
		"-i down verify bank":                {2, "not both"},
		"delete BankSavings --side instance": {2, "no selector"},
		"-i bnak ping":                       {2, "did you mean bank?"},
		"methods BankAccount meta":           {2, `"instance" or "class"`},
		"edit BankAccount x absent.st":       {2, "absent.st"},
		"--config absent.toml ping":          {2, "absent.toml: no such file"},
		"smalltalk --dialect pharo":          {2, "pharo"},
		"-i down eval 1":                     {3, "hint: start the bridge"},
		"-i keyless ping":                    {3, "hint: the image needs an API key"},
		"-i wrong ping":                      {3, "Invalid API key"},
	} {
		u.fails(want.code, strings.Fields(line)...).has(want.message).lacks(imageKey, "not-the-right-key")
	}
	u.typing("label [ ^1 ]").fails(1, "edit", "BankAccount", "label").has("leave out the brackets")
	u.run("eval", "BankCounter").has("Result: 0")
}

func TestEmptyImageNameIsNotTheDefault(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"tunnel", "doctor", "verify"} {
		newUser(t).fails(2, command, "").has("name is empty")
	}
}

func TestCommandsHideKeys(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	u.run("inspect", "'vw_', (String new: 32 withAll: $a)").has("'[clibridge:hidden-key]'")
	u.write(configFile, directProfile("frozen", image.Port, "read_only = true"))
	u.fails(1, "eval", "'"+imageKey+"' size")
	u.run("changes", "--all").has("[clibridge:hidden-key]' size").lacks(imageKey)
}

func TestRawJournalsTheArgumentThatRuns(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.run("raw", `CALL EVAL {"expression":"BankCounter := 99","Expression":"1"}`).has(`"result":"99"`)
	u.run("changes", "--all").has("BankCounter := 99")
}

func TestFailureIsReportedInTheFormThatWasAskedFor(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	reply, _ := u.exits(1, "raw", "CLASS", "Nothing")
	reply.has(`"status":"error"`)
	tests, _ := u.exits(1, "test", "BankAccountTest")
	tests.has("2 run, 1 passed")

	var report struct {
		Error struct{ Code, Message string }
	}
	check(t, json.Unmarshal([]byte(u.fails(1, "--json", "class", "Nothing").text), &report))
	if report.Error.Code != "NOT_FOUND" {
		t.Fatalf("got %+v", report)
	}
}

func TestEveryResultHasJSON(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	u.write(configFile, "default = 'bank'\n"+directProfile("bank", image.Port)+directProfile("twin", image.Port))
	for _, step := range [][2]string{
		{"ping", `"dialect":"gnu"`}, {"images --check", `"reachable":true`}, {"class BankTeller", `"comment":"Pays out."`},
		{"methods BankTeller", `"protocol":"paying"`}, {"source BankTeller float", `"side":"class"`}, {"fs BankTeller", `"methods":[`},
		{"hier BankTeller", `"subclasses":[]`}, {"msgs BankTeller float", `"literals":`}, {"classes nothingatall", `"items":[]`},
		{"senders holding:", `"selector":"payOutTo:"`}, {"eval 3+4", `"result":"7"`}, {"inspect 3@4", `"slots":[`}, {"errors", `"total":0`},
		{"processes", `"frames":[`}, {"test BankAccountTest testEqualShares", `"passed":1`}, {"diff twin Bank", `"differences":[]`},
		{"delete BankSavings", `"after":null`}, {"changes", `"inImage":true`}, {"changes --format filein", `"fileIn":"`}, {"revert", `"before":null`},
		{"doctor bank", `"ok":true`}, {"version", `"version":`}, {"raw PING", `"pong"`}, {"ssh-config -F /dev/null me@there", `"route":"me@there:22"`},
	} {
		if result := u.run(append(strings.Fields(step[0]), "--json")...).has(step[1]); !json.Valid([]byte(result.text)) {
			t.Errorf("%s gave %s", step[0], result.text)
		}
	}
}

func TestKeySources(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	u.write("key", "\ufeff "+imageKey+" \r\n\r\n")
	u.write("empty", "\n")
	u.write("two", "# mine\n"+imageKey)
	u = u.with("BANK_KEY=" + imageKey)
	profile := func(line string) { u.write(configFile, fmt.Sprintf("[images.bank]\nport = %d\n%s", image.Port, line)) }
	for _, source := range []string{`api_key_env = "BANK_KEY"`, `api_key_file = "~/key"`, `api_key_command = ["cat", "~/key"]`} {
		profile(source)
		_, log := u.exits(0, "--verbose", "ping")
		log.has("PING").lacks(imageKey)
	}
	for source, want := range map[string]struct {
		code    int
		message string
	}{
		`api_key_env = "UNSET"`:             {2, "UNSET is not set"},
		`api_key_env = "` + imageKey + `"`:  {2, "is not set"},
		`api_key_file = "~/absent"`:         {2, "absent"},
		`api_key_file = "~/empty"`:          {2, "empty"},
		`api_key_file = "~/two"`:            {2, "several words or lines"},
		`api_key_command = ["sleep", "60"]`: {3, "timed out"},
		`api_key_command = ["sh", "-c", "cat ~/key; echo expired >&2; exit 9"]`: {3, "exit status 9: expired"},
	} {
		profile(source)
		u.fails(want.code, "ping", "--timeout", "1s").has(want.message).lacks(imageKey)
	}
}

// The address is never dialled: the key is refused, or warned of, before that.
func TestKeyNeverTravelsInTheClearUnasked(t *testing.T) {
	t.Parallel()
	s := newHops(t, "AllowTcpForwarding no")
	s.write(configFile, remoteProfile("far", 9999, `host = "db.example.test"`))
	s.fails(2, "ping").has("unencrypted to db.example.test", "allow_cleartext")
	s.write(configFile, remoteProfile("far", 9999, `host = "db.example.test"`, "allow_cleartext = true"))
	s.fails(3, "ping").has("warning: the key of far travels unencrypted")
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	for line, want := range map[string]string{
		"ping -i b":                          "bank",
		"doctor b":                           "bank",
		"class BankAcc":                      "BankAccount\nBankAccountTest",
		"source BankAccount s":               "setBalance:\nshareAmong:",
		"source --side class BankAccount ho": "holding:",
		"senders payOut":                     "payOutTo:",
	} {
		u.run(append([]string{"__complete"}, strings.Fields(line)...)...).is(want + "\n:4")
	}
	u.run("completion", "bash").has("__start_clibridge")
}

func TestReadOnlyKey(t *testing.T) {
	t.Parallel()
	u, image := newUser(t), testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Key: "the-full-key", ReadOnlyKey: imageKey, FileIns: []string{bank}})
	u.write(configFile, directProfile("bank", image.Port))
	u.run("ping").has("read-only key")
	u.fails(1, "--json", "eval", "1").has(`"code":"READ_ONLY"`)
	u.fails(1, "--json", "delete", "BankSavings").has(`"code":"READ_ONLY"`)
	u.run("verify").has(" 0 failed", "skip  evaluate")
}
