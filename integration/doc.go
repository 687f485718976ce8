// Package integration drives the built binary against real SSH servers, real Smalltalk images and real MCP clients.
// It has only tests and benchmarks.
package integration
