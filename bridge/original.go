package bridge

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding/charmap"

	"clibridge/internal/text"
)

const originalListLimit = 100

// original reads from the original CLI Bridge server, and makes up for its faults.
type original struct{ client *Client }

// latin1 gives the bytes that the original server reads as this text.
func latin1(text string) (string, error) {
	encoded, err := charmap.ISO8859_1.NewEncoder().String(text)
	if err != nil {
		beyond := []rune(strings.TrimLeftFunc(text, func(char rune) bool { return char <= 0xff }))[0]
		return "", &Error{
			Code:    CodeUnsupported,
			Message: fmt.Sprintf("the original CLI Bridge server takes only Latin-1 text, which has no %q (%U)", beyond, beyond),
			hint:    upgradeHint,
		}
	}
	return encoded, nil
}

// originalText encodes source or a comment, with the CR line ends that VisualWorks uses.
func originalText(code string) (string, error) {
	encoded, err := latin1(strings.ReplaceAll(text.WithLF(code), "\n", "\r"))
	// An empty argument would turn setting a comment into reading it; the server's decoder skips padding.
	return cmp.Or(base64.StdEncoding.EncodeToString([]byte(encoded)), "="), err
}

func originalRequest(command string, words ...string) (request, error) {
	rest, err := latin1(strings.Join(append([]string{""}, words...), " "))
	return request{command: command, rest: rest, forOriginal: true}, err
}

func (o original) send(ctx context.Context, command string, words ...string) (*reply, error) {
	r, err := originalRequest(command, words...)
	if err != nil {
		return nil, err
	}
	return o.client.exchange(ctx, r)
}

// together runs reads side by side, so that they cost one round trip, and gives the error of the first listed.
func together(reads ...func() error) error {
	errs := make([]error, len(reads))
	var running sync.WaitGroup
	for i, read := range reads {
		running.Go(func() { errs[i] = read() })
	}
	running.Wait()
	return cmp.Or(errs...)
}

// into makes a read for together.
func into[Data any](ctx context.Context, o original, data *Data, command string, words ...string) func() error {
	return func() (err error) {
		*data, err = dataOf[Data](o.send(ctx, command, words...))
		return err
	}
}

// class is the guard of every command that names a class: the server takes an unknown name for any that ends with it.
func (o original) class(ctx context.Context, name string) (Class, error) {
	if err := checkClass(name); err != nil {
		return Class{}, err
	}
	class, err := dataOf[Class](o.send(ctx, "CLASS", name))
	if err != nil {
		return Class{}, err
	}
	if class.Name != name[strings.LastIndex(name, ".")+1:] {
		return Class{}, &Error{Code: CodeNotFound, Message: "Class not found: " + name, hint: "did you mean " + class.Name + "?"}
	}
	class.FullName = name
	return class, nil
}

func (o original) exact(ctx context.Context, name string) func() error {
	return func() error {
		_, err := o.class(ctx, name)
		return err
	}
}

// substringOf gives the pattern as the original server reads it, or "" if it has a wildcard inside.
func substringOf(pattern string) string {
	substring := strings.Trim(pattern, "*")
	if strings.Contains(substring, "*") {
		return ""
	}
	return cmp.Or(substring, "*")
}

func (o original) classes(ctx context.Context, pattern, packageName string, page Page) (List[string], error) {
	if packageName != "" || substringOf(pattern) == "" {
		return List[string]{}, ErrOriginalServer
	}
	names, err := dataOf[[]string](o.send(ctx, "CLASSES", substringOf(pattern)))
	return pageOf(names, page), err
}

func (o original) methods(ctx context.Context, class string, side Side) ([]MethodEntry, error) {
	var selectors []string
	if err := together(o.exact(ctx, class), into(ctx, o, &selectors, "METHODS", class, string(side))); err != nil {
		return nil, err
	}
	entries := make([]MethodEntry, len(selectors))
	for i, selector := range selectors {
		entries[i].Selector = selector
	}
	return entries, nil
}

func (o original) hierarchy(ctx context.Context, class string) (Hierarchy, error) {
	var hierarchy Hierarchy
	if err := together(o.exact(ctx, class), into(ctx, o, &hierarchy, "HIERARCHY", class)); err != nil {
		return Hierarchy{}, err
	}
	return hierarchy, nil
}

// askAboutMethod runs SOURCE or MESSAGES, which take no side, and says which side has answered.
func askAboutMethod[Data any](ctx context.Context, o original, command string, ref MethodRef) (Data, Side, error) {
	var data Data
	var instanceSelectors []string
	err := together(
		o.exact(ctx, ref.Class),
		into(ctx, o, &instanceSelectors, "METHODS", ref.Class, string(InstanceSide)),
		into(ctx, o, &data, command, ref.Class, ref.Selector),
	)
	switch {
	case err != nil:
		return data, "", err
	case slices.Contains(instanceSelectors, ref.Selector):
		return data, InstanceSide, nil
	case ref.Side == InstanceSide:
		return data, "", methodNotFound(ref)
	}
	return data, ClassSide, nil
}

func methodNotFound(ref MethodRef) error {
	return &Error{Code: CodeNotFound, Message: "Method not found: " + ref.Selector}
}

func (o original) source(ctx context.Context, ref MethodRef) (Method, error) {
	source, side, err := askAboutMethod[string](ctx, o, "SOURCE", ref)
	if err != nil {
		return Method{}, err
	}
	if ref.Side == ClassSide && side != ClassSide {
		class, err := o.classWithMethods(ctx, ref.Class)
		if method := methodIn(&class, ref); method != nil {
			return *method, nil
		}
		return Method{}, cmp.Or(err, methodNotFound(ref))
	}
	if source == noSource {
		source = ""
	}
	ref.Side = side
	return Method{MethodRef: ref, FullName: ref.Class, Source: source}, nil
}

func (o original) messages(ctx context.Context, ref MethodRef) (Messages, error) {
	messages, side, err := askAboutMethod[Messages](ctx, o, "MESSAGES", ref)
	if err != nil {
		return Messages{}, err
	}
	if ref.Side == ClassSide && side != ClassSide {
		return Messages{}, &Error{
			Code:    CodeUnsupported,
			Message: fmt.Sprintf("the original CLI Bridge server cannot reach %v, because the instance side has that selector", ref),
			hint:    upgradeHint,
		}
	}
	messages.Side = side
	return messages, nil
}

func (o original) globals(ctx context.Context, pattern string, page Page) (List[Global], error) {
	if substringOf(pattern) == "" {
		return List[Global]{}, ErrOriginalServer
	}
	globals, err := dataOf[List[Global]](o.send(ctx, "GLOBALS", substringOf(pattern), strconv.Itoa(page.Limit), strconv.Itoa(page.Offset)))
	if page.Offset >= globals.Total {
		globals.Items = []Global{} // Past the end, the server repeats the last one.
	}
	return globals, err
}

func (o original) find(ctx context.Context, command, word string, page Page) (List[wireMatch], error) {
	if word == "" {
		return List[wireMatch]{}, ErrOriginalServer
	}
	all, err := dataOf[[]wireMatch](o.send(ctx, command, word))
	found := pageOf(all, page)
	found.MayBeCut = command != "IMPLEMENTORS" && len(all) >= originalListLimit
	return found, err
}
