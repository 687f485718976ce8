package ops

import (
	"context"
	"fmt"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/text"
)

func init() {
	define[Instances](Operation{
		Name: "instances", Title: "Count instances", Effect: Evaluates, OfferedReadOnly: true,
		Description: "Count a class's live instances. Without holders it is a read.",
	})
}

// Instances counts a class's instances and, if asked, finds what keeps them alive.
type Instances struct {
	Class   string `arg:"class_name,required"`
	Holders bool   `arg:"holders" help:"Find the paths from globals and processes that keep them alive"`
	// Side is the class side when class_name is spelled so.
	Side code.Side
	Deadline
}

// OnlyReads is true of a plain count.
func (r Instances) OnlyReads() bool { return !r.Holders }

func (r Instances) Run(ctx context.Context, c Call) (Result, error) {
	if r.Side == code.ClassSide {
		return Result{}, refusal(bridge.CodeBadRequest, fmt.Sprintf("the only instance of %[1]s class is %[1]s", r.Class), "name the class to count its instances")
	}
	var found bridge.Instances
	var err error
	if r.Holders {
		found, err = c.Client.FindHolders(ctx, r.Class, c.job(r.Deadline))
	} else {
		found, err = c.Client.CountInstances(ctx, r.Class)
	}
	lines := []string{describeCount(found.InstanceCount)}
	unexplained := found.Count
	for _, holder := range found.Holders {
		lines = append(lines, fmt.Sprintf("  %d held by %s", holder.Count, text.OneLine(holder.Path, 1000)))
		unexplained -= holder.Count
	}
	if r.Holders && unexplained > 0 {
		lines = append(lines, fmt.Sprintf("  %d held in other ways: by rarer paths, by code, or by the bridge", unexplained))
	}
	for _, subclass := range found.Subclasses {
		if subclass.Count > 0 {
			lines = append(lines, "Its subclass "+describeCount(subclass))
		}
	}
	result := NewResult(found, strings.Join(lines, "\n"))
	if found.SubclassCount > len(found.Subclasses) {
		result.note(fmt.Sprintf("Its %d subclasses are not counted.", found.SubclassCount))
	}
	return result, err
}

func describeCount(count bridge.InstanceCount) string {
	return count.Class + " has " + text.Count(count.Count, "instance")
}
