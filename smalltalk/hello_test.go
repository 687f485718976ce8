package smalltalk_test

import (
	"strings"

	"clibridge/internal/testrig"
	"clibridge/smalltalk"
)

type hello struct {
	Image, Build            string
	Capabilities            []string
	Commands, PlainCommands map[string]string
}

func (s server) hello() hello {
	s.Helper()
	return data[hello](s, s.ok("HELLO"))
}

func checkHelloDescribesTheServer(s server) {
	got, dialect := s.hello(), smalltalk.Squeak
	if s.runtime == testrig.GNU {
		dialect = smalltalk.GNU
	}
	if build, err := smalltalk.Build(dialect); got.Build != build || err != nil {
		s.Errorf("the build is %q, want %q: %v", got.Build, build, err)
	}
	if got.Commands["SOURCE"] != "read" || got.Commands["APPLY"] != "write" || got.PlainCommands["EVAL64"] != "write" {
		s.Errorf("got %v", got)
	}
	for at, commands := range []map[string]string{got.Commands, got.PlainCommands} {
		prefix := []string{"CALL ", ""}[at]
		for name, access := range commands {
			// Arguments that no command takes keep the reads short.
			if r := s.withKey(readKey).ask(prefix + name + " ? ? ? ? ?"); (r.Code == "READ_ONLY") != (access == "write") || r.Code == "UNKNOWN_COMMAND" {
				s.Errorf("%s%s is listed as a %s, and gave %.200s", prefix, name, access, r.Line)
			}
		}
	}
}

func checkFaultyCommandRowFailsTheLoad(s server) {
	s.eval("CliBridgeCommands subclass: #Scratch instanceVariableNames: '' classVariableNames: '' poolDictionaries: '' category: 'Scratch'")
	defer s.ok("DELETE Scratch")
	s.ok(`CALL EDIT {"class":"Scratch","source":"answer ^1"}`)
	for row, want := range map[string]string{
		"'NEW' #answer":          "NEW has no valid kind",
		"'NEW' #answer #reading": "NEW has no valid kind",
		"'NEW' #missing #read":   "NEW has no method",
		"'PING' #answer #read":   "PING is defined twice",
	} {
		s.ok(call("EDIT", `{"class":"Scratch","side":"class","source":%s}`, "namedCommands ^#(#("+row+"))"))
		if r := s.fails("EXCEPTION", "EVAL CliBridgeServer installBuild: 'faulty'"); !strings.Contains(r.Message, want) {
			s.Errorf("%s gave %s", row, r.Message)
		}
	}
	if s.hello().Build == "faulty" {
		s.Error("the failed load counts as done")
	}
}
