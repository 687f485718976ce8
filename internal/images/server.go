package images

import (
	"cmp"
	"fmt"
	"slices"

	"clibridge/bridge"
	"clibridge/internal/wire"
	"clibridge/smalltalk"
)

// DescribeServer says in a few words what runs in an image.
func DescribeServer(server bridge.Server) string {
	description := cmp.Or(server.Quirks.Name, fmt.Sprintf("%s %s, protocol %d", server.Dialect, server.Version, server.Protocol))
	if server.ReadOnly {
		description += ", read-only key"
	}
	return description
}

// Age says how a server compares with the one that this build carries.
type Age string

// The ages of a server.
const (
	Current Age = "current"
	// Outdated is also said of another build with the same commands, because builds have no order.
	Outdated Age = "out of date"
	// Newer is a server with commands or a dialect that this build does not know.
	Newer Age = "newer than this clibridge"
)

// AgeOf compares a server with this build's.
func AgeOf(server bridge.Server) Age {
	build, err := smalltalk.Build(smalltalk.Dialect(server.Dialect))
	isUnknown := func(name string) bool { return !wire.Request{Name: name, Form: wire.Named}.InTable() }
	switch {
	case err != nil || slices.ContainsFunc(server.Commands, isUnknown):
		return Newer
	case server.Build != build:
		return Outdated
	}
	return Current
}

// UpgradeAdvice says why a server or this program should be replaced, or is empty.
func UpgradeAdvice(image string, server bridge.Server) string {
	upgrade := "`clibridge upgrade " + image + "` replaces it"
	switch age := AgeOf(server); {
	case server.Quirks.Faults != "":
		return "the server is out of date: " + server.Quirks.Faults + ". An upgrade fixes these: " + upgrade
	case age == Outdated:
		return "the server is out of date: " + upgrade
	case age == Newer:
		return "the server is " + string(Newer) + ", which cannot use all of it"
	}
	return ""
}
