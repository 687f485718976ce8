package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/access"
	"clibridge/internal/images"
	"clibridge/internal/ops"
	"clibridge/internal/text"
)

func init() { register(connectGroup, (*app).accessCommand) }

func (a *app) accessCommand() *cobra.Command {
	var readOnly bool
	add := &cobra.Command{
		Use: "add NAME", Short: "Make a personal key, and print it",
		Long:    "Make a personal key, and print it, alone, on standard output. It is shown only once. With --each, one key opens all the images.",
		Example: "  clibridge access add ana --image production > ana.key\n  clibridge access add bot --read-only --each 'prod-*' --yes",
		Args:    arguments("add NAME"),
		RunE: func(command *cobra.Command, args []string) error {
			return a.addAccess(command.Context(), optional(args, 0), readOnly)
		},
	}
	add.Flags().BoolVar(&readOnly, "read-only", false, "the key may neither change nor evaluate anything")
	list := &cobra.Command{
		Use: "list", Short: "List the people who have a key, with its last use", Args: arguments("list"),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.runTask(command.Context(), "", imageTask{run: listAccess})
		},
	}
	remove := &cobra.Command{
		Use: "remove NAME", Short: "End a person's access at once", Args: arguments("remove NAME"),
		RunE: func(command *cobra.Command, args []string) error {
			return a.removeAccess(command.Context(), optional(args, 0))
		},
	}
	group := &cobra.Command{
		Use: "access", Short: "Give each person a key of their own, and take it away",
		Long: "Give each person a key of their own, and take it away. The profile needs the image's own full key.",
		Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	group.AddCommand(allowEach(add), allowEach(list), allowEach(remove))
	return group
}

func listAccess(ctx context.Context, image *images.Image) (ops.Result, error) {
	people, err := image.Client.People(ctx)
	if err != nil || len(people) == 0 {
		return ops.NewResult(people, "Nobody has a personal key."), err
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, person := range people {
		rights, use := "full", "never used"
		if person.ReadOnly {
			rights = "read-only"
		}
		if person.LastUse > 0 {
			use = "last used " + time.Unix(person.LastUse, 0).Format(time.DateTime)
		}
		_, _ = fmt.Fprintf(columns, "%s\t%s\tadded %s\t%s\n", person.Name, rights, time.Unix(person.Added, 0).Format(time.DateOnly), use)
	}
	_ = columns.Flush() // A builder takes all.
	return ops.NewResult(people, strings.TrimSuffix(table.String(), "\n")), nil
}

// accessTargets gives the images for a change of access, once the user has agreed to them.
func (a *app) accessTargets(ctx context.Context, name, what string) ([]*images.Image, error) {
	if err := access.CheckName(name); err != nil {
		return nil, usageError{error: err}
	}
	catalog, task := a.open(a.atTerminal()), imageTask{writes: what, toleratesReadOnly: true, check: a.checkKeyCanBeSent(false)}
	if a.each == "" {
		image, err := catalog.Open("")
		if err != nil {
			return nil, err
		}
		return []*images.Image{image}, task.check(image)
	}
	targets, err := catalog.OpenMatching(a.each)
	if err != nil {
		return nil, err
	}
	return targets, a.confirmTargets(ctx, task, targets)
}

// changeAccess runs a change on one image. On a read-only profile, a person approves it first.
func (a *app) changeAccess(ctx context.Context, image *images.Image, what string, change func(context.Context, *images.Image) error) (err error) {
	name := image.Profile.Name
	if image.ReadOnly {
		if ctx, image, err = a.approveOnReadOnly(ctx, image, what); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		defer image.Client.Close()
	}
	defer a.console.waitFor(name)()
	if err := change(ctx, image); err != nil {
		return fmt.Errorf("%s: %w", name, image.Advise(err))
	}
	return nil
}

func (a *app) addAccess(ctx context.Context, name string, readOnly bool) error {
	what := "access add gives " + name + " a key that can run any code."
	if readOnly {
		what = "access add gives " + name + " a read-only key."
	}
	targets, err := a.accessTargets(ctx, name, what)
	if err != nil {
		return err
	}
	for _, image := range targets {
		release, err := image.Reserve("access")
		if err != nil {
			return err
		}
		defer release() //nolint:gocritic,revive // All are held until the key has been shown.
	}
	addition, err := access.NewAddition(ctx, name, readOnly, targets)
	if err != nil {
		return err
	}
	var added []string
	for _, image := range targets {
		if err := a.changeAccess(ctx, image, what, addition.AddTo); err != nil && added != nil {
			// The failure's own exit code could tell a script that nothing has changed.
			return text.WithHint(fmt.Errorf("%s\nThe key has been added to %s, and is not shown yet", err.Error(), strings.Join(added, ", ")),
				"run it again, if need be without that image: it goes on with the same key")
		} else if err != nil {
			return err
		}
		added = append(added, image.Profile.Name)
	}
	result := ops.NewResult(struct {
		Name     string   `json:"name"`
		Key      string   `json:"key"`
		ReadOnly bool     `json:"readOnly"`
		Images   []string `json:"images"`
	}{name, addition.Key, readOnly, added}, addition.Key)
	result.Notes = []string{"That is the key of " + name + " for " + strings.Join(added, ", ") + ". It cannot be shown again."}
	if err := a.show(result); err != nil {
		return err
	}
	return addition.End(targets)
}

// removeAccess goes on after an image that fails, since each one that it reaches is one less that stays open.
func (a *app) removeAccess(ctx context.Context, name string) error {
	what := "access remove ends the access of " + name + "."
	targets, err := a.accessTargets(ctx, name, what)
	if err != nil {
		return err
	}
	resumed := slices.ContainsFunc(targets, func(image *images.Image) bool { return access.WasRemoving(image, name) })
	access.BeginRemoval(name, targets)
	data := struct {
		Name     string   `json:"name"`
		Removed  []string `json:"removed"`
		HadNoKey []string `json:"hadNoKey,omitempty"`
		Failed   []string `json:"failed,omitempty"`
		access.Remaining
	}{Name: name, Removed: []string{}}
	for _, image := range targets {
		var hadKey, sent bool
		err := a.changeAccess(ctx, image, what, func(ctx context.Context, image *images.Image) (err error) {
			sent = true
			hadKey, err = access.Remove(ctx, image, name)
			return err
		})
		switch {
		case err != nil:
			if !sent {
				access.CancelRemoval(image, name)
			}
			if len(targets) == 1 {
				return err
			}
			a.console.fail(err, a.json)
			data.Failed = append(data.Failed, image.Profile.Name)
		case hadKey:
			data.Removed = append(data.Removed, image.Profile.Name)
		default:
			data.HadNoKey = append(data.HadNoKey, image.Profile.Name)
		}
	}
	data.Remaining = access.FindRemaining(ctx, a.catalog, name, targets)
	if len(data.HadNoKey) == len(targets) && !resumed {
		hint := append([]string{"`clibridge access list --each " + strings.Join(data.HadNoKey, ",") + "` has the names"}, data.ToDo(name)...)
		return text.WithHint(&bridge.Error{Code: bridge.CodeNotFound, Message: "nobody named " + name + " has a key for " + strings.Join(data.HadNoKey, ", ")},
			strings.Join(hint, "\n"))
	}
	var lines []string
	for _, part := range []struct {
		says   string
		images []string
	}{{" no longer has access to ", data.Removed}, {" has no key for ", data.HadNoKey}, {" may still have access to ", data.Failed}} {
		if len(part.images) > 0 {
			lines = append(lines, name+part.says+strings.Join(part.images, ", ")+".")
		}
	}
	result := ops.NewResult(data, strings.Join(append(lines, data.ToDo(name)...), "\n"))
	result.Failed = data.Failed != nil
	return a.show(result)
}
