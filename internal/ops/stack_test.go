package ops

import (
	"testing"

	"clibridge/bridge"
)

func TestStackSaysEachThingOnce(t *testing.T) {
	const orders = "OrderedCollection (an Order an Order an Order )"
	got := describeFrames([]bridge.Frame{
		{Method: "[] in A>>b", Line: 2, Text: "orders do: [:each | each bill]", Receiver: "an A", Fields: []bridge.Variable{{Name: "orders", Value: orders}}},
		{Method: "C>>do:", Receiver: orders, Variables: []bridge.Variable{{Name: "mixed", Value: "(a B a B a C)"}, {Name: "typed", Value: "'(a B a B a B)'"}}},
		{Method: "A>>b", Line: 2, Text: "orders do: [:each | each bill]", Receiver: "an A"},
	})
	want := `
  1. [] in A>>b line 2: orders do: [:each | each bill]
      self = an A
      fields: orders = OrderedCollection (an Order, 3 times)
  2. C>>do:
      self = (as orders in 1); mixed = (a B a B a C); typed = '(a B a B a B)'
  3. A>>b line 2
      self = an A`
	if got != want {
		t.Fatal(got)
	}
}
