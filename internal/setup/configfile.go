package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"clibridge/internal/config"
	"clibridge/internal/lazy"
	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

// configPath is the file that set-up writes: the named one, unless that is a servers.json.
func configPath(loader *config.Loader) (string, error) {
	if named := loader.NamedPath(); named != "" && !isServersJSON(named) {
		return filepath.Abs(named)
	}
	return filepath.Abs(config.DefaultPath())
}

func (r *run) readConfig() (err error) {
	if r.path, err = configPath(r.Loader); err != nil {
		return err
	}
	if r.content, err = text.ReadFile(r.path, config.MaxFileSize); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return &config.Error{Problem: err.Error()}
	}
	if r.old, err = config.ParseDraft(r.path, r.content); err != nil {
		return err
	}
	if len(r.old.Profiles) > 0 {
		r.Say(fmt.Sprintf("%s has: %s", r.path, strings.Join(r.old.Names(), ", ")))
	}
	r.wanted = &config.Config{Default: r.old.Default, Profiles: slices.Clone(r.old.Profiles)}
	return nil
}

func (r *run) writeConfig() error {
	if len(r.wanted.Profiles) == 0 {
		return &config.Error{Problem: "there is no image to set up", Advice: "give --ssh HOST, or --local"}
	}
	content, err := rewrite(r.path, r.content, r.old, r.wanted)
	if err != nil {
		return err
	}
	if content == r.content {
		r.Say(r.path + " needs no change.")
		return nil
	}
	if r.DryRun || r.isInteractive() {
		r.Say(preview(r.path, r.content, content))
	}
	if r.DryRun {
		r.Say("Would write " + r.path + ".")
		return nil
	}
	if !r.confirm(r.Write, "Write "+r.path+"?", true) {
		return errors.New("nothing was written")
	}
	if now, _ := text.ReadFile(r.path, config.MaxFileSize); now != r.content {
		return text.WithHint(fmt.Errorf("%s has been edited meanwhile; nothing was written", r.path), "run set-up again")
	}
	if original, err := os.ReadFile(r.path); err == nil {
		backup, err := saveBackup(r.path, string(original))
		if err != nil {
			return err
		}
		r.Say("Kept the old configuration as " + backup + ".")
	}
	if err := localfile.Replace(r.path, content); err != nil {
		return err
	}
	r.Say("Wrote " + r.path + ".")
	if named := r.Loader.NamedPath(); r.Loader.Path == "" && isServersJSON(named) {
		r.Say("CLIBRIDGE_CONFIG still names " + named + "; unset it to use the new file.")
	}
	return nil
}

// SetKeySource changes where a profile of a config.toml gets its key, and leaves the rest of the file as it is.
// It makes no backup, which would keep the key that is being taken out.
func SetKeySource(path, name string, source config.KeySource) error {
	content, err := text.ReadFile(path, config.MaxFileSize)
	if err != nil {
		return err
	}
	old, err := config.Parse(path, content)
	if err != nil {
		return err
	}
	wanted := &config.Config{Default: old.Default, Profiles: slices.Clone(old.Profiles)}
	at := slices.Index(old.Names(), name)
	if at < 0 {
		return &config.Error{File: path, Problem: fmt.Sprintf("the image %q is no longer there", name)}
	}
	wanted.Profiles[at].Key = source
	if content, err = rewrite(path, content, old, wanted); err != nil {
		return err
	}
	return localfile.Replace(path, content)
}

// keyValue runs to the end of the statement, as a key may be on the next line, or in an inline table or a comment.
var keyValue = lazy.Compile(`(?is)(api_?key\s*["']?\s*[=:]\s*).*`)

// preview gives the difference between two configurations, without their keys.
func preview(path, before, after string) string {
	old := parseDocument(before)
	hidden := func(d *document) string {
		var lines strings.Builder
		for _, s := range d.statements {
			mask := `$1"(hidden)"`
			if !slices.ContainsFunc(old.statements, func(was statement) bool { return was.text == s.text }) {
				mask = `$1"(hidden, new)"`
			}
			lines.WriteString(keyValue().ReplaceAllString(s.text, mask) + "\n")
		}
		return lines.String()
	}
	return udiff.Unified(path, path, hidden(old), hidden(parseDocument(after)))
}
