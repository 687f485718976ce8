package syntax

import (
	"strings"

	"clibridge/internal/lazy"
	"clibridge/smalltalk"
)

// Statement is one of the outermost statements of an expression.
type Statement struct {
	// Span includes the periods that follow.
	Span
	// Class is set for `Ledger initialize`, and with Variable for `#{Ledger.Rate} initialize`.
	Class, Variable string
}

var variableInitializer = lazy.Compile(`^#\{\s*([\w.]+)\.(\w+)\s*\}\s*initialize$`)

// Statements gives the statements of an expression, or none if it does not parse.
func Statements(source string, dialect smalltalk.Dialect) []Statement {
	return statementsIn(source, dialect.Traits())
}

func statementsIn(source string, traits *smalltalk.Traits) (statements []Statement) {
	p := newParser(source, traits)
	for p.peek() == '|' {
		p.temporaries()
	}
	for p.skipPeriods(); !p.atEnd(); {
		before, statement := p.scanner, Statement{Span: Span{Start: p.at}}
		if c, ok := p.call(); ok && c.selector == "initialize" && !c.classSide && IsGlobalName(c.receiver) {
			statement.Class = strings.ReplaceAll(c.receiver, "::", ".")
		} else {
			p.scanner = before
			if p.statement(); !p.atEnd() && p.peek() != '.' {
				return nil
			}
		}
		if match := variableInitializer().FindStringSubmatch(source[statement.Start:p.last]); match != nil {
			statement.Class, statement.Variable = match[1], match[2]
		}
		p.skipPeriods()
		statement.End = p.last
		statements = append(statements, statement)
	}
	if p.err != nil {
		return nil
	}
	return statements
}
