package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Server is the answer to HELLO.
type Server struct {
	Protocol     int      `json:"protocol"`
	Dialect      string   `json:"dialect"`
	Version      string   `json:"version"`
	Build        string   `json:"build"`
	Image        string   `json:"image"`
	ReadOnly     bool     `json:"readOnly"`
	IdleSeconds  int      `json:"idleSeconds"`
	Capabilities []string `json:"capabilities"`
	// Commands gives "read" or "write" for each CALL. The first release of the server does not list them.
	Commands map[string]string `json:"commands"`
	// Challenge and Proof come from a server that takes tokens.
	Challenge Challenge `json:"challenge"`
	Proof     string    `json:"proof"`
	// Run tells this start of the image from every other. LostChanges is true if it has come back from before a change.
	Run         string `json:"run"`
	LostChanges bool   `json:"lostChanges"`
	Quirks      Quirks `json:"-"`
}

// Quirks are the ways in which a server that has no HELLO differs from ours. Its peer fills them in.
type Quirks struct {
	// Name describes the server, which tells no version.
	Name string
	// Faults say why it should be replaced. BeforeUpgrade and AfterUpgrade are for the person who does that.
	Faults, BeforeUpgrade, AfterUpgrade string
	// ClosesConnections is true if it takes one request on each. Every reply then shows anew who listens.
	ClosesConnections bool
	// MayLackSource is true if it answers an empty text where ours decompiles.
	MayLackSource bool
	// Decode, if set, reads a request's bytes as the server does.
	Decode func([]byte) []byte
}

// LacksCommands reports a server that is older than the table of commands.
func (s *Server) LacksCommands() bool {
	return slices.ContainsFunc(commands, func(row Command) bool { return row.Forms&Named != 0 && s.Commands[row.Name] == "" })
}

// Reply is a decoded line from the image.
type Reply struct {
	Status  string          `json:"status"`
	Data    json.RawMessage `json:"data"`
	Code    string          `json:"code"`
	Message string          `json:"message"`
	Total   int             `json:"total"`
	// Entry is the request's number in the history on the image's host.
	Entry int `json:"entry"`
	// MayBeCut marks a list that the original server may have stopped early.
	MayBeCut bool `json:"-"`

	// JSON is the whole reply, for the members that only one command has.
	JSON []byte `json:"-"`
	// Line is the reply as it came, but for keys.
	Line   Line    `json:"-"`
	Server *Server `json:"-"`
}

// DecodeReply reads a line whose JSON is text.
func DecodeReply(line Line, text []byte) (*Reply, error) {
	reply := &Reply{Line: line, JSON: text}
	err := json.Unmarshal(text, reply)
	switch {
	case err != nil && line.End == 0 && bytes.HasPrefix(text, []byte("{")):
		return nil, io.ErrUnexpectedEOF
	case err != nil || (reply.Status != "ok" && reply.Status != "error" && reply.Status != "progress"):
		return nil, notABridge(text)
	case reply.Status == "error" && reply.Code == "" && strings.HasPrefix(reply.Message, "Unknown command"):
		reply.Code = UnknownCommand
	}
	return reply, nil
}

func notABridge(answer []byte) error {
	return &Error{
		Code:    BadReply,
		Message: fmt.Sprintf("the answer is not a bridge's JSON reply: it begins %.40q", answer),
		Hint:    "check that the profile's port is the one that CliBridge listens on",
	}
}

// Err gives the image's refusal, if the reply is one.
func (r *Reply) Err() error {
	if r.Status != "error" {
		return nil
	}
	return &Error{Code: r.Code, Message: r.Message, Reply: r.JSON}
}

// Data decodes the result of a request.
func Data[Value any](reply *Reply, err error) (Value, error) {
	var value Value
	if err == nil {
		err = reply.Err()
	}
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(reply.Data, &value); err != nil {
		return value, &Error{Code: BadReply, Message: "the image's reply has an unexpected shape: " + err.Error()}
	}
	return value, nil
}
