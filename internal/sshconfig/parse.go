package sshconfig

import (
	"fmt"
	"strings"
	"sync"

	"github.com/kevinburke/ssh_config"

	"clibridge/internal/lazy"
)

const (
	// maxLineBytes keeps long lines from the library, whose time grows with the square of a line's length.
	maxLineBytes = 16 << 10
	// includeKeyword stands for Include in the text given to the library, which would otherwise read the files itself.
	includeKeyword = "includefiles"
)

// parsedText is what one ssh_config file says by itself. It does not change once made.
type parsedText struct {
	text     string
	blocks   []block
	includes []*ssh_config.KV

	notPlain     string // why only ssh can be trusted to read it
	notPlainLine int
}

// block is a Host line and the lines under it, with their keywords in lower case.
type block struct {
	patterns []string
	lines    []*ssh_config.KV
}

// cache has the latest text of each path, so that resolving every host of a file does not parse it for each.
var cache = struct {
	sync.Mutex
	byPath map[string]*parsedText
}{byPath: map[string]*parsedText{}}

func parseCached(path, text string) *parsedText {
	cache.Lock()
	defer cache.Unlock()
	if known := cache.byPath[path]; known == nil || known.text != text {
		cache.byPath[path] = parse(text)
	}
	return cache.byPath[path]
}

// keywordAndRest matches a line that is neither blank nor a comment.
var keywordAndRest = lazy.Compile(`^([^# \t][^ \t=]*)[ \t]*=?[ \t]*(.*)$`)

func parse(text string) *parsedText {
	t := &parsedText{text: text}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = ""
		parts := keywordAndRest().FindStringSubmatch(strings.Trim(line, " \t\r"))
		if parts == nil {
			continue
		}
		keyword, rest := strings.ToLower(parts[1]), parts[2]
		if t.notPlain == "" && (len(line) > maxLineBytes || !isPlain(keyword, rest)) {
			t.notPlain, t.notPlainLine = fmt.Sprintf("has a %+.40q line that only ssh reads reliably", keyword), i+1
		}
		switch {
		case len(line) > maxLineBytes || plainValues()[keyword] == nil:
		case keyword == "include":
			lines[i] = includeKeyword + " " + rest
		case keyword == "host":
			lines[i] = keyword + " " + strings.ReplaceAll(rest, "\t", " ") // The library parts patterns by spaces only.
		default:
			lines[i] = keyword + " " + rest
		}
	}
	parsed, err := ssh_config.Decode(strings.NewReader(strings.Join(lines, "\n") + "\n"))
	if err != nil {
		t.notPlain = err.Error()
		return t
	}
	for _, host := range parsed.Hosts {
		t.addBlock(host)
	}
	return t
}

func (t *parsedText) addBlock(host *ssh_config.Host) {
	var b block
	for _, pattern := range host.Patterns {
		b.patterns = append(b.patterns, pattern.String())
	}
	for _, node := range host.Nodes {
		if line, ok := node.(*ssh_config.KV); ok {
			b.lines = append(b.lines, line)
			if line.Key == includeKeyword {
				t.includes = append(t.includes, line)
			}
		}
	}
	t.blocks = append(t.blocks, b)
}

// splitWords obeys quotes and backslashes as ssh does in a command that it runs without a shell.
func splitWords(text string) (words []string) {
	var word strings.Builder
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && (c == ' ' || c == '\t'):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		case c == '\\' && i+1 < len(text) && (strings.IndexByte(`'"\`, text[i+1]) >= 0 || quote == 0 && text[i+1] == ' '):
			i++
			word.WriteByte(text[i])
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		default:
			word.WriteByte(c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, word.String())
	}
	return words
}
