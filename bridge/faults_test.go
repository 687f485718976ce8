package bridge

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

const (
	pong  = `{"status":"ok","data":"pong"}` + "\n"
	seven = `{"status":"ok","data":{"result":"7","class":"SmallInteger"}}` + "\n"
)

func TestReadIsRetried(t *testing.T) {
	peer := startFaultyPeer(t, func(_ string, count int, _ net.Conn) string {
		return []string{"", `{"status":"ok","da`, `{"status":"error","code":"BUSY","message":"busy"}` + "\n", pong}[count-1]
	})
	if server := must(clientOf(t, peer.addr).Ping(t.Context())); server.Image != "one" || len(peer.received()) != 4 {
		t.Fatalf("got %+v after %q", server, peer.received())
	}
}

func TestChangeIsSentOnce(t *testing.T) {
	for name, reply := range map[string]string{"closed": "", "torn": `{"status":"ok","da`, "garbage": "SSH-2.0-OpenSSH\n"} {
		t.Run(name, func(t *testing.T) {
			var recorder memoryRecorder
			peer := startFaultyPeer(t, func(string, int, net.Conn) string { return reply })
			_, err := clientOf(t, peer.addr, recorder.attach).Eval(t.Context(), "Counter increment", Job{})
			wantCode(t, err, CodeOutcomeUnknown, "outcome unknown")
			if len(peer.received()) != 1 || recorder.outcomes[0].Status != code.StatusUnknown {
				t.Fatalf("sent %q, recorded %+v", peer.received(), recorder.outcomes)
			}
		})
	}
}

func TestChangeThatCouldNotLeaveSaysSo(t *testing.T) {
	var recorder memoryRecorder
	cause := errors.New("no route")
	client := clientOf(t, "", recorder.attach, func(config *Config) {
		config.Dial = func(context.Context) (net.Conn, error) { return nil, cause }
	})
	_, err := client.Eval(t.Context(), "1", Job{})
	wantCode(t, err, CodeUnreachable)
	if !errors.Is(err, cause) || recorder.outcomes[0].Status != code.StatusNotSent {
		t.Fatalf("got %v, recorded %+v", err, recorder.outcomes)
	}
}

func TestNothingIsSentWithoutARecord(t *testing.T) {
	recorder := memoryRecorder{broken: errors.New("disk full")}
	peer := startFaultyPeer(t, func(string, int, net.Conn) string { return seven })
	_, err := clientOf(t, peer.addr, recorder.attach).Eval(t.Context(), "1", Job{})
	wantCode(t, err, CodeRefused, "disk full")
	if len(peer.received()) > 0 {
		t.Fatalf("sent %q", peer.received())
	}
}

func TestSilenceEndsWithTimeoutOrContext(t *testing.T) {
	peer := startFaultyPeer(t, func(string, int, net.Conn) string { <-t.Context().Done(); return "" })
	_, err := clientOf(t, peer.addr, func(config *Config) { config.Timeout = 100 * time.Millisecond }).Ping(t.Context())
	wantCode(t, err, CodeUnreachable, "timed out")
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := clientOf(t, peer.addr).Ping(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestSizeLimits(t *testing.T) {
	peer := startFaultyPeer(t, func(_ string, _ int, socket net.Conn) string {
		for chunk := []byte(strings.Repeat("x", 1<<16)); ; {
			if _, err := socket.Write(chunk); err != nil {
				return ""
			}
		}
	})
	client := clientOf(t, peer.addr)
	_, err := client.Classes(t.Context(), "", "", Page{})
	wantCode(t, err, CodeTooLarge, "16 MiB")
	_, err = client.Eval(t.Context(), strings.Repeat("1", MaxRequest), Job{})
	wantCode(t, err, CodeTooLarge, "4 MiB")
	if len(peer.received()) != 1 {
		t.Fatalf("%d requests", len(peer.received()))
	}
}

func TestKeyIsReadAgainOnce(t *testing.T) {
	peer := startFaultyPeer(t, func(line string, _ int, _ net.Conn) string {
		if strings.HasPrefix(line, "AUTH:second ") {
			return seven
		}
		return `{"status":"error","code":"AUTH_FAILED","message":"Invalid API key"}` + "\n"
	})
	keys := func(keys ...string) func(*Config) {
		return func(config *Config) {
			config.Key = func(context.Context) (string, error) {
				key := keys[0]
				keys = keys[1:]
				return key, nil
			}
		}
	}
	client := clientOf(t, peer.addr, keys("first", "second"))
	for range 2 {
		must(client.Eval(t.Context(), "3 + 4", Job{}))
	}
	_, err := clientOf(t, peer.addr, keys("wrong", "wrong")).Eval(t.Context(), "3 + 4", Job{})
	wantCode(t, err, CodeAuthFailed)
	if len(peer.received()) != 4 {
		t.Fatalf("sent %q", peer.received())
	}
}

func TestKeysStayOutOfResultsAndRecords(t *testing.T) {
	const generated = "vw_0123456789abcdef0123456789abcdef"
	var recorder memoryRecorder
	peer := startFaultyPeer(t, func(string, int, net.Conn) string {
		return `{"status":"ok","data":{"result":"` + testKey + " " + generated + `","class":"String"}}` + "\n"
	})
	value := must(clientOf(t, peer.addr, recorder.attach).Eval(t.Context(), "'"+testKey+"'. CliBridge apiKey: 'it''s new'. 1", Job{}))
	if want := wire.HiddenKey + " " + wire.HiddenKey; value.Result != want {
		t.Errorf("the result is %q", value.Result)
	}
	if want := "'" + wire.HiddenKey + "'. CliBridge apiKey: '" + wire.HiddenKey + "'. 1"; recorder.entries[0].Text != want {
		t.Errorf("recorded %q", recorder.entries[0].Text)
	}
}

func TestReadOnlyAllowsOnlyWhatIsListed(t *testing.T) {
	var recorder memoryRecorder
	peer := startFaultyPeer(t, func(string, int, net.Conn) string { return pong })
	client := clientOf(t, peer.addr, recorder.attach, func(config *Config) { config.ReadOnly = true })
	refused := []string{
		"EVAL 1", "eval 1", " EVAL 1", "AUTH:x EVAL 1", "EVAL64 MQ==", "EDIT A b instance Yg==", "UNDO A b", "DELETE A", "CREATECLASS e30=",
		"COMMENT A eA==", "COMMENT A ", "COMMENT  A", `CALL EVAL {"expression":"1"}`, "call  inspect {}", "CALL TESTS", "CALL APPLY {}", "CALL SETCOMMENT {}",
		`CALL COMMENT {"comment":"x"}`, "CALL DELETECLASS {}", "CALL CANCEL {}", "CALL CALL PING", "FUTURE", "CALL FUTURE", "DIGEST",
	}
	for _, line := range refused {
		if _, err := client.Forward(t.Context(), must(wire.ParseRequest(line))); CodeOf(err) != CodeReadOnly {
			t.Errorf("%q: got %v", line, err)
		}
	}
	if len(peer.received()) > 0 || len(recorder.outcomes) != len(refused)-1 || recorder.outcomes[0].Status != code.StatusRefused {
		t.Fatalf("sent %q, recorded %+v", peer.received(), recorder.outcomes)
	}
	for _, line := range []string{"ping", "COMMENT A", "CALL DIGEST {}", "AUTH:theirs SOURCE A b"} {
		must(client.Forward(t.Context(), must(wire.ParseRequest(line))))
	}
	if last := peer.received()[3]; last != "AUTH:"+testKey+" SOURCE A b" {
		t.Fatalf("sent %q", last)
	}
}

func TestCommandThatLacksItsRowOrItsRecordIsNotSent(t *testing.T) {
	peer := startFaultyPeer(t, func(string, int, net.Conn) string { return pong })
	client := clientOf(t, peer.addr)
	for _, name := range []string{"FORGOTTEN", "EVAL", "EDIT"} {
		_, err := client.read(t.Context(), wire.Call(name, noArguments{}))
		wantCode(t, err, CodeRefused, name, "table of wire commands")
	}
	for _, name := range []string{"FORGOTTEN", "EDIT"} {
		_, err := client.run(t.Context(), wire.Call(name, noArguments{}), "", Job{}, nil)
		wantCode(t, err, CodeRefused, name, "table of wire commands")
	}
	if len(peer.received()) > 0 {
		t.Fatalf("sent %q", peer.received())
	}
}

func TestCommandThatTheServerLacksAsksForAnUpgrade(t *testing.T) {
	peer := startFaultyPeer(t, func(string, int, net.Conn) string {
		return `{"status":"error","code":"UNKNOWN_COMMAND","message":"Unknown command: ERRORS"}` + "\n"
	})
	_, err := clientOf(t, peer.addr).RecentErrors(t.Context(), Page{})
	wantCode(t, err, CodeUnsupported, "needs an upgrade", "ERRORS")
}
