package wire

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"clibridge/internal/lazy"
)

const (
	// HiddenKey stands for a key in everything that comes out of an image. Code that is written back gets the key again.
	HiddenKey = "[clibridge:hidden-key]"
	// A shorter key, or a shorter beginning of one, would be found in ordinary words.
	minHiddenKey = 8
)

// These find keys that this client does not hold: generated ones, whole or cut short, and those being set.
var (
	generatedKey    = lazy.Compile(`vw_[0-9a-fA-F]{32}`)
	cutGeneratedKey = lazy.Compile(`vw_[0-9a-fA-F]{1,31}(\.\.\.)|vw_[0-9a-fA-F]{8,31}(")`)
	keyBeingSet     = lazy.Compile(`((?:apiKey|readOnlyKey):\s*')(?:[^']|'')+`)
)

func (k *Key) secret() (string, bool) {
	key := k.current.Load()
	if key == nil || len(*key) < minHiddenKey {
		return "", false
	}
	return *key, true
}

// Hide takes the client's key out of code. [Key.Reveal] undoes it.
func (k *Key) Hide(code string) string {
	if key, ok := k.secret(); ok {
		return strings.ReplaceAll(code, key, HiddenKey)
	}
	return code
}

// Reveal puts the client's key back into code.
func (k *Key) Reveal(code string) string {
	if key, ok := k.secret(); ok {
		return strings.ReplaceAll(code, HiddenKey, key)
	}
	return code
}

// HideAll takes out whatever looks like a key as well, for text that never goes back to the image.
func (k *Key) HideAll(text string) string {
	text = generatedKey().ReplaceAllString(k.Hide(text), HiddenKey)
	if !strings.Contains(text, "Key:") {
		return text // The pattern has no fixed start, so it is slow on a large text.
	}
	return keyBeingSet().ReplaceAllString(text, "${1}"+HiddenKey)
}

// mayHoldKey reports text that may have a generated key, or set one.
func mayHoldKey(text string) bool {
	return strings.Contains(text, "vw_") || strings.Contains(text, "apiKey:") || strings.Contains(text, "readOnlyKey:")
}

// HideInReply takes keys out of a reply line, by the rule of [Command.CarriesCode].
func (k *Key) HideInReply(r Request, line []byte) []byte {
	// A print string has its quotes doubled.
	var spellings []string
	if key, ok := k.secret(); ok {
		spellings = []string{inJSON(key), inJSON(strings.ReplaceAll(key, "'", "''"))}
		line = replaceAll(line, inJSON(key))
	}
	begins := func(key string) bool { return bytes.Contains(line, []byte(key[:minHiddenKey])) }
	if (!bytes.Contains(line, []byte("vw_")) && !slices.ContainsFunc(spellings, begins)) || carriesCode(r, line) {
		return line
	}
	line = generatedKey().ReplaceAll(line, []byte(HiddenKey))
	line = cutGeneratedKey().ReplaceAll(line, []byte(HiddenKey+"$1$2"))
	for _, key := range spellings {
		line = hideCut(replaceAll(line, key), key)
	}
	return line
}

// carriesCode is false of a refusal, which prints objects, except for a conflict, which gives the present code.
func carriesCode(r Request, line []byte) bool {
	row, _ := lookUp(r.Name, r.Form)
	var head struct{ Status, Code string }
	_ = json.Unmarshal(line, &head) // What is not JSON is the original server's, and its refusals print no objects.
	return row.CarriesCode && (head.Status != "error" || head.Code == Conflict)
}

func inJSON(text string) string {
	quoted := EncodeJSON(text)
	return quoted[1 : len(quoted)-1]
}

func replaceAll(line []byte, key string) []byte {
	if !bytes.Contains(line, []byte(key)) {
		return line // Spares a large reply its copy.
	}
	return bytes.ReplaceAll(line, []byte(key), []byte(HiddenKey))
}

// hideCut takes out the beginning of a key where a text was cut inside it: before "..." or, if it is too long
// for a name to begin so by chance, at the end of the string.
func hideCut(line []byte, key string) []byte {
	var hidden []byte
	for {
		at := bytes.Index(line, []byte(key[:minHiddenKey]))
		if at < 0 {
			return append(hidden, line...)
		}
		length := minHiddenKey
		for length < len(key) && at+length < len(line) && line[at+length] == key[length] {
			length++
		}
		// The dots of the cut may have been taken for a part of the key.
		if withoutDots := len(bytes.TrimRight(line[at:at+length], ".")); withoutDots > 0 && bytes.HasPrefix(line[at+withoutDots:], []byte("...")) {
			length = withoutDots
		}
		rest := line[at+length:]
		endsString := length >= 2*minHiddenKey && bytes.HasPrefix(rest, []byte(`"`)) && line[at+length-1] != '\\'
		if endsString || bytes.HasPrefix(rest, []byte("...")) {
			hidden = append(append(hidden, line[:at]...), HiddenKey...)
		} else {
			hidden = append(hidden, line[:at+length]...)
		}
		line = line[at+length:]
	}
}
