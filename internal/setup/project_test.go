package setup

import "testing"

func TestOnlyOurEntryChangesInAProjectFile(t *testing.T) {
	for before, want := range map[string]string{
		"{}\n": "{\n  \"mcpServers\": {\n    \"vw\": {\"a\":1}\n  }\n}\n",
		"{\r\n\t\"mcpServers\": {\r\n\t\t\"z\" : 1.50\r\n\t}\r\n}": "{\r\n\t\"mcpServers\": {\r\n\t\t\"z\" : 1.50,\r\n\t\t\"vw\": {\"a\":1}\r\n\t}\r\n}",
		`{"mcpServers":{"vw":1,"vw":  2 , "b":"a&b"}}`:             `{"mcpServers":{"vw":1,"vw":  {"a":1} , "b":"a&b"}}`,
		`{"mcpServers":null}`:                                      "",
		`null`:                                                     "",
	} {
		if got, err := withServer(before, "vw", `{"a":1}`); got != want || (err != nil) != (want == "") {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}
