package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// request is one line to send.
type request struct {
	// command is in upper case; for a CALL it is the name after that word.
	command string
	call    bool
	// rest is what follows the command, from its space on.
	rest string

	// forOriginal marks a request encoded for the original server, which no other may get.
	forOriginal bool
	// image, if set, is the only image that may get the request.
	image string
	// runFor is how long the image may work on a job.
	runFor time.Duration
	// stop ends a job inside the image.
	stop     func()
	progress func(*reply)
}

// arguments are the named arguments of every CALL.
type arguments struct {
	Class           string          `json:"class,omitempty"`
	Side            Side            `json:"side,omitempty"`
	Selector        string          `json:"selector,omitempty"`
	Name            string          `json:"name,omitempty"`
	Pattern         string          `json:"pattern,omitempty"`
	Package         string          `json:"package,omitempty"`
	InSource        bool            `json:"inSource,omitempty"`
	WithMethods     bool            `json:"withMethods,omitempty"`
	WithHash        bool            `json:"withHash,omitempty"`
	Optional        bool            `json:"optional,omitempty"`
	Settled         bool            `json:"settled,omitempty"`
	Limit           int             `json:"limit,omitempty"`
	Offset          int             `json:"offset,omitempty"`
	Source          string          `json:"source,omitempty"`
	Protocol        string          `json:"protocol,omitempty"`
	Comment         *string         `json:"comment,omitempty"`
	Expect          json.RawMessage `json:"expect,omitempty"`
	ExpectHash      string          `json:"expectHash,omitempty"`
	AllowUndeclared bool            `json:"allowUndeclared,omitempty"`
	Expression      string          `json:"expression,omitempty"`
	Path            []string        `json:"path,omitempty"`
	Classes         []string        `json:"classes,omitempty"`
	Methods         []MethodRef     `json:"methods,omitempty"`
	Changes         []arguments     `json:"changes,omitempty"`
	Tests           []string        `json:"tests,omitempty"`
	ID              string          `json:"id,omitempty"`
	TimeoutMs       int64           `json:"timeoutMs,omitempty"`
	Progress        bool            `json:"progress,omitempty"`
}

// definition is the argument of CREATECLASS.
type definition struct {
	Class
	TimeoutMs int64 `json:"timeoutMs,omitempty"`
}

func newCall[Arguments arguments | definition](command string, args Arguments) request {
	return request{command: command, call: true, rest: " " + encodeJSON(args)}
}

// imageTime is the image's deadline for a request that is no job. It ends a little before this client stops waiting,
// so that the image's refusal still arrives, and an edit that was kept waiting is not made after that.
func (c *Client) imageTime() int64 {
	return max(1, (c.config.Timeout - min(c.config.Timeout/5, 2*time.Second)).Milliseconds())
}

func (c *Client) call(ctx context.Context, command string, args arguments) (*reply, error) {
	args.TimeoutMs = c.imageTime()
	return c.exchange(ctx, newCall(command, args))
}

// encodeJSON leaves <, > and & alone: they are common in source, and the original server drops \u escapes.
func encodeJSON[Value arguments | definition | Class | *string | errorLine](value Value) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // These types always encode.
	return strings.TrimSuffix(text.String(), "\n")
}

func (r request) line(key string) string {
	var auth, call string
	if key != "" {
		auth = "AUTH:" + key + " "
	}
	if r.call {
		call = "CALL "
	}
	return auth + call + r.command + r.rest + "\n"
}

var (
	requestLine = regexp.MustCompile(`(?i)^ *(?:AUTH:[^ ]* +)?(CALL +)?([A-Z][A-Z0-9]{0,31})(?: |$)`)
	// A web page can make a browser send any word as the method, so the version at the end is what gives HTTP away.
	httpVersion = regexp.MustCompile(` HTTP/\d(\.\d)?$`)
)

// parseRequest reads a line from a client, and drops its key.
func parseRequest(text string) (request, error) {
	if strings.ContainsAny(text, "\r\n") {
		return request{}, badRequest("a request is one line, and this has a line break")
	}
	at := requestLine.FindStringSubmatchIndex(text)
	if at == nil || httpVersion.MatchString(text[max(0, len(text)-len(" HTTP/1.1")):]) {
		return request{}, badRequest("not a bridge request: it must be COMMAND and its arguments")
	}
	return request{command: strings.ToUpper(text[at[4]:at[5]]), call: at[2] >= 0, rest: text[at[5]:]}, nil
}

// words are the arguments of a plain command, split as the original server splits them.
func (r request) words() []string {
	return strings.Split(r.rest, " ")[1:]
}

var (
	sharedReads = []string{
		"PING", "CLASSES", "CLASS", "METHODS", "SOURCE", "FULLSOURCE", "HIERARCHY", "NAMESPACES", "SEARCH",
		"SENDERS", "IMPLEMENTORS", "MESSAGES", "GLOBALS",
	}
	plainReads = []string{"HELLO", "QUIT"}
	callReads  = []string{"SOURCES", "REFERENCES", "PROCESSES", "ERRORS", "DIGEST", "METHODDIGEST"}
)

// reads is the list of what may be retried, and what a read-only client allows. Everything else counts as a change.
func (r request) reads() bool {
	switch {
	case slices.Contains(sharedReads, r.command):
		return true
	case r.call:
		return slices.Contains(callReads, r.command)
	case r.command == "COMMENT":
		return len(r.words()) <= 1
	}
	return slices.Contains(plainReads, r.command)
}

func (c *Client) permit(r request) error {
	if c.config.ReadOnly && !r.reads() {
		return &Error{
			Code:    CodeReadOnly,
			Message: fmt.Sprintf("%s refused: this image is read-only here, so nothing may be changed or evaluated", r.command),
		}
	}
	return nil
}
