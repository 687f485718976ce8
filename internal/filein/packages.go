package filein

import (
	"regexp"
	"slices"
	"strings"
)

// Packages tells which names a package's name or pattern stands for, by the image's own rule, so that it also holds for
// those that the image does not have.
type Packages struct {
	pattern string
	// wildcard is nil if the image has a package of that very name.
	wildcard *regexp.Regexp
}

// NewPackages takes the packages that the image has found for a pattern.
func NewPackages(pattern string, found []string) Packages {
	packages := Packages{pattern: strings.ToLower(pattern)}
	if !slices.ContainsFunc(found, func(name string) bool { return strings.EqualFold(name, pattern) }) {
		if !strings.Contains(pattern, "*") {
			pattern += "*"
		}
		packages.wildcard = regexp.MustCompile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*") + "$")
	}
	return packages
}

// Has takes a package or a class category.
func (p Packages) Has(name string) bool {
	return name != "" && (strings.ToLower(name) == p.pattern || (p.wildcard != nil && p.wildcard.MatchString(name)))
}

// isOrIsPartOf is true of Bank and Bank-Reports for the pattern Bank, but not of Banking.
func (p Packages) isOrIsPartOf(name string) bool {
	return strings.HasPrefix(strings.ToLower(name)+"-", strings.TrimRight(p.pattern, "*-")+"-")
}

// hasProtocol takes one such as *bank-reports.
func (p Packages) hasProtocol(protocol string) bool {
	name, isExtension := strings.CutPrefix(protocol, "*")
	return isExtension && (p.Has(name) || p.isOrIsPartOf(name))
}
