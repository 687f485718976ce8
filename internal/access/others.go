package access

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"clibridge/bridge"
	"clibridge/internal/images"
)

// askOthersFor bounds the look at other images, which must not hold up the result of a removal for long.
const askOthersFor = 10 * time.Second

// Remaining says where a person has access apart from the images of a removal.
type Remaining struct {
	HasKey   []string `json:"stillHasKey,omitempty"`
	NotAsked []string `json:"notAsked,omitempty"`
}

// FindRemaining asks the configured images, apart from those given, whether the person has a key. It leaves out images
// that have no personal keys, and those whose keys are not this user's to manage.
func FindRemaining(ctx context.Context, catalog *images.Catalog, name string, apartFrom []*images.Image) (remaining Remaining) {
	current, err := catalog.Config()
	if err != nil {
		return remaining
	}
	ctx, cancel := context.WithTimeout(ctx, askOthersFor)
	defer cancel()
	people, failures := make([][]bridge.Person, len(current.Profiles)), make([]error, len(current.Profiles))
	var asking sync.WaitGroup
	for at, profile := range current.Profiles {
		if profile.HasKey() && !slices.ContainsFunc(apartFrom, func(image *images.Image) bool { return image.Profile.Name == profile.Name }) {
			asking.Go(func() {
				image := catalog.OpenProfile(profile)
				defer image.Client.Close()
				people[at], failures[at] = image.Client.People(ctx)
			})
		}
	}
	asking.Wait()
	for at, profile := range current.Profiles {
		switch code := bridge.CodeOf(failures[at]); {
		case code == bridge.CodeUnsupported || code == bridge.CodeRefused || code == bridge.CodeReadOnly:
		case failures[at] != nil:
			remaining.NotAsked = append(remaining.NotAsked, profile.Name)
		case slices.ContainsFunc(people[at], func(person bridge.Person) bool { return strings.EqualFold(person.Name, name) }):
			remaining.HasKey = append(remaining.HasKey, profile.Name)
		}
	}
	return remaining
}

// ToDo gives a line for each thing that is left to the user.
func (r Remaining) ToDo(name string) (lines []string) {
	if r.HasKey != nil {
		lines = append(lines, "To do: "+name+" still has a key for "+strings.Join(r.HasKey, ", ")+
			": `clibridge access remove "+name+" --each "+strings.Join(r.HasKey, ",")+"` ends it there.")
	}
	if r.NotAsked != nil {
		lines = append(lines, "To do: "+name+" may still have a key for "+strings.Join(r.NotAsked, ", ")+", which could not be asked.")
	}
	return lines
}
