package bridge

import (
	"encoding/json"

	"clibridge/internal/code"
)

// Page picks a part of a list. A zero Limit means all the rest.
type Page struct {
	Limit, Offset int
}

// List is a page of a longer list.
type List[Item any] struct {
	Items []Item `json:"items"`
	Total int    `json:"total"`
	// MayBeCut is true when the original server has stopped at its limit of 100.
	MayBeCut bool `json:"mayBeCut,omitempty"`
}

// MethodEntry is a line in the list of a class's methods. The original server tells no protocol.
type MethodEntry struct {
	Selector string `json:"selector"`
	Protocol string `json:"protocol,omitempty"`
	// From is the class, or class side, that an inherited method is in.
	From string `json:"from,omitempty"`
}

// Hierarchy gives the superclasses of a class, nearest first, and its direct subclasses.
type Hierarchy struct {
	Class        string   `json:"class"`
	Superclasses []string `json:"superclasses"`
	Subclasses   []string `json:"subclasses"`
}

// Messages is what a compiled method sends and holds.
type Messages struct {
	code.MethodRef
	Messages []string `json:"messages"`
	Literals []string `json:"literals"`
}

// Global is a global variable. Value is set for simple objects.
type Global struct {
	Name  string          `json:"name"`
	Class string          `json:"class"`
	Value json.RawMessage `json:"value,omitempty"`
}
