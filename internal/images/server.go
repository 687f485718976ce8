package images

import (
	"fmt"

	"clibridge/bridge"
)

const originalAdvice = "it listens on all interfaces, starts with no key from -clibridge, keeps a guessable key where others can read it, " +
	"and takes a wrong class name for a similar one. An upgrade fixes these: file in what `clibridge smalltalk --dialect visualworks` prints"

// DescribeServer says in a few words what runs in an image.
func DescribeServer(server bridge.Server) string {
	if server.Original {
		return "the original CLI Bridge server"
	}
	description := fmt.Sprintf("%s %s, protocol %d", server.Dialect, server.Version, server.Protocol)
	if server.ReadOnly {
		description += ", read-only key"
	}
	return description
}

// UpgradeAdvice says why a server should be replaced, or is empty.
func UpgradeAdvice(server bridge.Server) string {
	if server.Original {
		return originalAdvice
	}
	return ""
}
