package ops

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/filein"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/internal/wire"
)

// FileRefusal gives an error of the package filein the form that the client's errors have.
func FileRefusal(err error) error {
	if fault, ok := errors.AsType[*wire.Error](err); ok && bridge.CodeOf(err) == "" {
		return refusal(bridge.Code(fault.Code), fault.Message, text.Hint(err))
	}
	return err
}

// maxProblems is the most compile errors that are listed.
const maxProblems = 50

// locate gives the image's refusal of a plan's steps the files and lines that it is about.
func locate(err error, p *filein.Plan) error {
	hasStep := func(index int) bool { return 0 <= index && index < len(p.Origins) }
	refusal, ok := errors.AsType[*bridge.Error](err)
	if !ok || refusal.Index == nil || !hasStep(*refusal.Index) {
		return err
	}
	problems := refusal.Problems
	if len(problems) == 0 {
		return fmt.Errorf("%s: %w", p.Origins[*refusal.Index].At(1), err)
	}
	var lines []string
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		if hasStep(problem.Index) {
			lines = append(lines, describeInFile(problem, p.Origins[problem.Index]))
		}
	}
	if more := len(problems) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	refusal.Message = strings.Join(append(lines, "Nothing was changed."), "\n")
	return err
}

var lineInMethod = regexp.MustCompile(`^Line \d+: `)

// describeInFile places a method that is compiled only because its class changes at the class's definition.
func describeInFile(problem bridge.Problem, o filein.Origin) string {
	line := 1
	if o.Kind == syntax.DefineMethod {
		line = problem.Line
	}
	return fmt.Sprintf("%s: %s: %s\n  %s", o.At(line), problem.Target, lineInMethod.ReplaceAllString(problem.Message, ""), text.OneLine(problem.Text, 200))
}

func expressionFailure(err error, expressions []filein.Origin, at, changeID int) error {
	state := fmt.Sprintf("%s before it ran, and cannot be reverted; %d after it did not run", text.Count(at, "expression"), len(expressions)-at-1)
	if changeID != 0 {
		state = fmt.Sprintf("The file's code is loaded (change #%d, which revert takes back); %s", changeID, state)
	}
	return fmt.Errorf("the expression at %s did not succeed. %s: %w", expressions[at].At(1), state, afterAChange(err))
}

// afterAChange replaces the code that would promise that nothing has changed.
func afterAChange(err error) error {
	if refusal, ok := errors.AsType[*bridge.Error](err); ok && refusal.Code == bridge.CodeUnreachable {
		refusal.Code = bridge.CodeOutcomeUnknown
	}
	return err
}
