package upgrade

import (
	"context"
	"net"

	"clibridge/bridge"
)

// mainClient is a new client for each request, so that nothing is known of the server that answered before.
func (u *Upgrader) mainClient() *bridge.Client {
	dial := func(ctx context.Context) (net.Conn, error) { return u.Target.Dial(ctx, u.Target.Port) }
	client := u.newClient(dial, u.Target.Keys...)
	client.RememberServerIn(u.Target.KnownServerFile)
	return client.WithRecorder(u.Signer)
}

func (u *Upgrader) dialTrial(ctx context.Context) (net.Conn, error) {
	return u.Target.Dial(ctx, u.trialPort)
}

func (u *Upgrader) trialClient() *bridge.Client {
	return u.newClient(u.dialTrial, u.trialKey)
}

func (u *Upgrader) newClient(dial func(context.Context) (net.Conn, error), keys ...string) *bridge.Client {
	reads := -1
	readKey := func(context.Context) (string, error) {
		reads++
		return keys[reads%len(keys)], nil
	}
	return bridge.New(bridge.Config{Dial: dial, Key: readKey, Timeout: u.Target.Timeout})
}

func (u *Upgrader) ping(ctx context.Context) (bridge.Server, error) {
	client := u.mainClient()
	defer client.Close()
	return client.Ping(ctx)
}

// evaluate gives the result's print string, and closes the client.
func (u *Upgrader) evaluate(ctx context.Context, client *bridge.Client, expression string) (string, error) {
	defer client.Close()
	value, err := client.Eval(ctx, expression, bridge.Job{Timeout: max(u.Target.Timeout, longStep)})
	return value.Result, err
}
