// Package tunnel reaches TCP ports through SSH, in Go, the way the user's ssh would.
//
// [Resolve] turns a host name into a [Route] of hops, reading ssh_config as OpenSSH does. A [Pool] logs in to each hop
// on first use, shares logins between routes that begin alike, notices dead links and logs in again. [Listen] and
// [Forward] put a local port in front of it. With [Options].Holder, a login can outlive the process that made it.
//
// A failure is an [*Error], which names the hop and the stage, or a [*ConfigError]. Both have a Hint with the fix.
// Nothing that is written to a connection is ever sent twice: whether to repeat a request is the caller's decision.
package tunnel
