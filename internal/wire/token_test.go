package wire

import (
	"context"
	"log/slog"
	"strconv"
	"testing"
	"time"
)

func TestRestartsDuringARequestDoNotMakeTheKeyWrong(t *testing.T) {
	for _, each := range []struct {
		key      string
		restarts int
		want     string
	}{{"right", 1, ""}, {"right", 3, ""}, {"right", 100, Unreachable}, {"wrong", 3, AuthFailed}} {
		client := &Client{Key: NewKey(func(context.Context) (string, error) { return each.key, nil }), Timeout: time.Minute, Logger: slog.New(slog.DiscardHandler)}
		_ = client.Key.Server.save(Challenge{Port: 9, Nonce: "0"})
		starts := 0
		reply, err := client.Exchange(t.Context(), func(_, _ context.Context, _ Request, token string) (*Reply, error) {
			starts = min(starts+1, each.restarts)
			present := Challenge{Port: 9, Nonce: strconv.Itoa(starts)}
			text := `{"status":"error","code":"AUTH_FAILED","message":"Invalid API key","challenge":` + EncodeJSON(present) + "}"
			if token == present.Token("right") {
				text = `{"status":"ok","data":7}`
			}
			return DecodeReply(Line{Text: []byte(text)}, []byte(text))
		}, Call("EVAL", struct{}{}))
		if err == nil {
			err = reply.Err()
		}
		if CodeOf(err) != each.want {
			t.Errorf("%+v: got %v", each, err)
		}
	}
}
