package rename

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
)

// builtIn are the selectors that compilers turn into jumps, or that the virtual machine sends by itself. Their
// senders cannot be found, and a method with such a name would not be called.
var builtIn = strings.Fields(`ifTrue: ifFalse: ifTrue:ifFalse: ifFalse:ifTrue: and: or: whileTrue: whileFalse: whileTrue whileFalse
	to:do: to:by:do: timesRepeat: repeat ifNil: ifNotNil: ifNil:ifNotNil: ifNotNil:ifNil: caseOf: caseOf:otherwise:
	== class doesNotUnderstand: mustBeBoolean cannotReturn:`)

func (p *planner) checkSelectors() error {
	for _, selector := range []string{p.Name, p.NewName} {
		if !syntax.IsSelector(selector) || !p.canSpell(selector) {
			return refuse(Invalid, "%.80q is not a selector in this image", selector)
		}
		if slices.Contains(builtIn, selector) {
			return refuse(Unsafe, "#%s is built into the compiler or the virtual machine", selector)
		}
	}
	if syntax.IsBinary(p.Name) != syntax.IsBinary(p.NewName) {
		return refuse(Invalid, "a binary selector can only be renamed to or from another, because other messages bind differently")
	}
	if strings.Count(p.Name, ":") != strings.Count(p.NewName, ":") {
		return refuse(Invalid, "#%s and #%s take different numbers of arguments", p.Name, p.NewName)
	}
	return nil
}

func (p *planner) renameSelector(ctx context.Context) error {
	if err := p.checkSelectors(); err != nil {
		return err
	}
	var uses code.Uses
	var taken, senders []code.Match
	var reads errgroup.Group
	reads.Go(func() (err error) { uses, err = p.uses(ctx); return err })
	reads.Go(func() (err error) { taken, err = p.image.Implementors(ctx, p.NewName); return err })
	reads.Go(func() (err error) { senders, err = p.image.Senders(ctx, p.NewName); return err })
	if err := reads.Wait(); err != nil {
		return err
	}
	if err := p.spareBridge(&uses); err != nil {
		return err
	}
	if !slices.ContainsFunc(uses.Inside, func(method code.Method) bool { return method.Selector == p.Name }) {
		return refuse(Missing, "nothing in %s implements #%s", cmp.Or(p.Package, "the image"), p.Name)
	}
	replaced, err := p.objectToTaken(ctx, taken, uses.Inside)
	if err != nil {
		return err
	}
	for _, method := range uses.Inside {
		if replaced[targetOf(method)] == nil {
			p.renameIn(method, replaced)
		}
	}
	// With the new methods first and the old ones last, code that runs in between finds what it sends.
	stage := map[string]int{p.NewName: -1, p.Name: 1}
	slices.SortStableFunc(p.Changes, func(a, b code.Change) int { return cmp.Compare(stage[a.Selector], stage[b.Selector]) })
	p.noteOutside(uses.Outside)
	p.noteNewMeanings(senders, uses.Proxies)
	return nil
}

// noteNewMeanings tells where the new selector is in use although no method need have it.
func (p *planner) noteNewMeanings(senders []code.Match, proxies []string) {
	for _, sender := range senders {
		if !isBridge(sender.Class) {
			ref := code.MethodRef{Class: sender.Class, Side: sender.Side, Selector: sender.Selector}
			p.Doubts = append(p.Doubts, fmt.Sprintf("%v already sends #%s, and may now reach a renamed method", ref, p.NewName))
		}
	}
	if len(proxies) > 0 {
		p.Doubts = append(p.Doubts, fmt.Sprintf("doesNotUnderstand: in %s may now get #%s in place of #%s", text.Some(proxies, 10), p.NewName, p.Name))
	}
}

func isBridge(class string) bool { return strings.HasPrefix(code.ShortName(class), "CliBridge") }

// spareBridge takes the bridge's own methods out of the uses. They cannot be changed, and have to go on working.
func (p *planner) spareBridge(uses *code.Uses) error {
	var isSent, staysImplemented bool
	for at, method := range slices.Concat(uses.Inside, uses.Outside) {
		if method.Selector == p.Name && (isBridge(method.Class) || at >= len(uses.Inside)) {
			staysImplemented = true
		}
		if isBridge(method.Class) {
			parsed, err := syntax.ParseMethod(method.Source, p.dialect)
			isSent = isSent || err != nil || len(parsed.RenameSends(p.Name, p.NewName)) > 0
		}
	}
	if isSent && !staysImplemented {
		return refuse(Unsafe, "the bridge itself sends #%s, and would stop working", p.Name)
	} else if isSent && p.Package == "" {
		p.Objections = append(p.Objections, fmt.Sprintf("the bridge itself sends #%s, and may stop working; give a package", p.Name))
	}
	ofBridge := func(method code.Method) bool { return isBridge(method.Class) }
	uses.Inside, uses.Outside = slices.DeleteFunc(uses.Inside, ofBridge), slices.DeleteFunc(uses.Outside, ofBridge)
	return nil
}

// objectToTaken gives the methods that have the new selector beside one that has the old, which would be replaced.
func (p *planner) objectToTaken(ctx context.Context, taken []code.Match, users []code.Method) (map[code.Target]*code.State, error) {
	var all, beside []code.MethodRef
	for _, match := range slices.DeleteFunc(taken, func(match code.Match) bool { return isBridge(match.Class) }) {
		ref := code.MethodRef{Class: match.Class, Side: match.Side, Selector: p.NewName}
		if all = append(all, ref); slices.ContainsFunc(users, func(user code.Method) bool {
			return user.MethodRef == code.MethodRef{Class: ref.Class, Side: ref.Side, Selector: p.Name}
		}) {
			beside = append(beside, ref)
		}
	}
	if len(all) > 0 {
		p.Objections = append(p.Objections, fmt.Sprintf("#%s is taken: there is %s", p.NewName, text.Some(all, 10)))
	}
	if len(beside) == 0 {
		return nil, nil
	}
	p.Objections = append(p.Objections, "the rename replaces "+text.Some(beside, 10))
	methods, err := p.image.Methods(ctx, beside)
	replaced := map[code.Target]*code.State{}
	for _, method := range methods {
		if method != nil {
			replaced[targetOf(*method)] = method.State()
		}
	}
	return replaced, err
}

func (p *planner) renameIn(method code.Method, replaced map[code.Target]*code.State) {
	isImplementor := method.Selector == p.Name
	parsed := p.parse(method)
	if parsed == nil {
		if isImplementor {
			p.Objections = append(p.Objections, fmt.Sprintf("%v cannot be renamed, and its senders would no longer reach it", method.MethodRef))
		}
		return
	}
	p.doubtSymbols(method, parsed)
	edits := parsed.RenameSends(p.Name, p.NewName)
	if isImplementor {
		renamed := p.rewritten(method, parsed, append(edits, parsed.Signature.Rename(p.NewName)...))
		renamed.Selector = p.NewName
		renamed.Before = replaced[renamed.Target]
		p.Changes = append(p.Changes, renamed, code.Change{Target: targetOf(method), Before: method.State()})
	} else if len(edits) > 0 {
		p.Changes = append(p.Changes, p.rewritten(method, parsed, edits))
	}
}

func (p *planner) doubtSymbols(method code.Method, parsed *syntax.Method) {
	p.doubt(method, "has the symbol #"+p.Name, parsed.Symbols(p.Name))
	if at := slices.IndexFunc(parsed.Pragmas, func(pragma syntax.Message) bool { return pragma.Selector == p.Name }); at >= 0 {
		p.doubt(method, "has it as a pragma", parsed.Pragmas[at].Parts)
	}
}

func (p *planner) noteOutside(methods []code.Method) {
	var implementors []code.MethodRef
	for _, method := range methods {
		if method.Selector == p.Name {
			implementors = append(implementors, method.MethodRef)
		}
	}
	consequence := "still sends #" + p.Name + ", which nothing implements any more"
	if len(implementors) > 0 {
		consequence = "still sends #" + p.Name
		p.Objections = append(p.Objections, fmt.Sprintf("#%s is also implemented outside %s, by %s; a sender inside may mean one of those",
			p.Name, p.Package, text.Some(implementors, 10)))
	}
	for _, method := range methods {
		if parsed := p.parse(method); parsed != nil {
			if sends := parsed.RenameSends(p.Name, p.NewName); len(sends) > 0 {
				p.doubt(method, "is outside "+p.Package+" and "+consequence, []syntax.Span{sends[0].Span})
			}
			p.doubtSymbols(method, parsed)
		}
	}
}
