package bridge

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/charmap"
)

// Raw sends one request line as it is, with this client's key in place of any that it has, and gives the reply line.
// The read-only rule, the checks before a change and the recorder apply as they do to the typed methods.
// When the image answers with an error, both the line and the error are returned.
func (c *Client) Raw(ctx context.Context, requestLine string) (string, error) {
	r, err := parseRequest(requestLine)
	if err != nil {
		return "", err
	}
	answer, err := c.raw(ctx, r)
	if answer == nil {
		return "", err
	}
	return string(answer.raw.text), err
}

func (c *Client) raw(ctx context.Context, r request) (answer *reply, err error) {
	entry := Entry{Command: r.command}
	send := func() error {
		if answer, err = c.exchange(ctx, r); err != nil {
			return err
		}
		if err := answer.refusal(); err != nil {
			return err
		}
		for i := range entry.Changes {
			c.observe(ctx, &entry.Changes[i])
		}
		return nil
	}
	if r.reads() || (r.call && r.command == "CANCEL") {
		err = send()
		return answer, err
	}
	in, invalid := intentOf(r, false)
	if r.call && invalid == nil {
		r = in.asRead(r)
	}
	entry.Command, entry.Text = in.command, cmp.Or(in.args.Expression, in.subject())
	if !slices.Contains(codeChanges, in.command) {
		r.runFor = min(max(time.Duration(in.args.TimeoutMs)*time.Millisecond, c.config.Timeout, defaultTimeout), MaxJobTime)
		err = c.run(ctx, in.command, entry.Text, cmp.Or(c.permit(r), invalid), send)
		return answer, err
	}
	plan := func() error {
		if invalid != nil {
			return invalid
		}
		return c.planRaw(ctx, &r, &entry)
	}
	err = c.record(ctx, r, &entry, plan, send)
	return answer, err
}

var codeChanges = []string{"EDIT", "UNDO", "DELETEMETHOD", "DELETECLASS", "CREATECLASS", "SETCOMMENT", "APPLY"}

// asRead writes a CALL's arguments as they were read here. Go takes a member's name in any letter case and the image
// does not, so otherwise the record could differ from what runs.
func (in intent) asRead(r request) request {
	switch {
	case in.command == "CREATECLASS":
		r.rest = " " + encodeJSON(definition{in.class, in.args.TimeoutMs})
	case slices.Contains(codeChanges, in.command), slices.Contains([]string{"EVAL", "INSPECT", "TESTS"}, in.command):
		r.rest = " " + encodeJSON(in.args)
	}
	return r
}

// planRaw needs to know the server first, because that decides what the bytes of the request mean.
func (c *Client) planRaw(ctx context.Context, r *request, entry *Entry) error {
	server, err := c.Ping(ctx)
	if err != nil {
		return err
	}
	in, err := intentOf(*r, server.Original)
	if err != nil {
		return err
	}
	if strings.Contains(encodeJSON(in.args), hiddenKey) {
		return badRequest("the code has " + hiddenKey + " where the key was; use `clibridge edit`, which puts the key back")
	}
	r.image = server.Image
	if in.command == "APPLY" {
		r.runFor = min(max(time.Duration(in.args.TimeoutMs)*time.Millisecond, defaultTimeout), MaxJobTime)
	}
	_, err = c.plan(ctx, in, entry)
	return err
}

// intentOf reads the arguments of a request that is not a read.
func intentOf(r request, latin1 bool) (intent, error) {
	in := intent{command: r.command}
	if r.call {
		if strings.TrimSpace(r.rest) == "" {
			return in, nil
		}
		var err error
		if r.command == "CREATECLASS" {
			var class definition
			err = json.Unmarshal([]byte(r.rest), &class)
			in.class, in.args.TimeoutMs = class.Class, class.TimeoutMs
		} else {
			err = json.Unmarshal([]byte(r.rest), &in.args)
		}
		if err != nil {
			return in, badRequest("the arguments are not a JSON object of the right shape: " + err.Error())
		}
		return in, checkText("request", r.rest)
	}
	words := r.words()
	word := func(index int) string {
		if index < len(words) {
			return words[index]
		}
		return ""
	}
	var text string
	var err error
	switch r.command {
	case "EVAL":
		in.args.Expression = strings.TrimSpace(r.rest)
	case "EVAL64":
		in.command = "EVAL"
		in.args.Expression, _ = decodeText(word(0), latin1) // The image judges it; this is only for the record.
	case "EDIT":
		in.args = arguments{Class: word(0), Selector: word(1), Side: Side(word(2))}
		in.args.Source, err = decodeText(word(3), latin1)
		err = cmp.Or(checkSelector(in.args.Selector), err)
	case "UNDO":
		in.args = arguments{Class: word(0), Selector: word(1), Side: Side(word(2))}
	case "DELETE":
		in.command, in.args = "DELETEMETHOD", arguments{Class: word(0), Selector: word(1), Side: Side(word(2))}
		if len(words) == 1 {
			in.command = "DELETECLASS"
		}
	case "COMMENT":
		text, err = decodeText(word(1), latin1)
		in.command, in.args = "SETCOMMENT", arguments{Class: word(0), Comment: &text}
	case "CREATECLASS":
		if text, err = decodeText(word(0), latin1); err == nil {
			err = in.readClass(text)
		}
	}
	return in, err
}

func decodeText(word string, latin1 bool) (string, error) {
	text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(word, "="))
	if err != nil || word == "" {
		return "", badRequest("an argument that should be base64 is missing, or is not base64")
	}
	if latin1 {
		return charmap.ISO8859_1.NewDecoder().String(string(text))
	}
	return string(text), nil
}

// readClass leaves out variables given as one string, which the original server allows; the class is read back later.
func (in *intent) readClass(text string) error {
	err := json.Unmarshal([]byte(text), &in.class)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); err == nil || (ok && strings.HasSuffix(mismatch.Field, "Variables")) {
		return nil
	}
	return badRequest(fmt.Sprintf("the class definition is not a JSON object of the right shape: %v", err))
}
