package bridge

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"clibridge/internal/lazy"
	"clibridge/internal/wire"
)

// maxObjectDepth is the most levels of fields that [Client.Objects] shows.
const maxObjectDepth = 8

// ObjectQuery picks objects to read. It has one start: Class, Name, Process or Error.
type ObjectQuery struct {
	// Class stands for its instances, and those of its subclasses.
	Class string `json:"class,omitempty"`
	// Name is a global, a class, or Class.Variable.
	Name string `json:"name,omitempty"`
	// Process and Error are numbers from their lists. They stand for the variables of a Frame, by default the first.
	Process int `json:"process,omitempty"`
	Error   int `json:"error,omitempty"`
	Frame   int `json:"frame,omitempty"`
	// Where filters the first collection on the way.
	Where []Condition `json:"where,omitempty"`
	Path  []string    `json:"path,omitempty"`
	Depth int         `json:"depth,omitempty"`
}

// Condition is the value that an object must have in a slot.
type Condition struct {
	// Slot may be a path, with dots.
	Slot string
	// Text is a string or a symbol. Without it, Literal is a decimal number, true, false or null.
	Text    *string
	Literal string
}

var decimal = lazy.Compile(`^-?\d{1,40}(\.\d{1,40})?([eE][-+]?\d{1,2})?$`)

// fraction gives the number as the protocol has it: two integers of up to 18 digits.
func (c Condition) fraction() (numerator, denominator string, ok bool) {
	if !decimal().MatchString(c.Literal) {
		return "", "", false
	}
	number, _ := new(big.Rat).SetString(c.Literal)
	numerator, denominator = number.Num().String(), number.Denom().String()
	return numerator, denominator, len(strings.TrimPrefix(numerator, "-")) <= 18 && len(denominator) <= 18
}

func (c Condition) check() error {
	if _, _, isNumber := c.fraction(); c.Text == nil && !isNumber && c.Literal != "true" && c.Literal != "false" && c.Literal != "null" {
		return badRequest(fmt.Sprintf("the value of %.60s in where must be a number of up to 18 digits, a string, true, false or null", c.Slot))
	}
	return cmp.Or(checkCode("slot in where", c.Slot), checkLabel("slot in where", c.Slot))
}

// MarshalJSON gives the condition as OBJECTS takes it.
func (c Condition) MarshalJSON() ([]byte, error) {
	value := c.Literal
	if numerator, denominator, isNumber := c.fraction(); c.Text != nil {
		value = wire.EncodeJSON(*c.Text)
	} else if isNumber {
		value = numerator + `,"denominator":` + denominator
	} else if c.check() != nil {
		value = wire.EncodeJSON(value)
	}
	return fmt.Appendf(nil, `{"slot":%s,"value":%s}`, wire.EncodeJSON(c.Slot), value), nil
}

func (c Condition) String() string {
	if c.Text != nil {
		return c.Slot + " = " + strconv.Quote(*c.Text)
	}
	return c.Slot + " = " + c.Literal
}

func (q ObjectQuery) starts() (starts []string) {
	if q.Class != "" {
		starts = append(starts, "the instances of "+q.Class)
	}
	if q.Name != "" {
		starts = append(starts, q.Name)
	}
	if q.Process != 0 {
		starts = append(starts, fmt.Sprintf("frame %d of process %d", max(q.Frame, 1), q.Process))
	}
	if q.Error != 0 {
		starts = append(starts, fmt.Sprintf("frame %d of error %d", max(q.Frame, 1), q.Error))
	}
	return starts
}

// String says what the query reads, for a person who is to approve it.
func (q ObjectQuery) String() string {
	parts := q.starts()
	for _, condition := range q.Where {
		parts = append(parts, "where "+condition.String())
	}
	if len(q.Path) > 0 {
		parts = append(parts, "along "+strings.Join(q.Path, " > "))
	}
	if q.Depth > 0 {
		parts = append(parts, fmt.Sprint("to depth ", q.Depth))
	}
	return strings.Join(parts, ", ")
}

func (q ObjectQuery) check() error {
	switch {
	case len(q.starts()) != 1:
		return badRequest("give one start: a class, a name, a process or an error")
	case q.Frame != 0 && q.Process == 0 && q.Error == 0:
		return badRequest("a frame needs its process or its error")
	case q.Depth > maxObjectDepth:
		return badRequest(fmt.Sprintf("the depth is at most %d", maxObjectDepth))
	}
	for _, condition := range q.Where {
		if err := condition.check(); err != nil {
			return err
		}
	}
	return cmp.Or(checkLabel("class", q.Class), checkLabel("name", q.Name))
}

// Objects is a page of what a query has led to.
type Objects struct {
	// Title is a plain value, or says what the slots belong to.
	Title string `json:"title"`
	// Count is the size of a collection or of a long text, and otherwise nil.
	Count *int       `json:"count,omitempty"`
	Slots []Variable `json:"slots"`
	// Total counts the slots of all pages.
	Total int `json:"total"`
	// Text is a page of a long string. Next is the offset of the following one, or 0.
	Text string `json:"text,omitempty"`
	Next int    `json:"next,omitempty"`
}

// Objects reads the application's objects, and runs none of its code. See [Config.ReadData].
func (c *Client) Objects(ctx context.Context, query ObjectQuery, page Page) (Objects, error) {
	if err := cmp.Or(query.check(), checkPage(page)); err != nil {
		return Objects{}, err
	}
	reply, err := c.showData(ctx, c.withDeadline(paged(wire.Call("OBJECTS", query), page)), query.String())
	found, err := dataOf[Objects](reply, err)
	if err == nil {
		found.Total = max(reply.Total, len(found.Slots))
	}
	return found, err
}

// showData sends a request with the access [wire.ReadData]. It is recorded only where a person has to approve it.
func (c *Client) showData(ctx context.Context, r wire.Request, text string) (*wire.Reply, error) {
	if c.approve == nil || c.wire.ReadData {
		return c.send(ctx, r, wire.ReadData)
	}
	return c.sendRecorded(ctx, r, text, wire.ReadData)
}
