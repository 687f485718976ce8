package original

import (
	"encoding/json"
	"testing"

	"clibridge/internal/wire"
)

// FuzzReply holds that no reply crashes the decoder, and that mending leaves valid JSON as it is.
func FuzzReply(f *testing.F) {
	for _, seed := range []string{`{"data":{"value":(1/3)},"status":"ok"}`, "{\"message\":\"\x01\xe9\\\"\",\"status\":\"error\"}", `{"a":1.5 , "b":[true]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if reply, err := decodeReply(wire.Line{Text: text, End: '\n'}); (reply == nil) == (err == nil) {
			t.Fatalf("%q gave %v and %v", text, reply, err)
		}
		if mended := repairJSON(text); json.Valid(text) && string(mended) != string(text) {
			t.Fatalf("%q became %q", text, mended)
		}
	})
}
