package text

import (
	"runtime"
	"strings"

	"clibridge/internal/lazy"
)

var (
	plainWord        = lazy.Compile(`^[\w@%+=:,./-]+$`)
	plainWindowsWord = lazy.Compile(`^[\w+=:./\\-]+$`)
	// PowerShell takes the typographic quotes for plain ones.
	singleQuote = lazy.Compile(`['\x{2018}-\x{201b}]`)
)

// ShellLine gives a command as this system's shell has to be given it.
func ShellLine(words ...string) string { return ShellLineOn(runtime.GOOS, words...) }

// ShellLineOn is ShellLine for a system, as GOOS names it. On Windows the line is for PowerShell, and suits cmd.exe too
// wherever one spelling can suit both.
func ShellLineOn(system string, words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = ShellWordOn(system, word); i == 0 && system == "windows" && quoted[i] != word {
			quoted[i] = "& " + quoted[i] // Otherwise PowerShell would only print the text.
		}
	}
	return strings.Join(quoted, " ")
}

// ShellWordOn quotes one argument for [ShellLineOn].
func ShellWordOn(system, word string) string {
	switch {
	case system != "windows" && plainWord().MatchString(word):
		return word
	case system != "windows":
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	case plainWindowsWord().MatchString(word) && word != "--": // PowerShell keeps a bare -- from a script, such as npm's claude.ps1.
		return word
	case !strings.ContainsAny(word, "$`\"%\u201c\u201d\u201e") && !strings.HasSuffix(word, `\`):
		return `"` + word + `"`
	}
	return "'" + singleQuote().ReplaceAllString(word, "$0$0") + "'"
}
