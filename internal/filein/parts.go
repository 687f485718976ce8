package filein

import (
	"slices"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/wire"
)

// inParts splits declarations after each that frees a class's name which a later one uses again. Within a part, a name
// means one class. The parts' steps follow each other in the same change set.
func inParts(declarations []Origin) (parts [][]Origin) {
	lastTaken := map[string]int{}
	for at, d := range declarations {
		if defines(d) {
			lastTaken[d.Class] = at
		} else if d.Kind == syntax.RenameClass {
			lastTaken[d.Text] = at
		}
	}
	start := 0
	for at, d := range declarations {
		if (d.Kind == syntax.RemoveClass || d.Kind == syntax.RenameClass) && lastTaken[code.ShortName(d.Class)] > at {
			parts, start = append(parts, declarations[start:at+1]), at+1
		}
	}
	return append(parts, declarations[start:])
}

// finishPart plans the classes so far, and then knows each only by the name that it has after those steps.
func (p *planner) finishPart() {
	p.planClasses()
	p.planRemovals(true)
	var kept []*class
	for name, classes := range p.classes {
		p.classes[name] = slices.DeleteFunc(classes, func(c *class) bool { return c.removal != nil || code.ShortName(c.now.FullName) != name })
		kept = append(kept, p.classes[name]...)
	}
	for _, c := range kept {
		isRenamedSuperclass := func(other *class) bool {
			return other.before != nil && other.before.FullName != other.now.FullName && isNamed(*other.before, c.now.Superclass)
		}
		if at := slices.IndexFunc(kept, isRenamedSuperclass); at >= 0 {
			c.now.Superclass = kept[at].now.FullName
		}
	}
	for _, c := range kept {
		c.before, c.isPlanned = new(c.now), false
	}
}

// checkRenames refuses files that free a name for a class that is not there. Loaded for the second time, they would
// remove the class that they renamed the first time.
func (p *planner) checkRenames(declarations []Origin) error {
	freed, made := map[string]bool{}, map[string]bool{}
	for _, d := range declarations {
		switch name := code.ShortName(d.Class); {
		case defines(d):
			made[name] = true
		case d.Kind == syntax.RemoveClass:
			freed[name] = true
		case d.Kind != syntax.RenameClass:
		case len(p.inImage[name]) == 0 && !made[name] && freed[d.Text] && len(p.inImage[d.Text]) > 0:
			return d.refuse(wire.Refused, "there is no class %s to take the place of %s, so the image may have this file already; nothing was changed", d.Class, d.Text)
		default:
			freed[name], made[d.Text] = true, true
		}
	}
	return nil
}
