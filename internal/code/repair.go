package code

import "slices"

// KindRepair sets the variable that Selector names in many objects. The Text of its After is the value, with each
// object as self. Without a Text, it puts back what the repair of the same ID has replaced. It has no class.
const KindRepair Kind = "repair"

// Repair is the part of a state that only [KindRepair] has.
type Repair struct {
	// ID stays the same in every image, and each remembers it, so that no image gets a repair twice.
	ID string `json:"id"`
	// Objects is an expression that answers a collection.
	Objects string `json:"objects"`
	// Count is the number of objects that were set, once the image has told it.
	Count *int `json:"count,omitempty"`
	// AtMost is the number of objects that a person has approved.
	AtMost *int `json:"atMost,omitempty"`
}

// RepairedValue is a line of the sample that a dry run gives.
type RepairedValue struct {
	Object string `json:"object"`
	Old    string `json:"old"`
	New    string `json:"new"`
}

// NewRepair gives the change that makes a repair.
func NewRepair(id, objects, variable, value string) Change {
	return Change{
		Target: Target{Kind: KindRepair, Selector: variable},
		Before: &State{Repair: &Repair{ID: id, Objects: objects}}, After: &State{Text: value, Repair: &Repair{ID: id, Objects: objects}},
	}
}

// Repairs reports whether the change is a repair that evaluates its expressions, and not the revert of one.
func (c Change) Repairs() bool { return c.Kind == KindRepair && c.After != nil && c.After.Text != "" }

// WasSkipped is true of a repair that the image had already, and of the revert of one that it did not have.
func (c Change) WasSkipped() bool {
	return c.Kind == KindRepair && c.Before != nil && c.After != nil && c.Before.Text == c.After.Text
}

// RepairOf gives the details of a repair, and nothing for another change.
func (c Change) RepairOf() Repair {
	if c.After == nil || c.After.Repair == nil {
		return Repair{}
	}
	return *c.After.Repair
}

// WithRepair gives a repair with other details.
func (c Change) WithRepair(details Repair) Change {
	c.After = &State{Text: c.After.Text, Repair: &details}
	return c
}

// WithPreview gives each repair the count and the sample that a dry run of the same changes has found. The image then
// sets no more objects than that.
func WithPreview(changes, dryRun []Change) []Change {
	changes = slices.Clone(changes)
	for at, change := range changes {
		if at < len(dryRun) && change.Repairs() && dryRun[at].Repairs() {
			details, count := change.RepairOf(), dryRun[at].RepairOf().Count
			details.Count, details.AtMost = count, count
			changes[at] = change.WithRepair(details)
			changes[at].Sample = dryRun[at].Sample
		}
	}
	return changes
}
