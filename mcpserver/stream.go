package mcpserver

import (
	"bufio"
	"bytes"
	"errors"
	"io"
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
}

func newRequestStream(in io.Reader) *requestStream {
	return &requestStream{reader: bufio.NewReader(in)}
}

func (s *requestStream) Read(buffer []byte) (int, error) {
	if len(s.unread) == 0 {
		message, err := s.nextMessage()
		if len(message) == 0 {
			s.awaitCalls()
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

// replyStream ends the server when the client no longer reads; the library would only log that.
type replyStream struct {
	out io.Writer
	end func()
}

func (s replyStream) Write(message []byte) (int, error) {
	count, err := s.out.Write(message)
	if err != nil {
		s.end()
	}
	return count, err
}
