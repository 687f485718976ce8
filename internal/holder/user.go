package holder

import (
	"context"
	"time"

	"clibridge/internal/splice"
)

// user is the holder's side of an [Attachment].
type user struct {
	route   *sharedRoute
	login   Login
	ctx     context.Context // ends when the process lets go, or the route is dropped
	keepFor time.Duration
}

func (u *user) serve(conn *Conn, asked request) {
	var data []byte
	var err error
	switch {
	case asked.Open != "":
		u.relay(conn, asked.Open)
		return
	case asked.OpenAhead != "":
		u.openAhead(asked.OpenAhead)
	case asked.File != nil:
		data, err = u.useFile(*asked.File)
	case asked.Verify:
		err = u.login.Verify()
	default:
		err = u.login.Err()
	}
	u.reply(conn, data, err)
}

// reply reports whether the caller has been told of a success.
func (u *user) reply(conn *Conn, data []byte, err error) bool {
	if u.ctx.Err() != nil {
		err = context.Cause(u.ctx)
	}
	message := replyWith(err)
	message.Data = data
	return send(conn, message) == nil && err == nil
}

// relay copies between the caller and a channel. It never writes anything of its own to the channel, nor anything twice.
func (u *user) relay(conn *Conn, address string) {
	far := u.takeReady(address)
	if far == nil {
		var err error
		if far, err = u.login.Dial(u.ctx, address); err != nil {
			u.reply(conn, nil, err)
			return
		}
	}
	defer far.Close()
	if u.reply(conn, nil, nil) {
		splice.Join(u.ctx, conn, far) // The caller asks what has become of the login.
	}
}
