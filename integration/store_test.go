package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// Store cannot be run here. These tests run the adapter's own store.st on GNU Smalltalk against a stand-in, so they show
// that the adapter, the core and the journal agree about packages, and nothing about Store itself.

func startWithStore(t *testing.T) *testrig.Image {
	adapter := string(must(os.ReadFile(filepath.Join(testrig.Root(), "smalltalk", "visualworks", "store.st"))))
	return testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Key: imageKey, FileIns: []string{
		string(must(os.ReadFile("testdata/store.st"))),
		strings.ReplaceAll(adapter, "CliBridgeVisualWorksPlatform", "StorePlatform"),
		"CliBridgePlatform use: StorePlatform!",
	}})
}

// wantPackage checks where Store has a class, or with a selector one of its methods.
func (u *user) wantPackage(image, class, selector, want string) {
	u.t.Helper()
	query := "containingPackageForClass: " + class
	if selector != "" {
		query = "containingPackageForSelector: #" + selector + " class: " + class
	}
	u.run("-i", image, "eval", "(Registry "+query+") name").has("'" + want + "'")
}

func TestStorePackages(t *testing.T) {
	t.Parallel()
	owner := newUser(t)
	owner.write(configFile, `default = "a"`+"\n"+directProfile("a", startWithStore(t).Port)+directProfile("b", startWithStore(t).Port))
	step := func(name string, run func(u *user)) {
		t.Run(name, func(t *testing.T) {
			u := *owner
			u.t = t
			run(&u)
		})
	}
	step("a new class is in the package that is named, or else in that of its category", func(u *user) {
		u.run("create-class", "Loan", "--category", "Lending", "--package", "Bank", "--instance-variables", "rate due")
		u.run("create-class", "Memo", "--category", "Notes")
		u.wantPackage("a", "Loan", "", "Bank")
		u.wantPackage("a", "Memo", "", "Notes")
		u.fails(1, "create-class", "Misfit", "--package", "Everything").has("is a bundle")
	})
	step("a new method is in its class's package, and an extension stays in its own", func(u *user) {
		u.typing("due ^due").run("edit", "Loan", "due")
		u.typing("report ^1").run("edit", "Loan", "report", "--package", "Reports")
		u.typing("report ^2").run("edit", "Loan", "report")
		u.wantPackage("a", "Loan", "due", "Bank")
		u.wantPackage("a", "Loan", "report", "Reports")
	})
	step("a promotion keeps the packages", func(u *user) {
		ids := regexp.MustCompile(`(?m)^#?(\d+) .*Loan`).FindAllStringSubmatch(u.run("changes").text, -1)
		for _, id := range slices.Backward(ids) {
			u.run("promote", id[1], "--to", "b")
		}
		u.wantPackage("b", "Loan", "", "Bank")
		u.wantPackage("b", "Loan", "report", "Reports")
	})
	step("packages lists Store's, and marks the modified", func(u *user) {
		u.run("eval", "(Registry packageNamed: 'Bank') markNotModified")
		u.run("packages").has("Bank (1 class)\n", "Reports (0 classes, modified)").lacks("Lending")
	})
	step("a package has its extensions, and not those of others", func(u *user) {
		u.run("file-out", "--package", "Reports").has("report").lacks("^due")
		u.run("file-out", "--package", "Bank").has("^due").lacks("report")
	})
	step("a revert takes a method back to its package", func(u *user) {
		u.typing("report ^3").run("edit", "Loan", "report", "--package", "Bank")
		u.wantPackage("a", "Loan", "report", "Bank")
		u.run("revert", "--yes")
		u.wantPackage("a", "Loan", "report", "Reports")
		u.run("delete", "Loan", "report")
		u.run("packages").lacks("Reports")
		u.run("revert", "--yes")
		u.wantPackage("a", "Loan", "report", "Reports")
	})
	step("a class moves with its own methods, also those that are compiled again", func(u *user) {
		u.run("edit-class", "Loan", "--package", "Credit", "--remove-variables", "rate")
		u.wantPackage("a", "Loan", "due", "Credit")
		u.wantPackage("a", "Loan", "report", "Reports")
		u.run("revert", "--yes")
		u.wantPackage("a", "Loan", "", "Bank")
		u.wantPackage("a", "Loan", "due", "Bank")
		u.fails(1, "edit-class", "Loan", "--package", "Reports").has("Reports extends this class")
	})
	step("a dry run leaves no package behind", func(u *user) {
		u.run("edit-class", "Loan", "--package", "Trial", "--dry-run")
		u.run("packages").lacks("Trial", "Credit")
	})
}
