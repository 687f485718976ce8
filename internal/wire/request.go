package wire

import (
	"encoding/json"
	"strings"
	"time"

	"clibridge/internal/lazy"
)

// Request is one line to send.
type Request struct {
	// Name is the command, in upper case; in a CALL it is the word after that.
	Name string
	Form Form
	// Rest is what follows the name, from its space on.
	Rest string
	// Relayed marks a line that somebody else wrote. It is sent as it is, or not at all.
	Relayed bool
	// ShowsData gives the access [ReadData] to one use of a command whose other uses run code.
	ShowsData bool

	// Image, if set, is the only image that may get the request.
	Image string
	// RunFor is how long the image may work on it, where that is not the client's timeout.
	RunFor time.Duration
	// Stop, if set, ends the work inside the image when the context is cancelled.
	Stop     func()
	Progress func(*Reply)

	login login
}

// Call makes a CALL. The arguments are a struct.
func Call[Arguments any](name string, arguments Arguments) Request {
	return Request{Name: name, Form: Named, Rest: " " + EncodeJSON(arguments)}
}

// With adds the members of a struct to the arguments of a [Call].
func With[Arguments any](r Request, more Arguments) Request {
	members := EncodeJSON(more)
	switch {
	case members == "{}":
	case r.Rest == " {}":
		r.Rest = " " + members
	default:
		r.Rest = r.Rest[:len(r.Rest)-1] + "," + members[1:]
	}
	return r
}

// EncodeJSON leaves <, > and & alone: they are common in source, and the original server drops \u escapes.
func EncodeJSON[Value any](value Value) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // Only a type that JSON cannot hold gets here, which is a fault of the program.
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// Line is the request as it is sent.
func (r Request) Line(key string) string {
	var auth, call string
	if key != "" {
		auth = "AUTH:" + key + " "
	}
	if r.Form == Named {
		call = "CALL "
	}
	return auth + call + r.Name + r.Rest + "\n"
}

var (
	requestLine = lazy.Compile(`(?i)^ *(?:AUTH:[^ ]* +)?(CALL +)?([A-Z][A-Z0-9]{0,31})(?: |$)`)
	// A web page can make a browser send any word as the method, so the version at the end is what gives HTTP away.
	httpVersion = lazy.Compile(` HTTP/\d(\.\d)?$`)
)

// ParseRequest reads a line from a client, and drops its key.
func ParseRequest(text string) (Request, error) {
	if strings.ContainsAny(text, "\r\n") {
		return Request{}, &Error{Code: BadRequest, Message: "a request is one line, and this has a line break"}
	}
	at := requestLine().FindStringSubmatchIndex(text)
	if at == nil || httpVersion().MatchString(text[max(0, len(text)-len(" HTTP/1.1")):]) {
		return Request{}, &Error{Code: BadRequest, Message: "not a bridge request: it must be COMMAND and its arguments"}
	}
	r := Request{Name: strings.ToUpper(text[at[4]:at[5]]), Form: Plain, Rest: text[at[5]:], Relayed: true}
	if at[2] >= 0 {
		r.Form = Named
	}
	return r, nil
}

// Words are the arguments of a plain command, split as the servers split them.
func (r Request) Words() []string {
	return strings.Split(r.Rest, " ")[1:]
}

// Access tells what the request may do.
func (r Request) Access() Access {
	if r.ShowsData {
		return ReadData
	}
	row, _ := lookUp(r.Name, r.Form)
	if r.Form == Plain && row.ReadsUpTo > 0 && len(r.Words()) <= row.ReadsUpTo {
		return Read
	}
	return row.Access
}

// InTable reports whether the table has the request's command.
func (r Request) InTable() bool {
	_, known := lookUp(r.Name, r.Form)
	return known
}

func (r Request) reads() bool { return r.Access() == Read || r.Access() == ReadData }

// CarriesKey reports a command whose arguments are secret.
func (r Request) CarriesKey() bool {
	row, _ := lookUp(r.Name, r.Form)
	return row.CarriesKey
}

// holdsKey reports a request that must wait until the server has proved who it is.
func (r Request) holdsKey() bool {
	return r.CarriesKey() || mayHoldKey(r.Rest) || (len(r.login.key) >= minHiddenKey && strings.Contains(r.Rest, inJSON(r.login.key)))
}
