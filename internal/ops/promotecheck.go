package ops

import (
	"context"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/lazy"
	"clibridge/internal/syntax"
)

// compileTimeCode begins GNU Smalltalk's ##(...), in which the two signs may stand apart.
var compileTimeCode = lazy.Compile(`#[#\s"]`)

// runsCodeToCompile errs towards yes. A pragma counts, because GNU Smalltalk evaluates its arguments.
func (p *promotion) runsCodeToCompile() bool {
	return slices.ContainsFunc(p.changes, func(change code.Change) bool {
		switch {
		case change.Kind != code.KindMethod:
			return change.Kind != code.KindClass && change.Kind != code.KindComment
		case change.After == nil:
			return false
		}
		method, err := syntax.ParseMethod(change.After.Text, p.dialect)
		return err != nil || len(method.Pragmas) > 0 || compileTimeCode().MatchString(change.After.Text)
	})
}

// findTests refuses a misspelt test. A dry run lets it pass, as a set may be about to make what the name stands for.
func (p *promotion) findTests(ctx context.Context) error {
	makesClass := slices.ContainsFunc(p.changes, func(change code.Change) bool { return change.Kind == code.KindClass && change.Before == nil })
	for _, test := range p.set.Tests {
		class, selector, _ := strings.Cut(test, ">>")
		class, selector = strings.TrimSpace(class), parseSelector(selector)
		if _, err := p.call.Client.Class(ctx, class); bridge.CodeOf(err) == bridge.CodeNotFound && !makesClass {
			if inPackage, unlisted := p.call.Client.Classes(ctx, "", class, bridge.Page{Limit: 1}); unlisted != nil || inPackage.Total == 0 {
				return err
			}
		}
		if selector != "" && !slices.ContainsFunc(p.changes, func(change code.Change) bool { return change.Selector == selector }) {
			if found, err := p.call.Client.Find("", bridge.Page{Limit: 1}).Implementors(ctx, selector); err == nil && found.Total == 0 {
				return refusal(bridge.CodeNotFound, "Method not found: "+test, "")
			}
		}
	}
	return nil
}
