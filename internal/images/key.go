package images

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"clibridge/internal/config"
	"clibridge/internal/lazy"
	"clibridge/internal/localfile"
	"clibridge/internal/login"
	"clibridge/internal/text"
)

const maxKeySize = 4 << 10

var (
	keyForm = lazy.Compile(`^[!-~]+$`)
	// Anything else may be the key itself, pasted where a name belongs, and is not quoted.
	variableForm = lazy.Compile(`^[A-Z_][A-Z0-9_]*$`)
)

func (i *Image) keyFault(problem, advice string) error {
	return &config.Error{Key: strings.Join(i.Profile.Key.Names(), ""), Problem: problem, Advice: advice}
}

// KeyFrom reads an API key for the profile.
func (i *Image) KeyFrom(ctx context.Context, source config.KeySource) (string, error) {
	if !i.Profile.IsLoopback() {
		if !i.Profile.AllowCleartext {
			return "", i.keyFault(
				fmt.Sprintf("the key would travel unencrypted to %s", i.Profile.Host),
				"reach that host through an ssh table, with host = \"127.0.0.1\", or set allow_cleartext = true",
			)
		}
		i.catalog.options.Logger.Warn(fmt.Sprintf("the key of %s travels unencrypted to %s; an ssh table in config.toml would protect it",
			i.Profile.Name, i.Profile.Host))
	}
	mayBeStale := source.RemoteFile != "" && !i.readsAfresh.Load()
	key, err := i.readKey(ctx, source)
	if _, atHost := errors.AsType[*login.Error](err); mayBeStale && !atHost && !keyForm().MatchString(strings.TrimSpace(key)) {
		i.ReadAfresh() // The file may have been mended since a holder read it.
		key, err = i.readKey(ctx, source)
	}
	switch key = strings.TrimSpace(key); {
	case err != nil:
		return "", err
	case key == "":
		return "", i.keyFault("the key is empty", "")
	case key == config.RedactedKey:
		return "", i.keyFault("the key is the text "+key+", which an earlier `clibridge setup` copied from `claude mcp get` in place of the real key",
			"the image still has its key, usually in ~/.clibridge/api-key on its host; give it with `clibridge setup --image "+i.Profile.Name+" --api-key-stdin`")
	case !keyForm().MatchString(key):
		return "", i.keyFault("the key has several words or lines, or a character that is not ASCII", "the source must give the key and nothing else")
	}
	return key, nil
}

func (i *Image) readKey(ctx context.Context, source config.KeySource) (string, error) {
	switch {
	case source.Env != "":
		key, set := os.LookupEnv(source.Env)
		if set {
			return key, nil
		}
		name := "that it names"
		if variableForm().MatchString(source.Env) {
			name = source.Env
		}
		return "", i.keyFault("the environment variable "+name+" is not set", "an MCP client passes on only some of its environment")
	case source.File != "":
		path := localfile.ExpandHome(source.File)
		if warning := config.ExposureWarning(path); warning != "" {
			i.catalog.options.Logger.Warn(warning)
		}
		key, err := text.ReadFile(path, maxKeySize)
		if err != nil {
			return "", i.keyFault(err.Error(), "`CliBridge startWithAuthOn:` saves its key in ~/.clibridge/api-key on the image's host")
		}
		return key, nil
	case source.RemoteFile != "":
		return i.readRemoteKey(ctx, source.RemoteFile)
	case len(source.Command) > 0:
		return i.runKeyCommand(ctx, source.Command)
	default:
		return source.Value, nil
	}
}

// ReadAfresh has a remote key read from its file, even if a holder remembers it.
func (i *Image) ReadAfresh() { i.readsAfresh.Store(true) }

func (i *Image) readRemoteKey(ctx context.Context, path string) (string, error) {
	route, err := i.Route(ctx)
	if err != nil {
		return "", err
	}
	// Only a client's first key may come from a holder's memory. A later one follows a key that the image has rejected.
	read := i.catalog.pool.ReadFileCached
	if i.readsAfresh.Load() {
		read = i.catalog.pool.ReadFile
	}
	content, err := read(ctx, route, path)
	if err != nil {
		return "", i.Explain(err)
	}
	key, err := text.Read(bytes.NewReader(content), maxKeySize)
	if err != nil {
		return "", i.keyFault(fmt.Sprintf("cannot use %s: %v", path, err), "")
	}
	return key, nil
}

// head keeps the beginning of a child's output, and swallows the rest.
type head struct{ bytes []byte }

func (h *head) Write(output []byte) (int, error) {
	h.bytes = append(h.bytes, output[:min(len(output), maxKeySize+1-len(h.bytes))]...)
	return len(output), nil
}

func (i *Image) runKeyCommand(ctx context.Context, words []string) (string, error) {
	expanded := make([]string, len(words))
	for at, word := range words {
		expanded[at] = localfile.ExpandHome(word)
	}
	var stdout, stderr head
	command := exec.CommandContext(ctx, expanded[0], expanded[1:]...)
	command.Stdout, command.Stderr, command.WaitDelay = &stdout, &stderr, time.Second
	if err := command.Run(); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		complaint := string(stderr.bytes)
		if printed := strings.TrimSpace(string(stdout.bytes)); printed != "" {
			complaint = strings.ReplaceAll(complaint, printed, "…")
		}
		return "", fmt.Errorf("api_key_command: %s failed: %w%s", words[0], err, strings.TrimSuffix(": "+text.OneLine(complaint, 500), ": "))
	}
	key, err := text.Read(bytes.NewReader(stdout.bytes), maxKeySize)
	if err != nil {
		return "", i.keyFault("cannot use the command's output: "+err.Error(), "")
	}
	return key, nil
}
