package wire

import (
	"context"
	"log/slog"
	"maps"
	"net"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

func TestTableAgreesWithTheServer(t *testing.T) {
	image := testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{})
	sessions := NewSessions(&Client{
		Dial: func(ctx context.Context) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", image.Addr)
		},
		Key: NewKey(nil), Timeout: time.Minute, Logger: slog.New(slog.DiscardHandler),
	})
	defer sessions.Close()
	hello, err := Data[struct{ Commands, PlainCommands map[string]string }](sessions.Send(t.Context(), Request{Name: "HELLO", Form: Plain}))
	if err != nil {
		t.Fatal(err)
	}
	for form, listed := range map[Form]map[string]string{Named: hello.Commands, Plain: hello.PlainCommands} {
		inGo := map[string]string{}
		for _, row := range commands {
			if row.Forms&form != 0 {
				inGo[row.Name] = "write"
				if (Request{Name: row.Name, Form: form}).Access() == Read {
					inGo[row.Name] = "read"
				}
			}
		}
		both := maps.Clone(inGo)
		maps.Copy(both, listed)
		for name := range both {
			if inGo[name] != listed[name] {
				t.Errorf("%s is %q in internal/wire/commands.go, and %q in the server's table", name, inGo[name], listed[name])
			}
		}
	}
}

func TestIncompleteRowIsInvalid(t *testing.T) {
	whole := Command{Name: "NEW", Forms: Named, Access: Read}
	for name, table := range map[string][]Command{
		"no access": {{Name: "NEW", Forms: Named}}, "no form": {{Name: "NEW", Access: Read}}, "two rows": {whole, whole},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("the table was accepted")
				}
			}()
			mustBeValid(table)
		})
	}
}
