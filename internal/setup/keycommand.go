package setup

import (
	"runtime"
	"strings"

	"clibridge/internal/config"
	"clibridge/internal/lazy"
)

// KeyCommand takes a command line as it is typed. One that needs a shell to be understood gets this system's.
func KeyCommand(line string) config.KeySource {
	if runtime.GOOS == "windows" {
		return config.KeySource{Command: windowsCommand(line)}
	}
	if program, _, _ := strings.Cut(strings.TrimSpace(line), " "); strings.Contains(program, "=") || strings.ContainsAny(line, "'\"\\|&;<>$`(") {
		return config.KeySource{Command: []string{"sh", "-c", line}}
	}
	return config.KeySource{Command: strings.Fields(line)}
}

var (
	windowsWord     = lazy.Compile(`(?:"[^"]*"?|[^\s"])+`)
	quotedPart      = lazy.Compile(`"[^"]*"`)
	windowsVariable = lazy.Compile(`%\w+%`)
	// unquotedProgram is a program's path with spaces in it, which Windows itself would find without quotes.
	unquotedProgram = lazy.Compile(`^(?i)[a-z]:\\(?:[^"|&<>:/.]|\.[^\s]*\\)*?\.(?:exe|cmd|bat)(?:\s|$)`)
)

// windowsCommand splits a line as cmd.exe would: double quotes group, and a backslash is part of a path.
func windowsCommand(line string) (words []string) {
	line = strings.TrimSpace(line)
	if program := unquotedProgram().FindString(line); program != "" {
		line = `"` + strings.TrimSpace(program) + `" ` + line[len(program):]
	}
	for _, word := range windowsWord().FindAllString(line, -1) {
		words = append(words, strings.ReplaceAll(word, `"`, ""))
	}
	if strings.ContainsAny(quotedPart().ReplaceAllString(line, ""), "|&<>") || windowsVariable().MatchString(line) ||
		len(words) > 0 && strings.EqualFold(words[0], "type") {
		// With call before it, cmd.exe leaves the quotes of the program's path alone.
		return append([]string{"cmd", "/d", "/c", "call"}, words...)
	}
	return words
}
