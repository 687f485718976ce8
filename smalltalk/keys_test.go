package smalltalk_test

import (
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
