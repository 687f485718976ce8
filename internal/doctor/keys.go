package doctor

import (
	"slices"

	"clibridge/internal/access"
	"clibridge/internal/rotate"
)

// checkKeys reports a rotation or a change of access that is half done, or undone. With nothing to say, it adds no step.
func (w *walk) checkKeys() bool {
	if !slices.Contains(w.server.Commands, "SETACCESS") {
		if err := rotate.CheckUndone(w.ctx, w.image); err != nil {
			return w.fail("rotation", err)
		}
	}
	if !slices.Contains(w.server.Commands, "KEYS") {
		return true
	}
	status, err := w.image.Client.KeyStatus(w.ctx)
	if err != nil {
		return w.fail("rotation", err)
	}
	if status.Person != "" {
		w.pass("key", "the personal key of "+status.Person, "")
	}
	if note, err := rotate.Check(w.ctx, w.image, status); err != nil {
		return w.fail("rotation", err)
	} else if note != "" {
		w.pass("rotation", "none is under way", note)
	}
	if err := access.Check(w.image); err != nil {
		return w.fail("access", err)
	}
	return true
}
