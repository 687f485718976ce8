// Package original is a scripted peer with the habits of the original CLI Bridge server, which needs VisualWorks to run.
// It takes a class name for any that ends with it, reads a byte as a character, escapes no control characters, ends
// its one reply in CR, stops its lists at 100, and knows classes in name spaces by their short names only.
package original

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"clibridge/internal/wire"
)

// Class is a class in the scripted image. Its texts are Latin-1 bytes.
type Class struct {
	Name, Superclass, Comment string
	// NameSpace is empty at the top level. No reply shows it, and no request can name it.
	NameSpace string
	// Indexed shows only in an evaluation.
	Indexed bool
	// Methods has the source by side, then by selector. An empty source is one that the image has lost.
	Methods map[string]map[string]string
}

// NewClass gives a subclass of Object with methods on the instance side and the class side.
func NewClass(name string, instanceSide, classSide map[string]string) *Class {
	class := &Class{Name: name, Superclass: "Object", Methods: map[string]map[string]string{"instance": {}, "class": {}}}
	maps.Copy(class.Methods["instance"], instanceSide)
	maps.Copy(class.Methods["class"], classSide)
	return class
}

// Server listens on loopback until the test ends.
type Server struct {
	Addr string
	Port int

	key      string
	listener net.Listener

	mu       sync.Mutex
	classes  []*Class
	undo     map[string]string
	requests []string
	// waiting counts the connections that have been accepted and have sent no request yet.
	waiting  int
	replaced bool
}

// Start serves the classes, and requires the key unless that is empty.
func Start(t testing.TB, key string, classes ...*Class) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{
		Addr: listener.Addr().String(), Port: listener.Addr().(*net.TCPAddr).Port,
		key: key, listener: listener, classes: append(classes, NewClass("Object", nil, nil)), undo: map[string]string{},
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() {
				defer socket.Close()
				defer context.AfterFunc(t.Context(), func() { _ = socket.Close() })()
				s.serve(t.Context(), socket)
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	return s
}

// Stop closes the port. As with the original, connections that have been accepted are still served.
func (s *Server) Stop() { _ = s.listener.Close() }

// Replace is what an upgrade does to the original: the port is closed, and accepted connections end with no reply.
func (s *Server) Replace() {
	s.Stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replaced = true
}

// Waiting counts the connections that are open and have sent no request.
func (s *Server) Waiting() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.waiting
}

// awaitRequest gives the first line that is not empty, or "" for a connection that gets no reply.
func (s *Server) awaitRequest(socket net.Conn) string {
	s.mu.Lock()
	s.waiting++
	s.mu.Unlock()
	line, _ := wire.ReadLine(bufio.NewReaderSize(socket, 4096), wire.MaxRequest)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting--; s.replaced {
		return ""
	}
	return string(line.Text)
}

// Requests gives the lines served so far that begin with a prefix, without their keys.
func (s *Server) Requests(prefix string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(line string) bool { return !strings.HasPrefix(line, prefix) })
}

// Source gives a method's bytes as the image holds them, and whether the method exists.
func (s *Server) Source(class, side, selector string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.find(class); found != nil && found.Name == class {
		source, exists := found.Methods[side][selector]
		return source, exists
	}
	return "", false
}

func (s *Server) serve(ctx context.Context, socket net.Conn) {
	line := s.awaitRequest(socket)
	if line == "" {
		return
	}
	var key string
	if keyed, ok := strings.CutPrefix(line, "AUTH:"); ok {
		key, line, _ = strings.Cut(keyed, " ")
	}
	var reply string
	switch {
	case s.key != "" && key == "":
		reply = `{"code":"AUTH_REQUIRED","message":"Authentication required","status":"error"}`
	case s.key != "" && key != s.key:
		reply = `{"code":"AUTH_FAILED","message":"Invalid API key","status":"error"}`
	default:
		reply = s.answer(line)
	}
	if line == "EVAL "+Endless {
		<-ctx.Done()
	}
	if reply != "" {
		_, _ = fmt.Fprint(socket, reply, "\r")
	}
}
