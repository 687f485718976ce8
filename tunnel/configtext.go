package tunnel

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kevinburke/ssh_config"
)

// includeKeyword stands for Include in the text given to the library, which would otherwise read the files itself,
// from a home that is not $HOME.
const includeKeyword = "includefiles"

// configText is what one ssh_config file says by itself. It does not change once made.
type configText struct {
	text         string
	aliases      []string
	includeLines []includeLine
	blocks       []configBlock // only for a plain text

	notPlain     string // why only ssh can be trusted to read it
	notPlainLine int
}

type includeLine struct {
	number int
	words  []string
}

type configBlock struct {
	patterns []string
	lines    []*ssh_config.KV
}

// configTexts has the latest text of each path, so that resolving every host of a file does not parse it for each.
var configTexts = struct {
	sync.Mutex
	byPath map[string]*configText
}{byPath: map[string]*configText{}}

func configTextOf(path string, data []byte) *configText {
	configTexts.Lock()
	defer configTexts.Unlock()
	known := configTexts.byPath[path]
	if known == nil || known.text != string(data) {
		known = parseConfigText(string(data))
		configTexts.byPath[path] = known
	}
	return known
}

func parseConfigText(text string) *configText {
	t := &configText{text: text}
	var tidied strings.Builder
	for i, line := range strings.Split(text, "\n") {
		keyword, rest := splitLine(line)
		if keyword != "" && t.notPlain == "" && !isPlain(keyword, rest) {
			t.notPlain, t.notPlainLine = fmt.Sprintf("has a %+.40q line that only ssh reads reliably", keyword), i+1
		}
		switch keyword {
		case "host":
			t.aliases = append(t.aliases, wordsBeforeComment(rest)...)
			rest = strings.ReplaceAll(rest, "\t", " ")
		case "include":
			keyword = includeKeyword
			t.includeLines = append(t.includeLines, includeLine{i + 1, wordsBeforeComment(rest)})
		}
		tidied.WriteString(strings.Trim(keyword+" "+rest, " ") + "\n")
	}
	if t.notPlain != "" {
		return t
	}
	parsed, err := ssh_config.DecodeBytes([]byte(tidied.String()))
	if err != nil {
		t.notPlain = err.Error()
		return t
	}
	for _, host := range parsed.Hosts {
		var block configBlock
		for _, pattern := range host.Patterns {
			block.patterns = append(block.patterns, pattern.String())
		}
		for _, node := range host.Nodes {
			if line, ok := node.(*ssh_config.KV); ok {
				block.lines = append(block.lines, line)
			}
		}
		t.blocks = append(t.blocks, block)
	}
	return t
}

func wordsBeforeComment(text string) []string {
	words := splitWords(text)
	if comment := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "#") }); comment >= 0 {
		return words[:comment]
	}
	return words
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
