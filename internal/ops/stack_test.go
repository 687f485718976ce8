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
      self = an A {orders = OrderedCollection (an Order, 3 times)}
  2. C>>do:
      self = (as orders in 1); mixed = (a B a B a C); typed = '(a B a B a B)'
  3. A>>b line 2`
	if got != want {
		t.Fatal(got)
	}
}

func TestStackLeavesOutOnlyWhatItHasSaid(t *testing.T) {
	count := func(value string) []bridge.Variable {
		return []bridge.Variable{{Name: "count", Value: value}, {Name: "aBlock", Value: "a BlockClosure"}}
	}
	got := describeFrames([]bridge.Frame{
		{Method: "Object>>doesNotUnderstand:", Line: 12, Text: "signal", Receiver: "nil"},
		{Method: "[] in A>>b", Line: 1, Receiver: "an A", Variables: count("1")},
		{Method: "A>>b", Line: 2, Receiver: "an A", SameReceiver: true, Variables: count("1")},
		{Method: "[] in A>>b", Line: 1, Receiver: "an A", Variables: count("1")},
		{Method: "A>>b", Line: 2, Receiver: "an A", SameReceiver: true, Variables: count("2")},
		{Method: "ATest>>helper", Receiver: "ATest>>#testB"},
		{Method: "ATest>>testB", Receiver: "ATest>>##testB"},
		{Method: "UndefinedObject>>doIt", Receiver: "nil"},
	})
	want := `
  1. Object>>doesNotUnderstand:
      self = nil
  2. [] in A>>b line 1
      self = an A; count = 1
  3. A>>b line 2
  4. [] in A>>b line 1
      self = an A; count = 1
  5. A>>b line 2
      count = 2
  6. ATest>>helper
      self = ATest>>#testB
  7. ATest>>testB
  8. UndefinedObject>>doIt`
	if got != want {
		t.Fatal(got)
	}
}
