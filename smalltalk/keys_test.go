package smalltalk_test

import (
	"fmt"
	"strings"
)

func checkKeys(s server) {
	if r := s.withKey("").fails("AUTH_REQUIRED", "PING"); r.Message != "Authentication required" {
		s.Error(r.Line)
	}
	for _, wrong := range []string{fullKey[1:], fullKey[:len(fullKey)-1], fullKey + fullKey, strings.ToUpper(fullKey), " "} {
		if r := s.withKey(wrong).fails("AUTH_FAILED", "PING"); r.Message != "Invalid API key" {
			s.Error(r.Line)
		}
	}
	c := s.session()
	c.write("PING\n")
	s.expect(c.read(), "AUTH_REQUIRED")
	c.expectEnd()
}

func checkSettingTheKey(s server) {
	for _, invalid := range []string{"''", "'a b'", "'é'", "3", "(String new: 257 withAll: $a)"} {
		s.fails("EXCEPTION", "EVAL CliBridge apiKey: "+invalid)
	}
	long := s.withKey(strings.Repeat("a", 256))
	s.eval("CliBridge apiKey: (String new: 256 withAll: $a)")
	old, shorter := s.ask("PING"), s.withKey(long.key[1:]).ask("PING")
	long.eval("CliBridge apiKey: '" + strings.ReplaceAll(fullKey, "'", "''") + "'")
	s.expect(old, "AUTH_FAILED")
	s.expect(shorter, "AUTH_FAILED")
}

func checkReadOnlyKey(s server) {
	s.scratch("Scratch", "Object", "a ^1")
	reader := s.withKey(readKey)
	for _, request := range strings.Split("EVAL 1|EVAL64 MQ==|EDIT Scratch a instance YSBeMg==|UNDO Scratch a|DELETE Scratch|CREATECLASS e30=|"+
		"COMMENT Scratch eA==|COMMENT Scratch |CALL EDIT|CALL UNDO|CALL DELETEMETHOD|CALL DELETECLASS|CALL CREATECLASS|CALL SETCOMMENT|"+
		"CALL eval|CALL INSPECT|CALL TESTS|CALL APPLY|CALL CANCEL", "|") {
		reader.fails("READ_ONLY", request)
	}
	for _, request := range []string{"COMMENT Scratch", "SOURCE Scratch a", "CALL ERRORS", "CALL PROCESSES", `CALL DIGEST {"pattern":"Scratch"}`} {
		reader.ok(request)
	}
	if !data[struct{ ReadOnly bool }](s, reader.ok("HELLO")).ReadOnly || data[struct{ ReadOnly bool }](s, s.ok("HELLO")).ReadOnly {
		s.Error("HELLO misreports the key")
	}
	c := s.session()
	c.key = readKey
	s.expect(c.ask("EVAL 1"), "READ_ONLY")
}

// Each text is cut in the middle of a key. A key that is whole is the connector's to hide, if it holds that key.
func checkCutLeavesNoPartOfAKey(s server) {
	s.scratch("Scratch", "Object", "fail: text [self error: (String new: 1800 withAll: $.), text] on: Error do: [:e | CliBridge record: e]")
	s.limit("resultCharacters", 200)
	s.limit("transcriptCharacters", 200)
	for _, key := range []string{"vw_" + strings.Repeat("9f", 16), fullKey, readKey} {
		for _, before := range []int{193, 196} {
			literal := strings.ReplaceAll(key, "'", "''")
			s.eval(fmt.Sprintf("Smalltalk at: #Holder put: (String new: %d withAll: $.), '%s', (String new: 99 withAll: $.). 1", before, literal))
			s.eval("Scratch new fail: Holder. Smalltalk at: #HolderOfLess put: (Holder copyFrom: 101 to: Holder size). 1")
			for _, request := range []string{"EVAL Holder", `CALL INSPECT {"expression":"Array with: Holder"}`, `CALL ERRORS {"limit":1}`,
				evalCall("Transcript show: Holder. 1", ""), "GLOBALS HolderOfLess"} {
				if line := s.ok(request).Line; strings.Contains(line, "."+key[:1]) || !strings.Contains(line, ".[clibridge:hidden-key]") {
					s.Errorf("%s shows the start of %s: %.3000s", request, key, line)
				}
			}
		}
	}
}

func checkReadOnlyKeySeesNoOtherKey(s server) {
	s.scratch("Scratch", "Object", "fail: text [self error: text] on: Error do: [:e | CliBridge record: e]")
	s.eval("Scratch new fail: CliBridge apiKey")
	if line := s.withKey(readKey).ok(`CALL ERRORS {"limit":1}`).Line; strings.Contains(line, "0123456789") {
		s.Errorf("got %s", line)
	}
}
