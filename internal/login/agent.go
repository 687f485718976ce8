package login

import (
	"context"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// agentListing is a request for an agent's keys. An agent that a person has to unlock takes long to answer it.
type agentListing struct {
	done  context.Context
	keys  []identity
	err   error
	close context.CancelFunc // ends the connection, through which the keys also sign
}

func listAgent(ctx context.Context, socket string, binding *sessionBinding) *agentListing {
	done, finish := context.WithCancel(context.Background())
	listing := &agentListing{done: done}
	ctx, listing.close = context.WithCancel(ctx)
	go func() {
		defer finish()
		if socket != "" {
			listing.keys, listing.err = agentKeys(ctx, socket, binding)
		}
	}()
	return listing
}

func agentKeys(ctx context.Context, socket string, binding *sessionBinding) (keys []identity, err error) {
	conn, err := dialAgent(ctx, socket)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	client := agent.NewClient(conn)
	if binding != nil {
		_, _ = client.Extension("session-bind@openssh.com", ssh.Marshal(binding)) // An agent that lacks it has no such keys.
	}
	signers, err := client.Signers()
	for _, signer := range signers {
		if public, err := ssh.ParsePublicKey(signer.PublicKey().Marshal()); err == nil {
			keys = append(keys, identity{source: "the agent's " + describeKey(public), public: public, signer: signer, inAgent: true})
		}
	}
	return keys, err
}

// wait reports whether the request has ended within the limit.
func (l *agentListing) wait(limit time.Duration) bool {
	select {
	case <-l.done.Done():
	case <-time.After(limit):
	}
	return l.done.Err() != nil
}
