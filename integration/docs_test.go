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

var (
	codeBlock     = regexp.MustCompile("(?ms)^```.*?^```")
	link          = regexp.MustCompile(`\]\(([^):\s]+)\)`)
	heading       = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnAnchor = regexp.MustCompile(`[^\w -]`)
)

func prose(path string) (string, error) {
	content, err := os.ReadFile(path)
	return codeBlock.ReplaceAllString(string(content), ""), err
}

// anchors spells a page's headings as GitHub does.
func anchors(page string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(notInAnAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

// wantWorkingLinks follows every relative link of the docs, the README and the changelog in a folder.
func wantWorkingLinks(t *testing.T, root string) {
	for _, path := range append(must(filepath.Glob(filepath.Join(root, "docs", "*.md"))), filepath.Join(root, "README.md"), filepath.Join(root, "CHANGELOG.md")) {
		for _, match := range link.FindAllStringSubmatch(must(prose(path)), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			if file == "" {
				file = filepath.Base(path)
			}
			if page, err := prose(filepath.Join(filepath.Dir(path), file)); err != nil || (anchor != "" && !slices.Contains(anchors(page), anchor)) {
				t.Errorf("%s: the link %s leads nowhere", filepath.Base(path), match[1])
			}
		}
	}
}

func TestLinksInTheDocsWork(t *testing.T) {
	wantWorkingLinks(t, testrig.Root())
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme := output{t, "README.md", must(prose(filepath.Join(testrig.Root(), "README.md")))}
	for _, path := range must(filepath.Glob(filepath.Join(testrig.Root(), "docs", "*.md"))) {
		readme.has("(docs/" + filepath.Base(path))
	}
}
