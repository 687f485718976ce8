package bridge

import (
	"context"
	"time"

	"clibridge/internal/wire"
)

// minSaveTime allows for a large image on a slow disk. An image answers nothing while it is being written.
const minSaveTime = 5 * time.Minute

// SaveImage has the image write itself to the file that it was started from, and gives that file's path on the
// image's host. It waits for the change sets that are under way, so none is saved while it is still being tested.
func (c *Client) SaveImage(ctx context.Context) (path string, err error) {
	job := Job{Timeout: min(max(c.wire.Timeout, minSaveTime), MaxJobTime)}
	saved, err := dataOf[struct{ Path string }](c.run(ctx, wire.Call("SAVE", noArguments{}), "the image", job, nil))
	return saved.Path, err
}
