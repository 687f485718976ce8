package mcpserver

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/bridge"
)

const (
	// A request of the largest size still fits when most of it is escaped.
	maxMessage = 4 * bridge.MaxRequest
	// endGrace lets a script that pipes requests in get its answers: the library cancels all calls at the end of input.
	endGrace = 2 * time.Second
)

// tooLong stands in for a message that is over the limit. It is no JSON, so the library answers with a parse error.
var tooLong = []byte("message too long\n")

// requestStream bounds the messages from the client, and holds back the end of input while calls are under way.
type requestStream struct {
	reader *bufio.Reader
	unread []byte
	calls  atomic.Int64
	ended  atomic.Bool
}

func (s *requestStream) Read(buffer []byte) (int, error) {
	if len(s.unread) == 0 {
		message, err := s.nextMessage()
		if len(message) == 0 {
			s.awaitCalls()
			s.ended.Store(true)
			return 0, err
		}
		if bytes.Contains(message, []byte(`"`+mcp.MethodToolsCall+`"`)) {
			s.calls.Add(1)
		}
		s.unread = message
	}
	count := copy(buffer, s.unread)
	s.unread = s.unread[count:]
	return count, nil
}

func (s *requestStream) nextMessage() ([]byte, error) {
	var message []byte
	for size := 0; ; {
		part, err := s.reader.ReadSlice('\n')
		if size += len(part); size <= maxMessage {
			message = append(message, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > maxMessage:
			return tooLong, nil
		case err != nil && size > 0:
			return append(message, '\n'), nil
		default:
			return message, err
		}
	}
}

func (s *requestStream) answered(method mcp.MCPMethod) {
	if method == mcp.MethodToolsCall {
		s.calls.Add(-1)
	}
}

func (s *requestStream) awaitCalls() {
	for deadline := time.Now().Add(endGrace); s.calls.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

// replyStream makes up for the library. It leaves out the responses to cancelled requests, notes the IDs of forms so
// that they can be withdrawn, and ends the server when the client no longer reads.
type replyStream struct {
	out     io.Writer
	end     func()
	writing sync.Mutex

	mu       sync.Mutex
	withheld map[string]bool
	// forms has, by their tags, the IDs of the open forms. An ID is nil until its form has been sent.
	forms map[string]*mcp.RequestId
}

func newReplyStream(out io.Writer, end func()) *replyStream {
	return &replyStream{out: out, end: end, withheld: map[string]bool{}, forms: map[string]*mcp.RequestId{}}
}

// withhold drops the next response with that ID.
func (s *replyStream) withhold(id any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id != nil {
		s.withheld[mcp.NewRequestId(id).String()] = true
	}
}

// watchForm tags a form that is about to be sent. Done gives the ID that it was sent with, or nil.
func (s *replyStream) watchForm(form *mcp.ElicitationParams) (done func() *mcp.RequestId) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tag := rand.Text()
	s.forms[tag], form.Meta = nil, &mcp.Meta{AdditionalFields: map[string]any{"clibridge/form": tag}}
	return func() *mcp.RequestId {
		s.mu.Lock()
		defer s.mu.Unlock()
		defer delete(s.forms, tag)
		return s.forms[tag]
	}
}

// admit reports whether a message is to be sent.
func (s *replyStream) admit(message []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	var head struct {
		ID     mcp.RequestId
		Method string
		Params struct {
			Meta struct {
				Form string `json:"clibridge/form"`
			} `json:"_meta"`
		}
	}
	switch {
	case len(s.withheld)+len(s.forms) == 0 || json.Unmarshal(message, &head) != nil:
	case head.Params.Meta.Form != "":
		s.forms[head.Params.Meta.Form] = &head.ID
	case head.Method == "" && s.withheld[head.ID.String()]:
		delete(s.withheld, head.ID.String())
		return false
	}
	return true
}

// Write is given one whole message at a time.
func (s *replyStream) Write(message []byte) (int, error) {
	if !s.admit(message) {
		return len(message), nil
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	count, err := s.out.Write(message)
	if err != nil {
		s.end()
	}
	return count, err
}

// notify writes a notification at once. The library queues its own, which can then come after the call's response.
func notify[Params any](output *replyStream, method mcp.MCPMethod, params Params) {
	message, _ := json.Marshal(struct {
		Version string        `json:"jsonrpc"`
		Method  mcp.MCPMethod `json:"method"`
		Params  Params        `json:"params"`
	}{mcp.JSONRPC_VERSION, method, params})
	_, _ = output.Write(append(message, '\n')) // A failure ends the server.
}
