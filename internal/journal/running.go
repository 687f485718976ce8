package journal

import (
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// runningMark is a locked file that a connector holds from a request's entry to its outcome. The system releases the
// lock when the connector dies, which tells a request that is still under way from one whose outcome is lost.
type runningMark struct{ lock *flock.Flock }

func (j *Journal) markPath(id int) string { return fmt.Sprintf("%s.running-%d", j.path, id) }

// markRunning may fail: the request then shows as unknown while it runs.
func (j *Journal) markRunning(id int) runningMark {
	lock := flock.New(j.markPath(id), flock.SetPermissions(0o600))
	_, _ = lock.TryLock()
	return runningMark{lock}
}

func (m runningMark) remove() {
	if m.lock != nil {
		_ = m.lock.Close()
		_ = os.Remove(m.lock.Path())
	}
}

// isRunning also removes the mark that a dead connector has left.
func (j *Journal) isRunning(id int) bool {
	lock := flock.New(j.markPath(id), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if free {
		runningMark{lock}.remove()
	}
	return err == nil && !free
}
