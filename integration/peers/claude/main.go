// Command claude stands in for Claude Code's `claude mcp add`, `get` and `remove`, by their documented syntax.
// It keeps its entries in ~/.claude.json, logs its arguments to ~/claude.log, and fails a call that begins with
// $CLAUDE_FAILS. $HOME is its only project: from any other folder it sees just the entries of user scope.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type entry struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	home, line := os.Getenv("HOME"), strings.Join(args, " ")
	earlier, _ := os.ReadFile(filepath.Join(home, "claude.log"))
	if err := os.WriteFile(filepath.Join(home, "claude.log"), fmt.Appendln(earlier, line), 0o600); err != nil {
		return err
	}
	if fails := os.Getenv("CLAUDE_FAILS"); len(args) < 3 || args[0] != "mcp" || (fails != "" && strings.HasPrefix(line, fails)) {
		return errors.New("cannot do that")
	}
	flags := flag.NewFlagSet("claude", flag.ExitOnError)
	scope := flags.String("s", "local", "user, project or local")
	_ = flags.Parse(args[3:])

	path, entries := filepath.Join(home, ".claude.json"), map[string]entry{}
	if content, err := os.ReadFile(path); err == nil {
		if err := json.Unmarshal(content, &entries); err != nil {
			return err
		}
	}
	name := *scope + "/" + args[2]
	switch _, exists := entries[name]; {
	case args[1] == "get":
		return show(entries, args[2])
	case args[1] == "add" && !exists && flags.NArg() > 0:
		entries[name] = entry{Command: flags.Arg(0), Args: flags.Args()[1:]}
	case args[1] == "remove" && exists:
		delete(entries, name)
	default:
		return fmt.Errorf("cannot %s MCP server %s in %s config", args[1], args[2], *scope)
	}
	content, err := json.Marshal(entries)
	return errors.Join(err, os.WriteFile(path, content, 0o600))
}

func show(entries map[string]entry, name string) error {
	scopes := []string{"Local", "Project", "User"}
	if _, err := os.Stat(".claude.json"); err != nil {
		scopes = []string{"User"}
	}
	for _, scope := range scopes {
		if found, exists := entries[strings.ToLower(scope)+"/"+name]; exists {
			fmt.Printf("%s:\n  Scope: %s config\n  Type: stdio\n  Command: %s\n  Args: %s\n", name, scope, found.Command, strings.Join(found.Args, " "))
			return nil
		}
	}
	return fmt.Errorf("no MCP server named %q", name)
}
