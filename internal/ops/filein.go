package ops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/filein"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

func init() {
	define[FileIn](Operation{
		Name: "file_in", Title: "File in", Effect: Evaluates,
		Description: "Load a file-out (chunks, VisualWorks XML, GNU brackets, Tonel or FileTree) as one change, whole or not at all. Never evaluate one. " +
			"New classes and variables are initialized. Other expressions run last, after the tests, and cannot be reverted.",
	})
}

// FileIn loads files as one change set, and then runs their expressions.
type FileIn struct {
	Path       string   `arg:"path" help:"A file or folder in the working folder"`
	Source     string   `arg:"source,verbatim" help:"The text, in place of path"`
	Tests      []string `arg:"tests" help:"Classes, Class>>selector or packages"`
	Force      bool     `arg:"force" help:"Allow the loss of variables"`
	Initialize bool     `arg:"initialize" help:"Also run the initializers of existing classes, which resets their variables"`
	Encoding   string   `arg:"encoding" help:"Of files that are not UTF-8, such as latin1 or macintosh"`
	Sync       bool     `arg:"sync" help:"Make package equal to the folder, removals included. A dry run shows the drift"`
	Package    string   `arg:"package" help:"For sync"`
	DryRun     bool     `arg:"dry_run" help:"Only check it, and show the diff"`
	Deadline
	// Sources, if set, are files that a person has named, which may be anywhere.
	Sources *filein.Sources
}

func (r FileIn) Run(ctx context.Context, c Call) (Result, error) {
	sources, err := r.sources()
	if err != nil {
		return Result{}, err
	}
	switch {
	case r.Sync != (strings.TrimSpace(r.Package) != ""):
		return Result{}, refusal(bridge.CodeBadRequest, "sync and package go together", "")
	case r.Sync && (sources.HasFiles || len(sources.Folders) == 0):
		return Result{}, refusal(bridge.CodeBadRequest, "sync takes a folder, since it removes all else from the package", "")
	}
	server, err := c.Client.KnownServer(ctx)
	if err != nil {
		return Result{}, err
	}
	plan, err := r.plan(ctx, c, server, sources)
	if bridge.CodeOf(err) != bridge.CodeNotFound {
		if err != nil {
			return Result{}, err
		}
		return r.load(ctx, c, plan, server.Image, sources.Label())
	}
	// The class that is missing may come with a package that the files load.
	loads, packages := sources.PackageLoads(smalltalk.Dialect(server.Dialect), r.Encoding)
	if r.DryRun || loads == "" {
		if packages = append(packages, sources.Prerequisites...); len(packages) > 0 {
			err = text.WithHint(err, "it needs these packages to be loaded first: "+strings.Join(packages, ", "))
		}
		return Result{}, err
	}
	client, _ := c.recorded()
	if _, err := client.Eval(ctx, loads, c.job(r.Deadline)); err != nil {
		return Result{}, fmt.Errorf("the packages that it needs did not load: %w", err)
	}
	var result Result
	if plan, err = r.plan(ctx, c, server, sources); err == nil {
		result, err = r.load(ctx, c, plan, server.Image, sources.Label())
	}
	note := "These packages were loaded first, which cannot be reverted: " + strings.Join(packages, ", ")
	if result.note(note); err != nil {
		return Result{}, fmt.Errorf("%w\n%s", afterAChange(err), note)
	}
	return result, nil
}

func (r FileIn) plan(ctx context.Context, c Call, server bridge.Server, sources *filein.Sources) (_ *filein.Plan, err error) {
	options := filein.Options{Force: r.Force, Sync: strings.TrimSpace(r.Package), Encoding: r.Encoding, Initialize: r.Initialize, EvaluateInitializers: !server.Can("initializers")}
	if r.Sync { // A package that the image lacks is empty.
		if options.Present, err = c.Client.PackageContents(ctx, options.Sync); err != nil && bridge.CodeOf(err) != bridge.CodeNotFound {
			return nil, err
		}
	}
	plan, err := filein.New(ctx, c.Client, smalltalk.Dialect(server.Dialect), sources, options)
	return plan, FileRefusal(err)
}

// stepsOf gives a plan's change set. Force is [code.Change.Force].
func stepsOf(plan *filein.Plan, force bool) []bridge.Step {
	steps := make([]bridge.Step, len(plan.Changes))
	for at, change := range plan.Changes {
		change.Force = force && change.Redefines()
		if steps[at] = bridge.ExactStep(change); change.Kind == code.KindClass && change.After == nil {
			steps[at] = bridge.DeleteClassStep(change.Class)
		}
	}
	return steps
}

func importSteps(classes []code.Class) (steps []bridge.Step) {
	for _, wanted := range classes {
		steps = append(steps, bridge.RedefineStep(wanted.FullName, false, func(class *code.Class) error {
			class.Shape = wanted.Shape
			return nil
		}))
	}
	return steps
}

// load applies the plan's change set, and then evaluates its expressions.
func (r FileIn) load(ctx context.Context, c Call, plan *filein.Plan, image, label string) (_ Result, err error) {
	if showsDrift := r.Sync && r.DryRun; len(plan.Losses) > 0 && !r.Force && !showsDrift {
		return Result{}, needsForce(plan.Losses)
	}
	// A person approves the expressions before anything changes, so that a no leaves nothing half loaded.
	evaluating := ctx
	if len(plan.Expressions) > 0 && !r.DryRun {
		if evaluating, err = c.opened.ApproveAll(ctx, code.Entry{Command: "EVAL", Text: plan.ExpressionsText()}); err != nil {
			return Result{}, err
		}
	}
	loaded, lines, err := r.apply(ctx, c, plan, image, label)
	if err != nil {
		return Result{}, err
	}
	if lines, err = r.evaluate(ctx, evaluating, c, plan, &loaded, lines); err != nil {
		return Result{}, err
	}
	result := NewResult(loaded, strings.Join(lines, "\n"))
	result.Notes = plan.Notes
	return result, nil
}

// sources keeps a path inside the working folder, whatever links or periods it has.
func (r FileIn) sources() (*filein.Sources, error) {
	hasSource := strings.TrimSpace(r.Source) != ""
	switch {
	case r.Sources != nil:
		return r.Sources, nil
	case hasSource == (r.Path != ""):
		return nil, refusal(bridge.CodeBadRequest, "give either path or source", "")
	case hasSource:
		// The mark overrides an encoding that the text declares.
		return &filein.Sources{Files: []filein.Source{{Name: "source", Content: []byte("\uFEFF" + strings.TrimPrefix(r.Source, "\uFEFF"))}}}, nil
	}
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	name, hint := filepath.Clean(r.Path), "path is read inside the server's working folder, "+folder+"; or give the text as source"
	if inside, err := filepath.Rel(folder, name); err == nil {
		name = inside
	}
	if !filepath.IsLocal(name) {
		return nil, refusal(bridge.CodeRefused, r.Path+" is outside the working folder", hint)
	}
	sources := &filein.Sources{}
	if err := sources.Add(root.FS(), filepath.ToSlash(name), filepath.ToSlash(name)); err != nil {
		return nil, text.WithHint(FileRefusal(err), hint)
	}
	return sources, nil
}

// needsForce refuses a request for the reasons that force would override.
func needsForce(reasons []string) error {
	message := strings.Join(firstOf(reasons, maxListedChanges), "\n") + "\nNothing was changed."
	return text.WithHint(&bridge.Error{Code: bridge.CodeRefused, Message: message, NeedsForce: true},
		"if that is meant, give force; with a dry run as well, it only shows the changes")
}

// filedIn is the data of a file-in.
type filedIn struct {
	changed
	// Unchanged counts the methods that the image had already.
	Unchanged   int               `json:"unchanged"`
	Expressions []filedExpression `json:"expressions,omitempty"`
	// NotInitialized names the classes and variables whose initializers did not run.
	NotInitialized []string `json:"notInitialized,omitempty"`
}

type filedExpression struct {
	Place string `json:"place"`
	Text  string `json:"text"`
	// ID is that of the evaluation in the journal.
	ID int `json:"id,omitempty"`
}

func (r FileIn) apply(ctx context.Context, c Call, plan *filein.Plan, image, label string) (loaded filedIn, lines []string, err error) {
	loaded = filedIn{changed: changed{Image: c.Name, DryRun: r.DryRun}, Unchanged: plan.Unchanged, NotInitialized: plan.Skipped}
	if len(plan.Origins) == 0 {
		lines = []string{fmt.Sprintf("Filing in %s changes no code in %s.", label, c.Name)}
		if len(r.Tests) > 0 {
			lines = append(lines, "So the tests were not run.")
		}
	} else {
		// Files name globals that their own expressions, or later files, define.
		set := bridge.ChangeSet{
			Steps: stepsOf(plan, r.Force), Tests: r.Tests, DryRun: r.DryRun, AllowUndeclaredGlobals: true, Image: image, Command: "FILEIN", Text: label,
		}
		loaded.changed, err = c.applySet(ctx, set, r.Deadline)
		if refused, ok := errors.AsType[*bridge.Error](err); ok && refused.NeedsForce && r.Sync && r.DryRun {
			// The drift is to be seen, even if removing it would need force.
			set.Steps = stepsOf(plan, true)
			loaded.changed, err = c.applySet(ctx, set, r.Deadline)
			loaded.Warnings = append(loaded.Warnings, "this sync needs force: "+refused.Message)
		}
		if err != nil {
			if err = locate(err, plan); bridge.CodeOf(err) == bridge.CodeTestsFailed && len(plan.Expressions) > 0 {
				err = text.WithHint(err, "the file's expressions run only after the tests; if the tests need them, load it without tests")
			} else if refused, ok := errors.AsType[*bridge.Error](err); ok && refused.NeedsForce && r.Sync {
				err = text.WithHint(err, "if a variable was renamed, rename it in the image first, which keeps its values; with force the sync goes ahead all the same")
			} else if bridge.CodeOf(err) == bridge.CodeTimeout {
				err = text.WithHint(err, "a large file needs a longer timeout")
			}
			return loaded, nil, err
		}
		loaded.Warnings = append(plan.Losses, loaded.Warnings...)
		lines = []string{loaded.result("Filed in " + label).Text}
	}
	if plan.Unchanged > 0 {
		lines = append(lines, "Already the same: "+text.Count(plan.Unchanged, "method"))
	}
	if len(plan.Skipped) > 0 {
		lines = append(lines, "Not run, because the image has the class or variable already: "+text.Some(plan.Skipped, maxListedChanges)+
			". To run these too, and overwrite live values, give initialize.")
	}
	return loaded, lines, nil
}

// evaluate stops at the first expression that fails, since the later ones may build on it.
func (r FileIn) evaluate(ctx, approved context.Context, c Call, plan *filein.Plan, loaded *filedIn, lines []string) ([]string, error) {
	var listed []string
	for at, expression := range plan.Expressions {
		client, recording := c.recorded()
		if !r.DryRun {
			if _, err := client.Eval(approved, plan.Evaluation(expression), c.job(r.Deadline)); err != nil {
				return nil, expressionFailure(err, plan.Expressions, at, loaded.ID)
			}
		}
		loaded.Expressions = append(loaded.Expressions, filedExpression{Place: expression.At(1), Text: expression.Text, ID: recording.ID})
		listed = append(listed, "  "+expression.At(1)+"  "+text.OneLine(expression.Text, 100))
		if steps := importSteps(plan.Imports[at]); len(steps) > 0 && !r.DryRun {
			set := bridge.ChangeSet{Steps: steps, AllowUndeclaredGlobals: true, Command: "FILEIN", Text: "the pools of " + expression.At(1)}
			imported, err := c.applySet(ctx, set, r.Deadline)
			if err != nil {
				return nil, expressionFailure(fmt.Errorf("its pool could not be imported: %w", err), plan.Expressions, at, loaded.ID)
			}
			lines = append(lines, imported.result("Imported "+set.Text).Text)
		}
	}
	if len(listed) == 0 {
		return lines, nil
	}
	heading := "Evaluated %s, which cannot be reverted, promoted or replayed:"
	if r.DryRun {
		heading = "Would then evaluate %s, which cannot be reverted, promoted or replayed:"
	}
	return append(append(lines, fmt.Sprintf(heading, text.Count(len(listed), "expression"))), firstOf(listed, maxListedChanges)...), nil
}
