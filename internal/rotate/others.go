package rotate

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"clibridge/internal/config"
)

// askOthersFor bounds the look at other images, which must not hold up the result for long.
const askOthersFor = 10 * time.Second

func (r *Rotation) freshKeys(ctx context.Context, profile config.Profile) ([]string, error) {
	image := r.catalog.OpenProfile(profile)
	defer image.Client.Close()
	return image.FreshKeys(ctx)
}

// otherProfilesOfImage finds those that the new key would lock out.
func (r *Rotation) otherProfilesOfImage(ctx context.Context) []config.Profile {
	named := r.image.Profile
	return slices.DeleteFunc(slices.Clone(r.config.Profiles), func(other config.Profile) bool {
		if other.Name == named.Name || other.Port != named.Port || r.hostOf(ctx, other) != r.hostOf(ctx, named) {
			return true
		}
		keys, _ := r.freshKeys(ctx, other) // One that has no key to lose is left alone.
		return !slices.Contains(keys, r.oldKey) && (r.newKey == "" || !slices.Contains(keys, r.newKey))
	})
}

// hostOf names the image's machine and the way there, with aliases resolved.
func (r *Rotation) hostOf(ctx context.Context, profile config.Profile) string {
	host := strings.ToLower(profile.Host)
	if profile.IsLoopback() {
		host = config.DefaultHost
	}
	if profile.SSH == nil {
		return host
	}
	image := r.catalog.OpenProfile(profile)
	defer image.Client.Close()
	route, err := image.Route(ctx)
	if err != nil {
		return host + " via " + profile.SSH.Host
	}
	return host + " via " + route.String()
}

// exposure is what the old key still means to another profile.
type exposure int

const (
	unrelated exposure = iota
	accepted
	lockedOut
	unknown
)

// exposureOf sends the old key only for a profile that has it.
func (r *Rotation) exposureOf(ctx context.Context, profile config.Profile) exposure {
	keys, err := r.freshKeys(ctx, profile)
	if err != nil {
		return unknown
	}
	if !slices.Contains(keys, r.oldKey) {
		return unrelated
	}
	image := r.catalog.OpenProfile(profile)
	defer image.Client.Close()
	if _, err := ping(ctx, image, r.oldKey); err == nil {
		return accepted
	} else if !isRejection(err) {
		return unknown
	}
	if _, err := image.Client.Ping(ctx); isRejection(err) {
		return lockedOut
	}
	return unrelated
}

func (r *Rotation) reportOnOtherImages(ctx context.Context, leaveOut []string) {
	ctx, cancel := context.WithTimeout(ctx, askOthersFor)
	defer cancel()
	exposures := make([]exposure, len(r.config.Profiles))
	var asking sync.WaitGroup
	for at, profile := range r.config.Profiles {
		if r.oldKey != "" && profile.HasKey() && !slices.Contains(r.report.Images, profile.Name) && !slices.Contains(leaveOut, profile.Name) {
			asking.Go(func() { exposures[at] = r.exposureOf(ctx, profile) })
		}
	}
	asking.Wait()
	names := map[exposure][]string{}
	for at, each := range exposures {
		names[each] = append(names[each], r.config.Profiles[at].Name)
	}
	if all := names[accepted]; all != nil {
		r.report.OldKey = all
		r.leaveToUser("The old key still works for " + strings.Join(all, ", ") + ": `clibridge rotate-key --each " + strings.Join(all, ",") + "` replaces it there.")
	}
	if all := names[unknown]; all != nil {
		r.leaveToUser("The old key may still work for " + strings.Join(all, ", ") + ", which could not be asked.")
	}
	if all := names[lockedOut]; all != nil {
		r.leaveToUser("Give the new key to " + strings.Join(all, ", ") + ", if that is the same image. It has the old key, and is refused.")
	}
}
