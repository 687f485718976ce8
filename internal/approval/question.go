package approval

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/lazy"
	"clibridge/internal/text"
)

// Question is a request that is about to be sent.
type Question struct {
	Image, Address string
	Entry          code.Entry
	// Subject describes what the entry names only by a number, such as a process.
	Subject string
	// Others are the requests to further images that the same answer covers.
	Others []Question
}

var actions = map[string]string{
	"EVAL": "Evaluate this", "EVAL64": "Evaluate this", "INSPECT": "Evaluate and inspect this", "TESTS": "Run these tests",
	"DEBUG": "Do this in the debugger", "PROFILEEVAL": "Evaluate and profile this", "HOLDERS": "Search the memory for the holders of this class",
	"OBJECTS": "Read these objects", "SAVE": "Overwrite the image's file with its present state",
	"UNDO": "Undo the last edit of this method", "SETKEY": "Take this step in replacing the key", "SETACCESS": "Make this change to the personal keys",
}

var invisible = lazy.Compile(`\p{Cf}`)

func (q Question) all() []Question { return append([]Question{q}, q.Others...) }

// Images names the images that the question is about.
func (q Question) Images() string {
	var names []string
	for _, each := range q.all() {
		names = append(names, each.Image)
	}
	return strings.Join(names, ", ")
}

// String shows the image and then all of the request, with control and invisible characters spelled out. Images that
// get the same request share a heading. That counts the lines, so that blank ones cannot push code out of sight unnoticed.
func (q Question) String() string {
	type request struct{ action, body string }
	var requests []request
	places := map[request][]string{}
	for _, each := range q.all() {
		shown := request{each.action(), each.body()}
		if !slices.Contains(requests, shown) {
			requests = append(requests, shown)
		}
		places[shown] = append(places[shown], fmt.Sprintf("in %s, at %s", each.Image, each.Address))
	}
	var parts []string
	if len(q.Others) > 0 {
		parts = append(parts, "One answer covers "+q.Images()+".")
	}
	for _, shown := range requests {
		lines := text.Count(strings.Count(shown.body, "\n")+1, "line")
		parts = append(parts, fmt.Sprintf("%s %s? (%s)", shown.action, strings.Join(places[shown], ",\nand "), lines), shown.body)
	}
	return text.Inert(strings.Join(parts, "\n\n"))
}

func (q Question) action() string {
	switch changes := text.Count(len(q.Entry.Changes), "change"); {
	case q.Entry.DryRun:
		return "Try " + changes + " as a dry run"
	case len(q.Entry.Changes) > 0 && q.Entry.Command != code.CommandUndo:
		return "Make " + changes
	}
	return cmp.Or(actions[q.Entry.Command], "Run this "+strings.ToLower(q.Entry.Command)+" request")
}

func (q Question) body() string {
	body := q.Entry.Text
	if q.Entry.Command == code.CommandUndo && len(q.Entry.Changes) == 1 {
		// There is no diff to show, as the earlier text is not known.
		present := cmp.Or(changeset.StateText(q.Entry.Changes[0].Before), "(no such method)\n")
		body += " is now:\n" + present + "\nOnly the image knows what comes back. A method that was new is removed."
	} else if len(q.Entry.Changes) > 0 {
		body = strings.ToLower(q.Entry.Command) + " " + body + "\n" + changeset.Diff(q.Entry.Changes)
	}
	if len(q.Entry.Tests) > 0 {
		body = "with the tests " + strings.Join(q.Entry.Tests, ", ") + "\n" + body
	}
	if q.Subject != "" {
		body += "\n\n" + q.Subject
	}
	return invisible().ReplaceAllStringFunc(strings.TrimSuffix(body, "\n"), func(char string) string { return strings.Trim(strconv.QuoteToASCII(char), `"`) })
}
