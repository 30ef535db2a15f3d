package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentbench/internal/task"
)

// A Client calls a Session's tools over MCP, as any agent would.
type Client struct {
	session   *mcp.ClientSession
	transport *http.Transport
}

// DialFrom connects to the tools of the staging folder runDir. If the task has
// none, the error wraps fs.ErrNotExist.
func DialFrom(ctx context.Context, runDir string) (*Client, error) {
	var endpoint Endpoint
	data, err := os.ReadFile(filepath.Join(runDir, EndpointFile))
	if err == nil {
		err = json.Unmarshal(data, &endpoint)
	}
	if err != nil {
		return nil, err
	}
	return Dial(ctx, endpoint.URL)
}

// Dial connects to the MCP endpoint at url, through no proxy.
func Dial(ctx context.Context, url string) (*Client, error) {
	direct := &http.Transport{}
	session, err := mcp.NewClient(identity(), nil).Connect(ctx, &mcp.StreamableClientTransport{
		Endpoint:             url,
		HTTPClient:           &http.Client{Transport: direct},
		DisableStandaloneSSE: true,
	}, nil)
	if err != nil {
		direct.CloseIdleConnections()
		return nil, fmt.Errorf("connect to the tools: %w", err)
	}
	return &Client{session: session, transport: direct}, nil
}

// Call is a task.Desk's Call.
func (c *Client) Call(ctx context.Context, tool string, args task.Args) (json.RawMessage, error) {
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return nil, fmt.Errorf("call %s: %w", tool, err)
	}
	content, err := encodeObject(result.StructuredContent)
	if err != nil {
		return nil, fmt.Errorf("read the result of %s: %w", tool, err)
	}
	if !result.IsError {
		return content, nil
	}
	var failed failure
	if err := json.Unmarshal(content, &failed); err != nil {
		return nil, fmt.Errorf("read the failure of %s: %w", tool, err)
	}
	return failed.Result, &task.ToolError{Status: failed.Status, Message: failed.Error}
}

// Close ends the connection.
func (c *Client) Close() error {
	defer c.transport.CloseIdleConnections()
	return c.session.Close()
}
