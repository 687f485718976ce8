package smalltalk_test

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"clibridge/internal/testrig"
)

// patience bounds every wait. It is long because the machine may be busy; no test depends on it passing.
const patience = 90 * time.Second

// server talks to a bridge with nothing but sockets, so these tests do not depend on the Go client.
type server struct {
	*testing.T
	runtime testrig.Runtime
	addr    string
	key     string
}

func serverAt(t *testing.T, runtime testrig.Runtime, port int, key string) server {
	return server{t, runtime, fmt.Sprintf("127.0.0.1:%d", port), key}
}

func (s server) withKey(key string) server {
	s.key = key
	return s
}

type reply struct {
	Line                  string `json:"-"`
	Status, Code, Message string
	After                 string
	Data                  json.RawMessage
	Total, Done           int
	Decompiled            bool
	Current               *string
	Failure               failure
	Tests                 testResult
}

type failure struct {
	Exception, Message, Transcript, Time, Test, Kind string
	Frames                                           []frame
}

type frame struct {
	Method, Receiver string
	Variables        []struct{ Name, Value string }
}

type testResult struct {
	Run, Passed, Failed, Errors int
	ExpectedFailures            int
	UnexpectedPasses            []string
	Failures                    []failure
}

func (f failure) frame(method string) (frame, bool) {
	for _, each := range f.Frames {
		if strings.HasSuffix(each.Method, method) {
			return each, true
		}
	}
	return frame{}, false
}

type connection struct {
	server
	socket *net.TCPConn
	reader *bufio.Reader
}

func (s server) dial() *connection {
	s.Helper()
	socket, err := net.DialTimeout("tcp", s.addr, patience)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = socket.Close() })
	return &connection{s, socket.(*net.TCPConn), bufio.NewReader(socket)}
}

// session is a connection after HELLO.
func (s server) session() *connection {
	s.Helper()
	c := s.dial()
	s.expect(c.ask("HELLO"), "")
	return c
}

func (c *connection) write(text string) {
	_ = c.socket.SetDeadline(time.Now().Add(patience))
	_, _ = io.WriteString(c.socket, text) // a refusal may come before the last byte has gone
}

func (c *connection) send(request string) {
	if c.key != "" {
		request = "AUTH:" + c.key + " " + request
	}
	c.write(request + "\n")
}

// next gives io.EOF for a closed connection, and another error for silence or anything but a line of valid JSON.
func (c *connection) next() (reply, error) {
	_ = c.socket.SetDeadline(time.Now().Add(patience))
	line, err := c.reader.ReadBytes('\n')
	if len(line) == 0 && !errors.Is(err, os.ErrDeadlineExceeded) {
		return reply{}, io.EOF
	}
	r := reply{Line: string(line)}
	if err != nil || !utf8.Valid(line) || json.Unmarshal(line, &r) != nil || r.Status == "" {
		return r, errors.Join(fmt.Errorf("not a reply: %.300q", line), err)
	}
	return r, nil
}

func (c *connection) read() reply {
	c.Helper()
	r, err := c.next()
	if err != nil {
		c.Fatal(err)
	}
	return r
}

func (c *connection) ask(request string) reply {
	c.Helper()
	c.send(request)
	r, err := c.next()
	if err != nil {
		c.Fatalf("%.500s: %v", request, err)
	}
	return r
}

func (c *connection) expectEnd() {
	c.Helper()
	if r, err := c.next(); !errors.Is(err, io.EOF) {
		c.Fatalf("the connection is still open: %.200s %v", r.Line, err)
	}
}

func (s server) ask(request string) reply {
	s.Helper()
	c := s.dial()
	defer c.socket.Close()
	return c.ask(request)
}

// askUntilInTime repeats a request whose short deadline may pass before it gets going.
func (s server) askUntilInTime(request string) reply {
	s.Helper()
	for end := time.Now().Add(patience); ; {
		if r := s.ask(request); r.Code != "TIMEOUT" || time.Now().After(end) {
			return r
		}
	}
}

// expect checks the code of a reply; that of a success is empty.
func (s server) expect(r reply, code string) reply {
	s.Helper()
	if r.Code != code || (r.Status == "ok") != (code == "") {
		s.Fatalf("want code %q, got %.1500s", code, r.Line)
	}
	return r
}

func (s server) ok(request string) reply {
	s.Helper()
	return s.expect(s.ask(request), "")
}

func (s server) fails(code, request string) reply {
	s.Helper()
	return s.expect(s.ask(request), code)
}

// gives compares data as JSON values.
func (s server) gives(request, data string) {
	s.Helper()
	var got, want any
	r := s.ok(request)
	if err := errors.Join(json.Unmarshal(r.Data, &got), json.Unmarshal([]byte(data), &want)); err != nil || !reflect.DeepEqual(got, want) {
		s.Errorf("%.200s\n got %.1000s\nwant %.1000s (%v)", request, r.Data, data, err)
	}
}

func (s server) eval(expression string) string {
	s.Helper()
	return data[struct{ Result string }](s, s.ok(evalCall(expression, ""))).Result
}

func (s server) evaluatesTo(expression, want string) {
	s.Helper()
	if got := s.eval(expression); got != want {
		s.Errorf("%.200s gave %.200s, want %.200s", expression, got, want)
	}
}

// await polls until the expression is true.
func (s server) await(expression string) {
	s.Helper()
	for end := time.Now().Add(patience); s.eval(expression) != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			s.Fatalf("%s never became true", expression)
		}
	}
}

// awaitProcesses polls until the numbers of processes, by name, are as wanted. Its own request is among them.
func (s server) awaitProcesses(wanted func(names map[string]int) bool) {
	s.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		names := processCounts(s, s.ok("CALL PROCESSES"))
		if wanted(names) {
			return
		}
		if time.Now().After(end) {
			s.Fatalf("processes: %v", names)
		}
	}
}

func processCounts(s server, list reply) map[string]int {
	names := map[string]int{}
	for _, process := range data[[]struct{ Name string }](s, list) {
		names[process.Name]++
	}
	return names
}

func (s server) source(class, selector string) string {
	s.Helper()
	return data[string](s, s.ok("SOURCE "+class+" "+selector))
}

// scratch makes a class with instance methods, for the length of the test.
func (s server) scratch(name, superclass string, sources ...string) {
	s.Helper()
	var methods []string
	for _, source := range sources {
		methods = append(methods, call("", `{"source":%s,"protocol":"scratch"}`, source))
	}
	s.ok(call("CREATECLASS", `{"name":%s,"superclass":%s,"category":"Scratch","instanceVariables":["slot%s"],"methods":[%s]}`,
		name, superclass, raw(name), raw(strings.Join(methods, ","))))
	s.Cleanup(func() { s.ask("DELETE " + name) })
}

func data[Data any](s server, r reply) (value Data) {
	s.Helper()
	if err := json.Unmarshal(r.Data, &value); err != nil {
		s.Fatalf("%.300s: %v", r.Line, err)
	}
	return value
}

// raw is text that call does not quote.
type raw string

// call writes a CALL, or with no name only its JSON. Strings among the values are quoted.
func call(name, format string, values ...any) string {
	for i, value := range values {
		if text, isText := value.(string); isText {
			quoted, _ := json.Marshal(text)
			values[i] = quoted
		}
	}
	return strings.TrimPrefix("CALL "+name+" ", "CALL  ") + fmt.Sprintf(format, values...)
}

// evalCall takes further members of the JSON object, each after a comma.
func evalCall(expression, more string) string {
	return call("EVAL", `{"expression":%s%s}`, expression, raw(more))
}

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
