// Command claude stands in for Claude Code's `claude mcp add`, `get` and `remove`, by their documented syntax,
// and `get` prints the layout that published transcripts of it show.
// It keeps its entries in ~/.claude.json, logs its arguments to ~/claude.log, and fails a call that begins with
// $CLAUDE_FAILS. $HOME is its only project: from any other folder it sees just the entries of user scope.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type entry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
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
	env := map[string]string{}
	flags.Func("e", "NAME=VALUE", func(assignment string) error {
		name, value, ok := strings.Cut(assignment, "=")
		if env[name] = value; !ok {
			return errors.New("invalid environment variable format")
		}
		return nil
	})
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
		entries[name] = entry{Command: flags.Arg(0), Args: flags.Args()[1:], Env: env}
	case args[1] == "remove" && exists:
		delete(entries, name)
	default:
		return fmt.Errorf("cannot %s MCP server %s in %s config", args[1], args[2], *scope)
	}
	content, err := json.Marshal(entries)
	return errors.Join(err, os.WriteFile(path, content, 0o600))
}

var scopeLabels = map[string]string{
	"local":   "Local config (private to you in this project)",
	"project": "Project config (shared via .mcp.json)",
	"user":    "User config (available in all your projects)",
}

func show(entries map[string]entry, name string) error {
	scopes := []string{"local", "project", "user"}
	if _, err := os.Stat(".claude.json"); err != nil {
		scopes = []string{"user"}
	}
	for _, scope := range scopes {
		if found, exists := entries[scope+"/"+name]; exists {
			fmt.Printf("%s:\n  Scope: %s\n  Status: ✔ Connected\n  Type: stdio\n  Command: %s\n  Args: %s\n  Environment:\n",
				name, scopeLabels[scope], found.Command, strings.Join(found.Args, " "))
			for _, variable := range slices.Sorted(maps.Keys(found.Env)) {
				fmt.Printf("    %s=%s\n", variable, found.Env[variable])
			}
			fmt.Printf("\nTo remove this server, run: claude mcp remove %s -s %s\n", name, scope)
			return nil
		}
	}
	return fmt.Errorf("no MCP server found with name: %s", name)
}
