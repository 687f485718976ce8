package mcpserver

import (
	"regexp"
	"strings"
	"testing"
)

func TestPromptsAreListedAndFilledIn(t *testing.T) {
	p := startPeer(t, "[images.one]\n")
	p.send(1, "prompts/list", modernMeta)
	p.expect(`"name":"promote","title":"Promote a fix"`)
	p.send(2, "prompts/get", modernMeta, `"name":"promote","arguments":{"to":"prod-1, {ids}"}`)
	p.expect(`From: the default image\nTo: prod-1, {ids}\nChanges: list them`)
	p.send(3, "prompts/get", modernMeta, `"name":"promote"`)
	p.expect("needs the argument to")
}

func TestPromptsNameOnlyWhatExists(t *testing.T) {
	known := map[string]bool{}
	for _, tool := range tools() {
		known[tool.Name] = true
		for _, argument := range tool.Arguments {
			known[argument.Name] = true
		}
	}
	for _, each := range prompts {
		text := each.text
		for _, argument := range each.arguments {
			if !strings.Contains(text, "{"+argument.name+"}") {
				t.Errorf("%s does not use its argument %s", each.name, argument.name)
			}
			text = strings.ReplaceAll(text, "{"+argument.name+"}", "")
		}
		for _, name := range regexp.MustCompile(`\w+_\w+|\{\w+\}`).FindAllString(text, -1) {
			if !known[name] {
				t.Errorf("%s names %s, which is no tool or argument", each.name, name)
			}
		}
	}
}
