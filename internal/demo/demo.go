// Package demo shows the product at work on a real image, behind an SSH host with throwaway keys.
package demo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"clibridge/internal/sshhost"
	"clibridge/internal/text"
)

// step is a command that the demo runs as a user would.
type step struct {
	title string
	words []string
	input string
}

var steps = []step{
	{title: "Reach the image through SSH, with its key", words: []string{"ping"}},
	{title: "Browse", words: []string{"classes", "OrderedColl"}},
	{words: []string{"source", "Collection", "addAll:"}},
	{title: "Write some code", words: []string{"create-class", "Greeter"}},
	{words: []string{"edit", "Greeter", "greet:"}, input: "greet: name  ^'Hello, ', name"},
	{title: "Evaluate", words: []string{"eval", `Greeter new greet: 3 printString`}},
	{title: "Change the live method", words: []string{"edit", "Greeter", "greet:"}, input: "greet: name  ^'Goodbye, ', name"},
	{words: []string{"eval", `Greeter new greet: 3 printString`}},
	{title: "Undo that", words: []string{"undo", "Greeter", "greet:"}},
	{words: []string{"eval", `Greeter new greet: 3 printString`}},
	{title: "The journal has it all", words: []string{"changes"}},
}

// Run plays the demo with the program at executable. With keep, the image then stays up until the context ends.
func Run(ctx context.Context, executable string, keep bool, say func(string)) error {
	folder, err := os.MkdirTemp("", "clibridge-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	say("Starting GNU Smalltalk with a bridge that requires a key, and an SSH host in front of it.")
	image, err := startImage(ctx, folder)
	if err != nil {
		return err
	}
	defer image.stop()
	host, err := sshhost.Start(folder, "127.0.0.1:"+image.port)
	if err != nil {
		return err
	}
	defer host.Close()
	configPath, err := writeConfig(folder, image, host)
	if err != nil {
		return err
	}
	state := "XDG_STATE_HOME=" + folder
	for _, next := range steps {
		command := exec.CommandContext(ctx, executable, append([]string{"--config", configPath}, next.words...)...)
		command.Env, command.Stdin = append(os.Environ(), state), strings.NewReader(next.input)
		say(next.String())
		output, err := command.CombinedOutput()
		say(string(output))
		if err != nil {
			return fmt.Errorf("the demo's %s failed: %w", next.words[0], err)
		}
	}
	if !keep {
		say("\nDone. `clibridge demo --keep` leaves the image up for Claude Code, and `clibridge setup` connects your own.")
		return nil
	}
	say("\nThe image stays up until you press Ctrl-C. To give it to Claude Code:\n\n  " +
		text.ShellLine("claude", "mcp", "add", "clibridge-demo", "-e", state, "--", executable, "--config", configPath, "mcp") +
		"\n\nAfterwards: claude mcp remove clibridge-demo")
	<-ctx.Done()
	return nil
}

func (s step) String() string {
	line := text.ShellLine(append([]string{"clibridge"}, s.words...)...)
	if s.input != "" {
		line = `echo "` + s.input + `" | ` + line
	}
	if s.title != "" {
		return "\n# " + s.title + "\n$ " + line
	}
	return "$ " + line
}

// writeConfig keeps the user's own SSH settings and agent out of the demo.
func writeConfig(folder string, image *image, host *sshhost.Host) (string, error) {
	sshConfig, path := filepath.Join(folder, "ssh_config"), filepath.Join(folder, "config.toml")
	if err := os.WriteFile(sshConfig, []byte("IdentitiesOnly yes\nIdentityAgent none\n"), 0o600); err != nil {
		return "", err
	}
	profile := fmt.Sprintf("[images.demo]\nport = %s\napi_key_file = %q\n\n[images.demo.ssh]\nhost = %q\nidentity_file = %q\nknown_hosts = %q\nconfig_file = %q\n",
		image.port, image.keyFile, host.User+"@"+host.Addr, host.IdentityFile, host.KnownHostsFile, sshConfig)
	return path, os.WriteFile(path, []byte(profile), 0o600)
}
