package filein

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
)

// maxProblems is the most compile errors that are listed.
const maxProblems = 50

// Locate gives the image's refusal of the plan's steps the files and lines that it is about.
func (p *Plan) Locate(err error) error {
	refusal, ok := errors.AsType[*bridge.Error](err)
	if !ok || refusal.Index == nil || !p.hasStep(*refusal.Index) {
		return err
	}
	problems := refusal.Problems.All()
	if len(problems) == 0 {
		return fmt.Errorf("%s: %w", p.Origins[*refusal.Index].At(1), err)
	}
	var lines []string
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		if p.hasStep(problem.Index) {
			lines = append(lines, p.Origins[problem.Index].describe(problem))
		}
	}
	if more := len(problems) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	refusal.Message = strings.Join(append(lines, "Nothing was changed."), "\n")
	return err
}

func (p *Plan) hasStep(index int) bool { return 0 <= index && index < len(p.Origins) }

var lineInMethod = regexp.MustCompile(`^Line \d+: `)

// describe places a method that is compiled only because its class changes at the class's definition.
func (o Origin) describe(problem bridge.Problem) string {
	line := 1
	if o.Kind == syntax.DefineMethod {
		line = problem.Line
	}
	return fmt.Sprintf("%s: %s: %s\n  %s", o.At(line), problem.Target, lineInMethod.ReplaceAllString(problem.Message, ""), text.OneLine(problem.Text, 200))
}
