package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/sync/errgroup"

	"clibridge/bridge"
	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/text"
)

func init() {
	define[DiffImages](Operation{
		Name: "diff_images", Title: "Compare images", Effect: Reads,
		Description: "Show how the code differs between image and other, as diffs.",
	})
}

const (
	maxDiffMethods = 5000
	// Without hashes, each class costs requests of its own.
	maxUnhashedClasses = 200
)

// difference is a class, a definition or a method that two images do not share.
type difference struct {
	Name string `json:"name"`
	// OnlyIn is the image that has it, if just one does.
	OnlyIn string `json:"onlyIn,omitempty"`
	Diff   string `json:"diff,omitempty"`
	// NoSource is true of a method that may differ, where neither image has source to compare.
	NoSource bool `json:"noSource,omitempty"`
}

// pair has one thing of each image.
type pair[Thing any] [2]Thing

// askBoth asks the two images at once.
func askBoth[Answer any](images pair[Image], ask func(*bridge.Client) (Answer, error)) (pair[Answer], error) {
	var answers pair[Answer]
	var asking errgroup.Group
	for at, image := range images {
		asking.Go(func() (err error) {
			if answers[at], err = ask(image.Client); err != nil {
				return fmt.Errorf("reading %s: %w", image.Name, err)
			}
			return nil
		})
	}
	err := asking.Wait()
	return answers, err
}

// DiffImages compares the classes that match a pattern in this image and another.
type DiffImages struct {
	Other   string `arg:"other,required" help:"The second image"`
	Pattern string `arg:"pattern" help:"Part of the class name"`
	TextPage
}

func (r DiffImages) Run(ctx context.Context, c Call) (Result, error) {
	if r.Other == "" {
		return Result{}, refusal(bridge.CodeBadRequest, "the name of the other image is empty", "")
	}
	second, err := c.On(r.Other)
	if err != nil {
		return Result{}, err
	}
	if second.Name == c.Name {
		return Result{}, refusal(bridge.CodeBadRequest, "both images are "+c.Name, "name another image to compare it with")
	}
	comparing := comparison{images: pair[Image]{c.Image, second.Image}, found: []difference{}}
	if err = comparing.byHashes(ctx, r.Pattern); bridge.CodeOf(err) == bridge.CodeUnsupported {
		err = comparing.classByClass(ctx, r.Pattern, err)
	}
	if err != nil {
		return Result{}, err
	}
	if comparing.classes == 0 {
		return Result{}, refusal(bridge.CodeNotFound, fmt.Sprintf("no class in %s or %s matches %q, so nothing was compared", c.Name, second.Name, r.Pattern), "")
	}
	slices.SortFunc(comparing.found, func(a, b difference) int { return cmp.Compare(a.Name, b.Name) })
	return c.cutText(NewResult(map[string][]difference{"differences": comparing.found}, comparing.String()), r.page()), nil
}

type comparison struct {
	images pair[Image]
	// classes is how many there are in either image.
	classes int
	found   []difference
}

// common notes the classes that only one image has, and gives the others.
func (c *comparison) common(classes pair[map[string]string]) []string {
	var common []string
	for at, own := range classes {
		for name := range own {
			if _, shared := classes[1-at][name]; !shared {
				c.found = append(c.found, difference{Name: name, OnlyIn: c.images[at].Name})
			} else if at == 0 {
				common = append(common, name)
			}
		}
	}
	c.classes = len(common) + len(c.found)
	slices.Sort(common)
	return common
}

// byHashes takes three requests to each image, however many classes there are.
func (c *comparison) byHashes(ctx context.Context, pattern string) error {
	classHashes, err := askBoth(c.images, func(client *bridge.Client) (map[string]string, error) { return client.ClassHashes(ctx, pattern) })
	if err != nil {
		return err
	}
	classes := slices.DeleteFunc(c.common(classHashes), func(name string) bool { return classHashes[0][name] == classHashes[1][name] })
	if len(classes) == 0 {
		return nil
	}
	hashes, err := askBoth(c.images, func(client *bridge.Client) (map[code.MethodRef]string, error) {
		return client.MethodHashes(ctx, classes)
	})
	if err != nil {
		return err
	}
	every := maps.Clone(hashes[0])
	maps.Copy(every, hashes[1])
	methods := slices.DeleteFunc(slices.Collect(maps.Keys(every)), func(ref code.MethodRef) bool { return hashes[0][ref] == hashes[1][ref] })
	if len(methods) > maxDiffMethods {
		return refusal(bridge.CodeTooLarge, fmt.Sprintf("%d methods may differ, and the limit is %d", len(methods), maxDiffMethods), "narrow the pattern")
	}
	sources, err := askBoth(c.images, func(client *bridge.Client) (bridge.Sources, error) { return client.Sources(ctx, methods, classes) })
	if err != nil {
		return err
	}
	for at, name := range classes {
		c.compare(name, pair[string]{definitionText(sources[0].Classes[at]), definitionText(sources[1].Classes[at])})
	}
	for at, ref := range methods {
		c.compare(ref.String(), pair[string]{methodText(sources[0].Methods[at]), methodText(sources[1].Methods[at])})
	}
	return nil
}

// classByClass is for a server that gives no hashes. Unsupported is its refusal of them.
func (c *comparison) classByClass(ctx context.Context, pattern string, unsupported error) error {
	names, err := askBoth(c.images, func(client *bridge.Client) (map[string]string, error) {
		list, err := client.Classes(ctx, pattern, "", bridge.Page{})
		set := map[string]string{}
		for _, name := range list.Items {
			set[name] = ""
		}
		return set, err
	})
	if err != nil {
		return err
	}
	common := c.common(names)
	if len(common) > maxUnhashedClasses {
		return fmt.Errorf("%d classes match: narrow the pattern to at most %d. For more, %w", len(common), maxUnhashedClasses, unsupported)
	}
	for _, name := range common {
		classes, err := askBoth(c.images, func(client *bridge.Client) (code.Class, error) { return client.ClassWithMethods(ctx, name) })
		if err != nil {
			return err
		}
		c.compareClasses(name, classes)
	}
	return nil
}

func (c *comparison) compareClasses(name string, classes pair[code.Class]) {
	var definitions pair[string]
	methods := map[code.MethodRef]pair[string]{}
	for at, class := range classes {
		class.ClassInstanceVariables, class.Shape = nil, "" // A server without hashes tells neither.
		definitions[at] = definitionText(&class)
		for _, method := range class.Methods {
			method.Class = name
			texts := methods[method.MethodRef]
			texts[at] = methodText(&method)
			methods[method.MethodRef] = texts
		}
	}
	c.compare(name, definitions)
	for ref, texts := range methods {
		c.compare(ref.String(), texts)
	}
}

func definitionText(class *code.Class) string {
	if class == nil {
		return ""
	}
	slices.Sort(class.ClassVariables)
	return changeset.Normalized(describeClass(*class)) + "\n"
}

func methodText(method *code.Method) string {
	if method == nil {
		return ""
	}
	return changeset.StateText(&code.State{Text: cmp.Or(changeset.Normalized(method.Source), noSource), Exact: method.Exact})
}

// compare takes an empty text for something that is missing.
func (c *comparison) compare(name string, texts pair[string]) {
	if texts[0] == texts[1] {
		if texts[0] == noSource+"\n" {
			c.found = append(c.found, difference{Name: name, NoSource: true})
		}
		return
	}
	found := difference{Name: name, Diff: udiff.Unified(c.images[0].Name+": "+name, c.images[1].Name+": "+name, texts[0], texts[1])}
	if missing := slices.Index(texts[:], ""); missing >= 0 {
		found.OnlyIn = c.images[1-missing].Name
	}
	c.found = append(c.found, found)
}

func (c *comparison) String() string {
	scope := fmt.Sprintf("between %s and %s, in %s", c.images[0].Name, c.images[1].Name, text.Count(c.classes, "class"))
	if len(c.found) == 0 {
		return "No differences " + scope + "."
	}
	lines := []string{fmt.Sprintf("%s %s:", text.Count(len(c.found), "difference"), scope)}
	var diffs []string
	for _, found := range c.found {
		switch {
		case found.NoSource:
			lines = append(lines, "  "+found.Name+": may differ; neither image has its source")
		case found.OnlyIn != "":
			lines = append(lines, "  "+found.Name+": only in "+found.OnlyIn)
		default:
			lines = append(lines, "  "+found.Name+": differs")
		}
		if found.Diff != "" {
			diffs = append(diffs, "", strings.TrimSuffix(found.Diff, "\n"))
		}
	}
	return strings.Join(append(lines, diffs...), "\n")
}
