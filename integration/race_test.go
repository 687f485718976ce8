//go:build race

package integration

func init() { buildFlags = []string{"-race"} }
