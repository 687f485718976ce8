package mcpserver_test

import (
	"context"
	"log"
	"os"
	"strings"

	"clibridge/mcpserver"
)

// A program would pass os.Stdin, where this example passes one request.
func ExampleNew() {
	server := mcpserver.New(mcpserver.Options{ConfigFile: "testdata/config.toml", ReadOnly: true})
	defer server.Close()

	request := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_images"}}`)
	if err := server.Serve(context.Background(), request, os.Stdout); err != nil {
		log.Print(err)
	}
	// Output:
	// {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"development: 127.0.0.1:9999 (no key, read-only, default)"}]}}
}
