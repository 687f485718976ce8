package filein

import (
	"fmt"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/internal/wire"
)

// checkDuplicates finds code that two files define, of which the later one counts. That is usual in a series of change
// sets. In a folder that is synced, one of them is a stale copy, which would hide drift and bring back old code.
func (p *planner) checkDuplicates(declarations []Origin) error {
	var found []string
	latest := map[string]Origin{}
	for _, d := range declarations {
		name := code.Qualify(d.NameSpace, d.Class)
		if d.Kind == syntax.DefineMethod {
			if d.ClassSide {
				name += " class"
			}
			name += ">>" + d.Name
		} else if !defines(d) || p.Sync == "" {
			continue
		}
		earlier, isKnown := latest[name]
		if isKnown && earlier.File.Name != d.File.Name && (defines(d) || strings.TrimSpace(earlier.Text) != strings.TrimSpace(d.Text)) {
			found = append(found, fmt.Sprintf("%s at %s and %s", name, earlier.At(1), d.At(1)))
		}
		latest[name] = d
	}
	switch {
	case len(found) == 0:
	case p.Sync != "" && !p.Force:
		return text.WithHint(&wire.Error{Code: wire.Refused, Message: "two files define " + text.Some(found, 3) + "; nothing was changed"},
			"remove the file that is out of date; with force, the later one counts")
	default:
		p.Notes = append(p.Notes, "Two files define these, and the later one counts: "+text.Some(found, 5))
	}
	return nil
}
