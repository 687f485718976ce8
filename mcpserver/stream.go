package mcpserver

import (
	"bufio"
	"bytes"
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

func newRequestStream(in io.Reader) *requestStream {
	return &requestStream{reader: bufio.NewReader(in)}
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

// replyStream leaves out the responses to cancelled requests, which the library would send. It also ends the server
// when the client no longer reads, which the library would only log.
type replyStream struct {
	out io.Writer
	end func()

	mu       sync.Mutex
	withheld map[string]bool
}

func newReplyStream(out io.Writer, end func()) *replyStream {
	return &replyStream{out: out, end: end, withheld: map[string]bool{}}
}

// withhold drops the next response with that ID.
func (s *replyStream) withhold(id any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id != nil {
		s.withheld[mcp.NewRequestId(id).String()] = true
	}
}

func (s *replyStream) isWithheld(message []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	var head struct {
		ID     mcp.RequestId
		Method string
	}
	if len(s.withheld) == 0 || json.Unmarshal(message, &head) != nil || head.Method != "" || !s.withheld[head.ID.String()] {
		return false
	}
	delete(s.withheld, head.ID.String())
	return true
}

// Write is given one whole message at a time.
func (s *replyStream) Write(message []byte) (int, error) {
	if s.isWithheld(message) {
		return len(message), nil
	}
	count, err := s.out.Write(message)
	if err != nil {
		s.end()
	}
	return count, err
}
