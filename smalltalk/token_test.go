package smalltalk_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"clibridge/internal/testrig"
	"clibridge/internal/wire"
)

func byteArray(text string) string {
	return "#(" + strings.Trim(fmt.Sprintf("%d", []byte(text)), "[]") + ") asByteArray"
}

func TestTokens(t *testing.T) {
	t.Parallel()
	onEach(t, dialects, func(t *testing.T, runtime testrig.Runtime) {
		image := testrig.StartImage(t, runtime, testrig.ImageOptions{Key: fullKey, ReadOnlyKey: readKey})
		for name, check := range map[string]func(server){
			"SHA-256 gives the published digests": checkSHA256,
			"HMAC gives the published codes":      checkHMAC,
			"a token lasts for one start":         checkTokenLastsForOneStart,
			"a personal key has its own rights":   checkPersonalKeys,
			"the last of a team gets in by token": checkTokensOfATeam,
			"a removal stops what was sent":       checkRemovalStopsWhatWasSent,
		} {
			t.Run(name, func(t *testing.T) { check(serverAt(t, runtime, image.Port, fullKey)) })
		}
	})
}

// The examples are those of FIPS 180-2, appendix B, and the empty message of NIST's test vectors.
func checkSHA256(s server) {
	digests := map[string]string{
		"":    "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
		"abc": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
		"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq": "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
	}
	// The padding changes around the end of a block.
	for _, size := range []int{55, 57, 63, 64, 65, 119, 120, 200} {
		text := strings.Repeat("\xff", size)
		sum := sha256.Sum256([]byte(text))
		digests[text] = hex.EncodeToString(sum[:])
	}
	for text, digest := range digests {
		s.evaluatesTo("CliBridgeText hex: (CliBridgeSha256 hash: "+byteArray(text)+")", "'"+digest+"'")
	}
}

// The cases are 1, 2 and 6 of RFC 4231.
func checkHMAC(s server) {
	for _, each := range [][3]string{
		{strings.Repeat("\x0b", 20), "Hi There", "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7"},
		{"Jefe", "what do ya want for nothing?", "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"},
		{strings.Repeat("\xaa", 131), "Test Using Larger Than Block-Size Key - Hash Key First", "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54"},
	} {
		s.evaluatesTo("CliBridgeText hex: (CliBridgeSha256 hmac: "+byteArray(each[1])+" key: "+byteArray(each[0])+")", "'"+each[2]+"'")
	}
}

func (s server) challenge() wire.Challenge {
	s.Helper()
	hello := data[wire.Server](s, s.ok("HELLO"))
	if !hello.Challenge.IsProvedBy(hello.Proof, s.key) {
		s.Fatalf("the server does not prove that it has the key: %+v", hello)
	}
	return hello.Challenge
}

func checkTokenLastsForOneStart(s server) {
	before := s.challenge()
	s.withKey(before.Token(fullKey)).evaluatesTo("3 + 4", "7")
	s.withKey(before.Token(readKey)).fails("READ_ONLY", "EVAL 1")
	s.withKey(before.Token("another")).fails("AUTH_FAILED", "PING")
	s.withKey(wire.Challenge{Port: before.Port + 1, Nonce: before.Nonce}.Token(fullKey)).fails("AUTH_FAILED", "PING")

	s.eval(fmt.Sprintf("CliBridge default stop. CliBridge startOn: %d", before.Port))
	refusal := s.withKey(before.Token(fullKey)).fails("AUTH_FAILED", "PING")
	if after := s.challenge(); after == before || !strings.Contains(refusal.Line, after.Nonce) {
		s.Errorf("the challenge was %v, and is %v; the refusal is %s", before, after, refusal.Line)
	}
}

func (s server) addPerson(name string, readOnly bool) server {
	s.Helper()
	key := "vw_" + wire.Digest(name)[:32]
	s.ok(fmt.Sprintf(`CALL SETACCESS {"action":"add","name":%q,"digest":%q,"readOnly":%t}`, name, wire.Digest(key), readOnly))
	return s.withKey(key)
}

func checkPersonalKeys(s server) {
	ana, bot := s.addPerson("Ana", false), s.addPerson("bot", true)
	ana.evaluatesTo("3 + 4", "7")
	ana.withKey(ana.challenge().Token(ana.key)).evaluatesTo("3 + 4", "7")
	bot.ok("CLASSES Object")
	bot.fails("READ_ONLY", "EVAL 1")
	s.withKey(wire.Digest(ana.key)).fails("AUTH_FAILED", "PING")
	for _, request := range []string{"CALL ACCESS", `CALL SETACCESS {"action":"remove","name":"bot"}`, `CALL SETKEY {"step":"add","key":"mine"}`} {
		ana.fails("REFUSED", request)
	}
	s.withKey(readKey).fails("REFUSED", "CALL ACCESS")
	s.fails("CONFLICT", fmt.Sprintf(`CALL SETACCESS {"action":"add","name":"ana","digest":%q}`, wire.Digest("another")))
	s.fails("BAD_REQUEST", fmt.Sprintf(`CALL SETACCESS {"action":"add","name":"a\nb write","digest":%q}`, wire.Digest("another")))
}

// The server makes the tokens a few at a time.
func checkTokensOfATeam(s server) {
	var last server
	for member := range 12 {
		last = s.addPerson(fmt.Sprint("member", member), false)
	}
	challenge := s.challenge()
	s.withKey(challenge.Token(last.key)).ok("PING")
	s.ok(`CALL SETACCESS {"action":"remove","name":"member11"}`)
	s.withKey(challenge.Token(last.key)).fails("AUTH_FAILED", "PING")
}

func checkRemovalStopsWhatWasSent(s server) {
	leaver := s.addPerson("leaver", false)
	s.eval("Smalltalk at: #Started put: 0")
	idle, running, arriving := leaver.session(), leaver.session(), leaver.session()
	arriving.write("AUTH:" + leaver.key + " EVAL Started := ")
	running.send(evalCall("Started := 1. Semaphore new wait", `,"timeoutMs":600000`))
	s.await("Started = 1")
	s.ok(`CALL SETACCESS {"action":"remove","name":"Leaver"}`)
	arriving.write("2\n")
	s.expect(idle.ask("PING"), "AUTH_FAILED")
	s.expect(running.read(), "CANCELLED")
	s.expect(arriving.read(), "AUTH_FAILED")
	s.evaluatesTo("Started", "1")
}
