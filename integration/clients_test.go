package integration

import (
	"path/filepath"
	"testing"

	"clibridge/internal/testrig"
)

func TestTypeScriptClients(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.run("create-class", "SlowTest", "--superclass", "TestCase")
	for _, selector := range []string{"testOne", "testTwo"} {
		s.typing(selector+" (Delay forMilliseconds: 400) wait").run("edit", "SlowTest", selector)
	}
	node := s.running(testrig.Tool(t, "node"))
	s.install("node", node.program)
	clients := filepath.Join(testrig.Root(), ".tools", "clients")

	for _, generation := range []string{"old", "new"} {
		node.run(must(filepath.Abs("testdata/clients/drive.mjs")), clients, generation, binary).has(
			"instructions: These tools", "tools: ", "eval_smalltalk worked: 42 (SmallInteger)", "source failed: bank: Method not found: absent",
			"prompts: fix_error,promote,triage", "Symptom: slow", "progress: 1 of 2", "run_tests worked: 2 run, 2 passed", "cancelled")
	}

	tools, findings := node.exits(0, filepath.Join(clients, "node_modules", ".bin", "mcp-inspector"), "--cli", binary, "mcp", "--method", "tools/list", "--strict")
	tools.has(`"name": "apply_changes"`)
	findings.lacks("warning", "Warning:")
}
