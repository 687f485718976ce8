package ops

import (
	"slices"
	"sync"

	"clibridge/bridge"
)

const maxKeptResults = 8

// keptResults holds the last results that were too long to show, so that reading on never runs code a second time.
type keptResults struct {
	mu      sync.Mutex
	results []keptResult
}

type keptResult struct {
	key    keptKey
	result Result
}

type keptKey struct{ image, request string }

// once runs code for the first page only. Later pages come from what that run gave.
func (c Call) once(request string, page bridge.Page, run func() (Result, error)) (Result, error) {
	key := keptKey{c.Name, request}
	if page.Offset > 0 {
		kept, found := c.kept.find(key)
		if !found {
			return Result{}, refusal(bridge.CodeBadRequest, "no cut result of this call is kept; nothing was evaluated", "leave out offset to run it")
		}
		return c.cutText(kept, page), nil
	}
	whole, err := run()
	if err != nil {
		return Result{}, err
	}
	whole.Notes = slices.Clip(whole.Notes)
	shown := c.cutText(whole, page)
	c.kept.keep(keptResult{key, whole}, len(shown.Text) < len(whole.Text))
	return shown, nil
}

func (k *keptResults) keep(newest keptResult, wasCut bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.results = slices.DeleteFunc(k.results, func(old keptResult) bool { return old.key == newest.key })
	if wasCut {
		k.results = append(slices.Delete(k.results, 0, max(0, len(k.results)+1-maxKeptResults)), newest)
	}
}

func (k *keptResults) find(key keptKey) (Result, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, kept := range k.results {
		if kept.key == key {
			return kept.result, true
		}
	}
	return Result{}, false
}
