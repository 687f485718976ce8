package ops

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"clibridge/bridge"
)

var goOn = regexp.MustCompile(`Go on with offset (\d+)`)

// readAll follows a result's notes to its end, as an agent would.
func readAll(t *testing.T, budget int, fetch func(offset int) Result) []string {
	var pages []string
	for offset := 0; ; {
		result := fetch(offset)
		if utf8.RuneCountInString(result.Text) > budget {
			t.Fatalf("a page has %d characters", utf8.RuneCountInString(result.Text))
		}
		pages = append(pages, result.Text)
		next := goOn.FindStringSubmatch(strings.Join(result.Notes, " "))
		if next == nil {
			return pages
		}
		offset, _ = strconv.Atoi(next[1])
	}
}

func TestPagesAddUpToTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		session, limit := NewAgentSession(nil, 40+random.IntN(200)), random.IntN(50)
		items := make([]string, random.IntN(100))
		for at := range items {
			items[at] = fmt.Sprint(at, strings.Repeat("é", random.IntN(30)))
		}
		whole := strings.Join(items, "\n")
		texts := readAll(t, session.maxCharacters, func(offset int) Result {
			return session.cutText(Result{Text: whole}, bridge.Page{Limit: limit, Offset: offset})
		})
		lists := readAll(t, session.maxCharacters, func(offset int) Result {
			page := bridge.Page{Limit: limit, Offset: offset}
			return listResult(session, pageOf(items, page), page, listing[string]{line: itself})
		})
		if strings.Join(texts, "") != whole || strings.Join(lists, "\n") != whole {
			t.Fatalf("budget %d, limit %d: %q and %q are not %q", session.maxCharacters, limit, texts, lists, whole)
		}
	}
}
