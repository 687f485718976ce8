package integration

import (
	"regexp"
	"testing"

	"clibridge/internal/testrig"
)

// The original vwcli takes an error's text from the last "message" on the line.
func TestLastMessageOfAnErrorIsTheWholeOne(t *testing.T) {
	t.Parallel()
	image, lastMessage := startBank(t, testrig.GNU), regexp.MustCompile(`.*"message":"([^"]*)"`)
	for _, request := range []string{"EVAL 1/0", "EVAL nil foo", "EVAL 3 + (", "EVAL64 " + encoded("self halt")} {
		reply := ask(t, image.Addr, "AUTH:"+imageKey+" "+request+"\n")
		output{t, request, lastMessage.FindStringSubmatch(reply.text)[1]}.has("Evaluation error: ")
	}
}
