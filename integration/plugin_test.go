package integration

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"clibridge/internal/testrig"
)

// serveMarketplace gives the git URL of a repository with the checkout's marketplace. Claude Code takes no file: URL.
func serveMarketplace(u *user) string {
	for _, folder := range []string{".claude-plugin", "plugin"} {
		check(u.t, os.CopyFS(u.path("served/clibridge.git/"+folder), os.DirFS(filepath.Join(testrig.Root(), folder))))
	}
	u.running(u.path("bin/sh")).run("-ec", "cd served/clibridge.git; git init -q; git add .; git -c user.name=a -c user.email=a@example.test commit -qm a")
	server := httptest.NewServer(&cgi.Handler{
		Path: u.path("bin/git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + u.path("served"), "GIT_HTTP_EXPORT_ALL=1", "HOME=" + u.home},
	})
	u.t.Cleanup(server.Close)
	return server.URL + "/clibridge.git"
}

func TestPluginInstallsFromGit(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.withClaude().install("git", must(exec.LookPath("git")))
	u.install("clibridge", binary)
	u.claude("plugin", "validate", testrig.Root()).has("Validation passed")
	u.claude("plugin", "marketplace", "add", serveMarketplace(u))
	u.claude("plugin", "install", "clibridge@clibridge")
	u.run(quietSetup()...).has("has the clibridge plugin").lacks("Registered")

	c := u.converse("go")
	c.sent().lacks(c.prefix + "ping")
	c.prefix = "mcp__plugin_clibridge_visualworks__"
	c.call("source", `{"class_name":"BankAccount","selector":"label"}`).has("^'account'")
	c.use("Skill", `{"skill":"clibridge:live-image"}`)
	c.sent().has("There are no source files. The application is running")
	wantSkillToNameWhatExists(t, u, c.toolNames())
	c.end()

	// docs/mcp.md says what happens with both.
	u.run(quietSetup("--register")...).has("Registered")
	c = u.converse("go")
	c.sent().has("mcp__visualworks__ping", "mcp__plugin_clibridge_visualworks__ping")
	c.end()
}

func wantSkillToNameWhatExists(t *testing.T, u *user, tools []string) {
	skill := string(must(os.ReadFile(filepath.Join(testrig.Root(), "plugin", "skills", "live-image", "SKILL.md"))))
	known := append([]string{"image", "tests", "clibridge", "old_text", "new_text", "where", "dry_run"}, tools...)
	for _, match := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(skill, -1) {
		if !slices.Contains(known, match[1]) {
			t.Errorf("the skill names %s, which is no tool", match[1])
		}
	}
	for _, match := range regexp.MustCompile(`(?m)^clibridge (?:-\S+ \S+ )?([a-z-]+)`).FindAllStringSubmatch(skill, -1) {
		u.run(match[1], "--help").has("clibridge " + match[1])
	}
}
