package bridge

import (
	"context"

	"clibridge/internal/wire"
)

// Processes lists the image's processes with their stacks.
func (c *Client) Processes(ctx context.Context, page Page) (List[Process], error) {
	if err := checkPage(page); err != nil {
		return List[Process]{}, err
	}
	return listOf[Process](c.read(ctx, paged(wire.Call("PROCESSES", noArguments{}), page)))
}

// RecentErrors lists what the application gave to `CliBridge record:`, newest first.
func (c *Client) RecentErrors(ctx context.Context, page Page) (List[Failure], error) {
	if err := checkPage(page); err != nil {
		return List[Failure]{}, err
	}
	return listOf[Failure](c.read(ctx, paged(wire.Call("ERRORS", noArguments{}), page)))
}
