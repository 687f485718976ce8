package syntax

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/lazy"
)

// readStatement reads what stands outside any bracket of a GNU Smalltalk file.
func (r *bracketReader) readStatement() {
	before, d := r.scanner, r.here()
	if c, ok := r.call(); ok {
		if method, ok := c.startsMethods(); ok && r.accept("!") {
			method.NameSpace = r.nameSpace
			r.readMethodChunks(method)
			return
		}
		if d.Text = r.source[before.at:r.last]; r.addCall(c, d) {
			return
		}
		r.scanner = before
	}
	if r.peek() == '|' {
		r.temporaries()
		return // addExpression declares them.
	}
	sends, variables := len(r.method.Sends), len(r.method.Variables)
	if r.statement(); !r.atEnd() && strings.IndexByte(".!]", r.peek()) < 0 {
		r.expected("the end of the statement")
	}
	if r.err != nil || (len(r.method.Sends) == sends && len(r.method.Variables) == variables) {
		return
	}
	if r.followNameSpace(before.at) {
		return
	}
	if r.script.Len() == 0 {
		r.scriptLine, r.scriptEnd = d.Line, d.Line
	}
	// The statement keeps its line, so that an error has its place.
	r.script.WriteString(strings.Repeat("\n", d.Line-r.scriptEnd) + r.source[before.at:r.last] + ". ")
	r.scriptEnd = r.lineAt(r.last)
}

var (
	setsNameSpace = lazy.Compile(`(?s)\ANamespace\s+current:\s*\(?\s*(.*?)\s*\)?\z`)
	addsSubspace  = lazy.Compile(`\A(Namespace\s+current|[\w.]+)\s+addSubspace:\s*#(\w+)\z`)
)

// followNameSpace reads the statement that has just ended, and reports whether it sets the name space for what follows.
func (r *bracketReader) followNameSpace(start int) bool {
	statement := r.source[start:r.last]
	sets := setsNameSpace().FindStringSubmatch(statement)
	if sets != nil {
		statement = sets[1]
	}
	if adds := addsSubspace().FindStringSubmatch(statement); adds != nil {
		outer := cmp.Or(r.subspaces[adds[1]], adds[1])
		if strings.HasSuffix(outer, "current") {
			outer = r.nameSpace
		}
		r.subspaces[adds[2]], statement = code.Qualify(outer, adds[2]), adds[2]
	}
	if sets == nil {
		return false
	}
	r.endScript()
	isNamed := IsGlobalName(statement) && IsIdentifier(strings.ReplaceAll(statement, ".", ""))
	if !isNamed && strings.Trim(r.rest(), ".! \t\n") != "" {
		r.failAt(start, "the name space for what follows must be given by its name")
	}
	r.nameSpace = code.Path(cmp.Or(r.subspaces[statement], statement))
	return true
}

func (r *bracketReader) endScript() {
	if r.script.Len() > 0 {
		r.addExpression(r.scriptLine, strings.TrimSuffix(r.script.String(), ". "))
		r.script.Reset()
	}
}

// readMethodChunks reads methods that each end with an exclamation mark outside strings and comments.
func (r *bracketReader) readMethodChunks(method Declaration) {
	for !r.atEnd() && !r.accept("!") {
		start := r.at
		method.Line, method.Name = r.lineAt(start), r.signature().Selector
		for !r.atEnd() && r.peek() != '!' {
			r.skip()
		}
		method.Kind, method.Text = DefineMethod, r.source[start:r.at]
		if !r.accept("!") {
			r.failAt(start, "the file ends inside this method, before its closing exclamation mark")
		}
		r.add(method)
	}
}

// addExpression declares the variables that the statements assign, as GNU Smalltalk does for those of a file.
func (r *bracketReader) addExpression(line int, source string) {
	parsed, err := newParser(source, bracketSyntax).finish()
	if err != nil {
		r.fail(within(line, err))
		return
	}
	if len(parsed.Sends) == 0 && len(parsed.Variables) == 0 {
		return
	}
	if cut := afterNewPool(parsed); cut > 0 {
		r.addExpression(line, source[:cut])
		r.addExpression(line+strings.Count(source[:cut], "\n"), source[cut:])
		return
	}
	undeclared := map[string]bool{}
	for _, variable := range parsed.Variables {
		if variable.Access == Write && !variable.IsLocal && !IsGlobalName(variable.Name) {
			undeclared[variable.Name] = true
		}
	}
	if names := strings.Join(slices.Sorted(maps.Keys(undeclared)), " "); names != "" {
		if first := newScanner(source, bracketSyntax); first.peek() == '|' {
			source = source[:first.at+1] + " " + names + " " + source[first.at+1:]
		} else {
			source = "| " + names + " | " + source
		}
	}
	r.add(Declaration{Kind: Evaluate, Line: line, NameSpace: r.nameSpace, Text: source})
}

// afterNewPool gives the place at which a script must be split, or 0. A name such as Pool.Key compiles only once the
// pool is there, so it needs an evaluation of its own after the statement that has #Pool.
func afterNewPool(script *Method) (cut int) {
	symbols := map[string]int{}
	for _, literal := range slices.Backward(script.Literals) {
		if literal.Kind == Symbol {
			symbols[literal.Value] = literal.End
		}
	}
	for _, variable := range script.Variables {
		if pool, _, isQualified := strings.Cut(variable.Name, "."); isQualified && symbols[pool] < variable.Start {
			cut = max(cut, symbols[pool])
		}
	}
	if cut == 0 {
		return 0
	}
	statements := statementsIn(script.Source, bracketSyntax)
	at := slices.IndexFunc(statements, func(each Statement) bool { return each.End >= cut })
	if at < 0 || at == len(statements)-1 {
		return 0
	}
	cut, before := statements[at].End, map[string]bool{}
	for _, variable := range script.Variables {
		if variable.Start < cut {
			before[variable.Name] = true
		} else if before[variable.Name] && !IsGlobalName(variable.Name) {
			return 0 // The parts would not share it.
		}
	}
	return cut
}
