package images

import (
	"os"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

// NameInHint puts an image's name into the commands that an error's hint proposes. The layers below a profile do not know
// the name, and without it the commands would go to the default image.
func NameInHint(err error, name string) error {
	hint := text.Hint(err)
	named := strings.NewReplacer("`clibridge upgrade`", "`clibridge upgrade "+name+"`", "`clibridge login`", "`clibridge login "+name+"`").Replace(hint)
	if named == hint {
		return err
	}
	return text.WithHint(err, named)
}

// Advise completes an error's hint with what only the profile knows.
func (i *Image) Advise(err error) error {
	if text.Hint(err) == bridge.WrongKeyHint {
		path := i.KeyFile(".key")
		if _, absent := os.Stat(path); absent == nil && localfile.ExpandHome(i.Profile.Key.File) != path {
			return text.WithHint(err, "rotate-key has left a key in "+path+": give it to the profile, unless you have done so. Otherwise "+bridge.WrongKeyHint)
		}
	}
	return NameInHint(err, i.Profile.Name)
}
