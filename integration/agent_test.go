package integration

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/internal/testrig"
)

// agent is an MCP client with its own server process.
type agent struct {
	*process
	client *client.Client
	input  io.Closer
}

func (u *user) startAgent(args ...string) *agent {
	return u.startServer(append([]string{"mcp"}, args...)...)
}

func (u *user) startServer(args ...string) *agent {
	u.t.Helper()
	command := u.command(context.Background(), args...)
	input := must(command.StdinPipe())
	fromServer, serverOutput, err := os.Pipe()
	check(u.t, err)
	defer serverOutput.Close()
	command.Stdout = serverOutput
	a := &agent{process: launch(u.t, command, &transcript{}), client: client.NewClient(transport.NewIO(fromServer, input, nil)), input: input}
	u.t.Cleanup(func() { _, _ = a.client.Close(), fromServer.Close() })
	check(u.t, a.client.Start(u.t.Context()))
	_, err = a.client.Initialize(u.t.Context(), mcp.InitializeRequest{})
	check(u.t, err)
	return a
}

// in gives the same agent to a subtest, so that topics can share an image.
func (a agent) in(t *testing.T) *agent {
	process := *a.process
	process.t, a.process = t, &process
	return &a
}

func (a *agent) try(ctx context.Context, tool, arguments string) (text string, failed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result, err := a.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}})
	if err != nil {
		return "", false, err
	}
	for _, part := range result.Content {
		text += part.(mcp.TextContent).Text
	}
	return text, result.IsError, nil
}

func (a *agent) expect(failure bool, tool, arguments string) output {
	a.t.Helper()
	text, failed, err := a.try(a.t.Context(), tool, arguments)
	if err != nil || failed != failure {
		a.t.Fatalf("%s %.300s: isError is %v (%v)\n%.3000s", tool, arguments, failed, err, text)
	}
	return output{a.t, tool + " " + arguments[:min(300, len(arguments))], text}
}

func (a *agent) call(tool, arguments string) output {
	a.t.Helper()
	return a.expect(false, tool, arguments)
}

func (a *agent) refused(tool, arguments string) output {
	a.t.Helper()
	return a.expect(true, tool, arguments)
}

func quoted(text string) string { return string(must(json.Marshal(text))) }

func evaluation(expression string) string { return `{"expression":` + quoted(expression) + `}` }

func (a *agent) eval(expression string) output {
	a.t.Helper()
	return a.call("eval_smalltalk", evaluation(expression))
}

func (a *agent) toolNames() []string {
	var names []string
	for _, tool := range must(a.client.ListTools(a.t.Context(), mcp.ListToolsRequest{})).Tools {
		names = append(names, tool.Name)
	}
	return names
}

func eachRuntime(t *testing.T, test func(*testing.T, testrig.Runtime), runtimes ...testrig.Runtime) {
	t.Parallel()
	for _, runtime := range runtimes {
		t.Run(string(runtime), func(t *testing.T) {
			t.Parallel()
			test(t, runtime)
		})
	}
}
