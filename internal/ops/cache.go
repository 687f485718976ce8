package ops

import (
	"slices"
	"sync"

	"clibridge/bridge"
)

const maxCachedResults = 8

// resultCache holds the last results that were too long to show, so that reading on never runs code a second time.
type resultCache struct {
	mu      sync.Mutex
	results []cachedResult
}

type cachedResult struct {
	key    cacheKey
	result Result
}

type cacheKey struct{ image, request string }

// runOnce runs code for the first page only. Later pages come from what that run gave.
func (c Call) runOnce(request string, page bridge.Page, run func() (Result, error)) (Result, error) {
	key := cacheKey{c.Name, request}
	if page.Offset > 0 {
		cached, found := c.cache.find(key)
		if !found {
			return Result{}, refusal(bridge.CodeBadRequest, "no cut result of this call is kept; nothing was evaluated", "leave out offset to run it")
		}
		return c.cutText(cached, page), nil
	}
	whole, err := run()
	if err != nil {
		return Result{}, err
	}
	if whole.Failed && c.seen != nil {
		// An agent's failures come in smaller pages, which the MCP server makes.
		c.cache.store(cachedResult{key, whole}, false)
		return whole, nil
	}
	whole.Notes = slices.Clip(whole.Notes)
	first := c.cutText(whole, page)
	c.cache.store(cachedResult{key, whole}, len(first.Text) < len(whole.Text))
	return first, nil
}

func (c *resultCache) store(newest cachedResult, wasCut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.results = slices.DeleteFunc(c.results, func(old cachedResult) bool { return old.key == newest.key })
	if wasCut {
		c.results = append(slices.Delete(c.results, 0, max(0, len(c.results)+1-maxCachedResults)), newest)
	}
}

func (c *resultCache) find(key cacheKey) (Result, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cached := range c.results {
		if cached.key == key {
			return cached.result, true
		}
	}
	return Result{}, false
}
