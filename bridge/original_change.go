package bridge

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
)

// checkCreate keeps the original server from taking a near match for the superclass, or for the new class.
func (o original) checkCreate(ctx context.Context, class Class) error {
	if strings.Contains(class.Name, ".") || class.Shape != "" {
		return ErrOriginalServer
	}
	existing, err := dataOf[Class](o.send(ctx, "CLASS", class.Name))
	switch {
	case err == nil && existing.Name == class.Name:
		return &Error{Code: CodeRefused, Message: "Class already exists: " + class.Name}
	case err == nil:
		return &Error{
			Code:    CodeUnsupported,
			Message: fmt.Sprintf("the original CLI Bridge server cannot create %s, because it takes that name for %s", class.Name, existing.Name),
			hint:    upgradeHint,
		}
	case CodeOf(err) != CodeNotFound:
		return err
	}
	return o.exact(ctx, cmp.Or(class.Superclass, "Object"))()
}

// change sends a planned change. The plan has made sure of the class's name.
func (o original) change(ctx context.Context, in intent, change *Change) error {
	switch in.command {
	case "EDIT":
		change.After.Protocol = "" // The server sets its own.
		return o.edit(ctx, change.Method(), change.After.Text)
	case "SETCOMMENT":
		return o.comment(ctx, change.Class, change.After.Text)
	case "DELETECLASS":
		return o.do(ctx, "DELETE", change.Class)
	case "DELETEMETHOD":
		return o.do(ctx, "DELETE", change.Class, change.Selector, string(change.Side))
	case "UNDO":
		err := o.do(ctx, "UNDO", change.Class, change.Selector, string(change.Side))
		if err == nil {
			o.client.observe(ctx, change)
		}
		return err
	}
	err := o.create(ctx, in.class)
	if err == nil {
		o.client.observe(ctx, change)
	}
	return err
}

// observe notes how a target reads after a change. If it cannot be read, the change has still been made.
func (c *Client) observe(ctx context.Context, change *Change) {
	if now, err := c.Current(ctx, change.Target); err == nil {
		change.After = now
	}
}

func (o original) do(ctx context.Context, command string, words ...string) error {
	_, err := dataOf[json.RawMessage](o.send(ctx, command, words...))
	return err
}

func (o original) edit(ctx context.Context, ref MethodRef, source string) error {
	encoded, err := originalText(o.client.key.reveal(source))
	if err != nil {
		return err
	}
	return o.do(ctx, "EDIT", ref.Class, ref.Selector, string(cmp.Or(ref.Side, InstanceSide)), encoded)
}

func (o original) comment(ctx context.Context, class, comment string) error {
	encoded, err := originalText(o.client.key.reveal(comment))
	if err != nil {
		return err
	}
	return o.do(ctx, "COMMENT", class, encoded)
}

// create takes a request for the class, one for its comment and one for each method.
func (o original) create(ctx context.Context, class Class) error {
	bare := class
	bare.FullName, bare.Comment, bare.Methods = "", "", nil
	definition, err := latin1(encodeJSON(bare))
	if err != nil {
		return err
	}
	if err := o.do(ctx, "CREATECLASS", base64.StdEncoding.EncodeToString([]byte(definition))); err != nil {
		return err
	}
	if class.Comment != "" {
		err = o.comment(ctx, class.Name, class.Comment)
	}
	for _, method := range class.Methods {
		if err == nil {
			err = o.edit(ctx, MethodRef{Class: class.Name, Side: method.Side, Selector: method.Selector}, method.Source)
		}
	}
	if err != nil {
		return &Error{Code: CodeOutcomeUnknown, Message: fmt.Sprintf("%s was created, but only in part: %v", class.Name, err), cause: err}
	}
	return nil
}

func (o original) eval(ctx context.Context, expression string, job Job) (Evaluation, error) {
	// Early servers lack EVAL64, so it is kept for what a plain line cannot carry.
	command, argument := "EVAL", expression
	if strings.ContainsFunc(expression, func(char rune) bool { return char < ' ' || char > '~' }) {
		encoded, err := originalText(expression)
		if err != nil {
			return Evaluation{}, err
		}
		command, argument = "EVAL64", encoded
	}
	r := request{command: command, rest: " " + argument, forOriginal: true, runFor: o.client.timeOf(job)}
	return dataOf[Evaluation](o.client.exchange(ctx, r))
}
