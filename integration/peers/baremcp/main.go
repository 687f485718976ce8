// Command baremcp is the least that an mcp-go server can be, as the benchmarks' yardstick.
package main

import (
	"context"
	"log"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	bare := server.NewMCPServer("bare", "1")
	bare.AddTool(mcp.NewTool("ping"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText("pong"), nil
	})
	if err := server.ServeStdio(bare); err != nil {
		log.Fatal(err)
	}
}
