package proxy

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	withSession = "2025-11-25"
	sessionless = "2026-07-28"
)

// An sdkServer is a real MCP server, with a page for each tool.
type sdkServer struct {
	*mcp.Server
	waiting, cancelled chan struct{}
}

func newSDKServer(t *testing.T) *sdkServer {
	s := &sdkServer{mcp.NewServer(&mcp.Implementation{Name: "server"}, &mcp.ServerOptions{PageSize: 1}), make(chan struct{}), make(chan struct{})}
	schema := objectOf([]byte(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`))
	add := func(name string, run func(context.Context, *mcp.CallToolRequest) string) {
		tool := &mcp.Tool{Name: name, InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "echo"}}
		s.AddTool(tool, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: run(ctx, r)}}}, nil
		})
	}
	add("echo", func(_ context.Context, r *mcp.CallToolRequest) string { return string(r.Params.Arguments) })
	add("blocked", func(context.Context, *mcp.CallToolRequest) string {
		t.Error("a blocked tool ran")
		return ""
	})
	add("wait", func(ctx context.Context, r *mcp.CallToolRequest) string {
		_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1})
		<-ctx.Done()
		close(s.cancelled)
		return ""
	})
	// The SDK asks with a request of its own in a session, and otherwise pauses the call.
	s.AddTool(&mcp.Tool{Name: "ask", InputSchema: schema}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if answer, ok := r.Params.InputResponses["sure"].(*mcp.ElicitResult); ok {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer.Action}}}, nil
		}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"sure": &mcp.ElicitParams{Message: "Sure?"}}}, nil
	})
	s.AddResource(&mcp.Resource{Name: "note", URI: "notes://one"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "a note"}}}, nil
	})
	return s
}

func (s *sdkServer) onPipes(t *testing.T, _ string) Server {
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	go func() { _ = s.Run(t.Context(), &mcp.IOTransport{Reader: in, Writer: out}) }()
	return OverPipes(toServer, fromServer)
}

func (s *sdkServer) onHTTP(t *testing.T, version string) Server {
	options := &mcp.StreamableHTTPOptions{Stateless: version == sessionless, PropagateRequestCancellation: true}
	return loopback(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.Server }, options).ServeHTTP)
}

// loopback checks that each request has the user's header.
func loopback(t *testing.T, handler http.HandlerFunc) Server {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token" {
			t.Errorf("a %s lacks the header", r.Method)
		}
		handler(w, r)
	}))
	t.Cleanup(site.Close)
	server, err := OverHTTP(site.URL, http.Header{"Authorization": {"Bearer token"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server
}

func eachTransport(t *testing.T, test func(t *testing.T, s *sdkServer, far Server, version string)) {
	for name, connect := range map[string]func(*sdkServer, *testing.T, string) Server{"stdio": (*sdkServer).onPipes, "http": (*sdkServer).onHTTP} {
		for _, version := range []string{withSession, sessionless} {
			t.Run(name+"/"+version, func(t *testing.T) {
				s := newSDKServer(t)
				test(t, s, connect(s, t, version), version)
			})
		}
	}
}

func TestRelayBetweenRealPeers(t *testing.T) {
	eachTransport(t, func(t *testing.T, s *sdkServer, far Server, version string) {
		proxy := serve(t, far, Options{})
		session := connectClient(t, proxy, version, s.waiting)
		for _, err := range session.Tools(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
		}
		checkCall(t, session, "echo", `{"region":"é"}`, false)
		checkCall(t, session, "blocked", "not allowed", true)
		checkCall(t, session, "ask", "decline", false)
		if read, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "notes://one"}); err != nil || read.Contents[0].Text != "a note" {
			t.Errorf("read %v, %v", read, err)
		}
		proxy.gate.check(t, "decide echo", "finish echo failed=false", "decide blocked",
			"decide ask", "finish ask failed=false", "decide notes://one", "finish notes://one failed=false")

		// A call reports progress, another overtakes it, and it is cancelled.
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			_, _ = session.CallTool(ctx, &mcp.CallToolParams{Name: "wait", Meta: mcp.Meta{"progressToken": "p"}})
		}()
		<-s.waiting
		checkCall(t, session, "echo", `{"region":"é"}`, false)
		cancel()
		<-s.cancelled
	})
}

func connectClient(t *testing.T, proxy running, version string, progress chan struct{}) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "client"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { close(progress) },
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	})
	session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: proxy.stdout, Writer: proxy.stdin}, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != version {
		t.Fatalf("the peers agreed on %s", got)
	}
	return session
}

func checkCall(t *testing.T, session *mcp.ClientSession, tool, want string, isError bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]any{"region": "é"}})
	if err != nil {
		t.Fatalf("%s: %v", tool, err)
	}
	if got := result.Content[0].(*mcp.TextContent).Text; got != want || result.IsError != isError {
		t.Errorf("%s gave %q, isError %t", tool, got, result.IsError)
	}
}

func TestListToolsReadsEveryPage(t *testing.T) {
	eachTransport(t, func(t *testing.T, _ *sdkServer, far Server, _ string) {
		defer far.Close()
		tools, err := ListTools(t.Context(), far, "1")
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, tool := range tools {
			names = append(names, tool.Name)
			if readOnly := tool.ReadOnly != nil && *tool.ReadOnly; readOnly != (tool.Name == "echo") || tool.InputSchema == nil {
				t.Errorf("got %+v", tool)
			}
		}
		if !slices.Equal(names, []string{"ask", "blocked", "echo", "wait"}) {
			t.Errorf("the tools are %q", names)
		}
	})
}
