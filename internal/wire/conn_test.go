package wire

import (
	"bufio"
	"strings"
	"testing"
	"testing/iotest"
)

func TestReadLineTakesEveryLineEnd(t *testing.T) {
	reader := bufio.NewReader(iotest.OneByteReader(strings.NewReader("a\rb\n\r\nc\r\nd")))
	var got []string
	for next, err := ReadLine(reader, 1); err == nil; next, err = ReadLine(reader, 1) {
		got = append(got, string(next.Text)+string(rune(next.End)))
	}
	if strings.Join(got, "|") != "a\r|b\n|c\r|d\x00" {
		t.Fatalf("got %q", got)
	}
}
