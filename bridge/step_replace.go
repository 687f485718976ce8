package bridge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
)

// maxShownLines bounds the lines in a refusal of [ReplaceStep].
const maxShownLines = 8

// ReplaceStep replaces a text that stands exactly once in a method. The edit has no source.
func ReplaceStep(edit Edit, oldText, newText string) Step {
	oldText, newText = text.WithLF(oldText), text.WithLF(newText)
	step := existingMethodStep(edit.MethodRef, func(change *code.Change) error {
		if err := checkRewritable(*change); err != nil {
			return err
		}
		source := change.Before.Text
		places := placesOf(oldText, source)
		if len(places) != 1 {
			return refuseReplacement(change.Target, source, oldText, places)
		}
		edit := edit
		edit.Source = source[:places[0]] + newText + source[places[0]+len(oldText):]
		_, err := edit.check()
		edit.complete(change)
		return err
	})
	if oldText == "" {
		step.invalid = badRequest("old_text is empty")
	}
	step.invalid, step.edit = cmp.Or(step.invalid, checkText("new text", newText)), partEdit
	return step
}

// checkRewritable refuses to make new code from a source that is not the method's own.
func checkRewritable(change code.Change) error {
	if state := change.Before; state.Unknown || (state.Inexact != "" && !state.Decompiled) {
		return &Error{Code: CodeRefused, Message: fmt.Sprintf("%v cannot be rewritten: %s", change.Target, state.Lost()), hint: "give all of its source"}
	}
	return nil
}

// placesOf also counts matches that overlap, since either could be meant.
func placesOf(part, source string) (places []int) {
	for from := 0; ; {
		at := strings.Index(source[from:], part)
		if at < 0 {
			return places
		}
		places, from = append(places, from+at), from+at+1
	}
}

func refuseReplacement(method code.Target, source, oldText string, places []int) error {
	var numbers []int
	refusal := &Error{
		Code: CodeAmbiguous, Message: fmt.Sprintf("old_text stands %d times in %v; nothing was changed. It is at:", len(places), method),
		hint: "add some of the text around it",
	}
	for _, place := range places[:min(len(places), maxShownLines)] {
		number, _ := syntax.LineAt(source, place)
		numbers = append(numbers, number)
	}
	lines := strings.Split(source, "\n")
	if len(places) == 0 {
		numbers = nearestLines(lines, oldText)
		refusal = &Error{
			Code: CodeNotFound, Message: fmt.Sprintf("old_text is not in %v; nothing was changed. The nearest lines are:", method),
			hint: "it must match exactly, tabs and spaces included",
		}
	}
	for _, number := range slices.Compact(numbers) {
		refusal.Message += fmt.Sprintf("\n%d:%s", number, text.Head(lines[number-1], 200))
	}
	return refusal
}

// nearestLines gives the numbers of the run of lines, as long as the text, that has most of its three-letter pieces.
func nearestLines(lines []string, wanted string) (numbers []int) {
	pieces := map[string]bool{}
	eachPiece := func(line string, visit func(string)) {
		line = strings.ToLower(strings.Join(strings.Fields(line), ""))
		for at := range max(len(line)-2, min(len(line), 1)) {
			visit(line[at:min(at+3, len(line))])
		}
	}
	for line := range strings.Lines(wanted) {
		eachPiece(line, func(piece string) { pieces[piece] = true })
	}
	// sums[n] counts the shared pieces in the first n lines.
	sums := make([]int, len(lines)+1)
	for at, line := range lines {
		shared := map[string]bool{}
		eachPiece(line, func(piece string) {
			if pieces[piece] {
				shared[piece] = true
			}
		})
		sums[at+1] = sums[at] + len(shared)
	}
	length, best := min(strings.Count(strings.TrimSpace(wanted), "\n")+1, len(lines)), 0
	for start := range len(lines) - length + 1 {
		if sums[start+length]-sums[start] > sums[best+length]-sums[best] {
			best = start
		}
	}
	for at := range min(length, maxShownLines) {
		numbers = append(numbers, best+at+1)
	}
	return numbers
}
