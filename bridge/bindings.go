package bridge

import (
	"context"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/wire"
)

// Bindings gives the shared variables of some classes and name spaces, and those name spaces themselves. It leaves out
// what the image cannot describe, which for an older server is everything.
func (c *Client) Bindings(ctx context.Context, owners []string) (bindings []code.Binding, _ error) {
	found, err := dataOf[[]struct{ XML, Package string }](c.read(ctx, wire.Call("BINDINGS", struct {
		Owners []string `json:"owners"`
	}{owners})))
	if CodeOf(err) == CodeUnsupported {
		return nil, nil
	}
	for _, each := range found {
		if binding, ok := syntax.ReadBinding(each.XML); ok {
			binding.Package = each.Package
			bindings = append(bindings, binding)
		}
	}
	return bindings, err
}
