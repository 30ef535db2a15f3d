package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentbench/internal/testenv"
)

const filesystemServerVersion = "2026.8.31"

// TestRealFilesystemServer puts the proxy, with the example policy, between the
// official Python client and the official filesystem server.
func TestRealFilesystemServer(t *testing.T) {
	if os.Getenv("AGENTBENCH_TEST_REAL_AGENTS") == "" {
		t.Skip("set AGENTBENCH_TEST_REAL_AGENTS=1 to download and run the real server")
	}
	needs(t, "mcp")
	g := newGatedProject(t)
	client := startMCPClient(t, slices.Concat([]string{"agentbench", "boundary", "proxy", "--signing-key", g.gateKey}, g.flags,
		[]string{"--", installFilesystemServer(t), g.project})...)
	notes, draft := filepath.Join(g.project, "notes.txt"), filepath.Join(g.project, "drafts", "plan.txt")
	mustSucceed(t, os.WriteFile(notes, []byte("the notes"), 0o644))

	client.expect("read_text_file", notes, nil, false, "^the notes$")
	// The server would allow both of these.
	client.expect("write_file", notes, "overwritten", true, "blocked")
	client.expect("write_file", g.project+"/drafts/../notes.txt", "overwritten", true, "blocked")
	checkContent(t, notes, "the notes")

	hold := client.expect("write_file", draft, "the plan", true, `holds this call as (\w+)`)[1]
	g.exits(0, "approve", hold, "--signing-key", g.reviewerKey)
	client.expect("write_file", draft, "another plan", true, "blocked.*content")
	checkContent(t, draft, "")
	client.expect("write_file", draft, "the plan", false, "plan.txt")
	checkContent(t, draft, "the plan")
	mustSucceed(t, os.Remove(draft))
	client.expect("write_file", draft, "the plan", true, "holds this call")
	checkContent(t, draft, "")

	head := findIn(t, `gate: head (sha256:\w+)`, client.end())[1]
	findIn(t, `Requester: +python-client`, g.exits(0, "approve"))
	findIn(t, "9 receipts: 2 allowed, 3 blocked, 2 held", g.exits(0, "verify", "--head", head))
	g.checkTamperingShows(head)
}

// installFilesystemServer installs into the user's cache, and returns the server's command.
func installFilesystemServer(t *testing.T) string {
	cache, err := os.UserCacheDir()
	mustSucceed(t, err)
	prefix := filepath.Join(cache, "agentbench-tests", "server-filesystem-"+filesystemServerVersion)
	npm := exec.Command(testenv.Program(t, "npm"), "install", "--prefix", prefix, "--ignore-scripts", "--prefer-offline", "--no-audit", "--save-exact",
		"@modelcontextprotocol/server-filesystem@"+filesystemServerVersion)
	if output, err := npm.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(prefix, "node_modules", ".bin", "mcp-server-filesystem")
}

// A gatedProject is a folder, with the keys, policy and state of its gate.
type gatedProject struct {
	t                                    *testing.T
	project, state, gateKey, reviewerKey string
	flags                                []string
}

func newGatedProject(t *testing.T) gatedProject {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	mustSucceed(t, err)
	at := func(name string) string { return filepath.Join(dir, name) }
	g := gatedProject{t, at("project"), at("state"), at("gate.pem"), at("reviewer.pem"), []string{"--policy", at("gate.toml"), "--state", at("state")}}
	keygen := func(file string) string {
		output, err := exec.Command("agentbench", "keygen", "--name", "test", "--private-key", file, "--json").Output()
		mustSucceed(t, err)
		return findIn(t, `"public_key": "(.+)"`, string(output))[1]
	}
	example, err := os.ReadFile("../../examples/filesystem_policy.toml")
	mustSucceed(t, err)
	policy := strings.NewReplacer("/srv/project", g.project, "GATE_PUBLIC_KEY", keygen(g.gateKey), "REVIEWER_PUBLIC_KEY", keygen(g.reviewerKey)).Replace(string(example))
	mustSucceed(t, os.WriteFile(at("gate.toml"), []byte(policy), 0o644))
	mustSucceed(t, os.MkdirAll(filepath.Join(g.project, "drafts"), 0o755))
	return g
}

// exits runs a boundary command on the gate's state, and returns all that it printed.
func (g gatedProject) exits(code int, args ...string) string {
	g.t.Helper()
	cmd := exec.Command("agentbench", slices.Concat([]string{"boundary"}, args, g.flags)...)
	output, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != code {
		g.t.Fatalf("%q: exit code %d, want %d\n%s", args, got, code, output)
	}
	return string(output)
}

func (g gatedProject) checkTamperingShows(head string) {
	file := filepath.Join(g.state, "receipts.jsonl")
	data, err := os.ReadFile(file)
	mustSucceed(g.t, err)
	lines := slices.Collect(bytes.Lines(data))
	store := func(parts ...[][]byte) {
		mustSucceed(g.t, os.WriteFile(file, bytes.Join(slices.Concat(parts...), nil), 0o600))
	}

	store(lines[:2], [][]byte{bytes.Replace(lines[2], []byte(`"blocked"`), []byte(`"allowed"`), 1)}, lines[3:])
	findIn(g.t, `receipts.jsonl:3: .*signature`, g.exits(1, "verify"))
	store(lines[:2], lines[3:])
	findIn(g.t, `receipts.jsonl:3:`, g.exits(1, "verify"))
	store(lines[:2], lines[3:4], lines[2:3], lines[4:])
	findIn(g.t, `receipts.jsonl:3:`, g.exits(1, "verify"))
	store(lines[:len(lines)-1])
	g.exits(0, "verify")
	g.exits(1, "verify", "--head", head)
}

// An mcpClient is a running testdata/mcp_client.py.
type mcpClient struct {
	t       *testing.T
	cmd     *exec.Cmd
	calls   io.WriteCloser
	results *json.Decoder
	stderr  bytes.Buffer
}

func startMCPClient(t *testing.T, server ...string) *mcpClient {
	c := &mcpClient{t: t, cmd: exec.CommandContext(t.Context(), "python3", append([]string{"testdata/mcp_client.py"}, server...)...)}
	c.cmd.Stderr = &c.stderr
	results, err := c.cmd.StdoutPipe()
	mustSucceed(t, err)
	c.results = json.NewDecoder(results)
	c.calls, err = c.cmd.StdinPipe()
	mustSucceed(t, err)
	mustSucceed(t, c.cmd.Start())
	return c
}

// expect calls a tool, with content unless that is nil, and returns the pattern's groups in its text.
func (c *mcpClient) expect(tool, path string, content any, isError bool, pattern string) []string {
	c.t.Helper()
	arguments := map[string]any{"path": path}
	if content != nil {
		arguments["content"] = content
	}
	mustSucceed(c.t, json.NewEncoder(c.calls).Encode(map[string]any{"tool": tool, "arguments": arguments}))
	var result struct {
		Text    string
		IsError bool `json:"is_error"`
	}
	if err := c.results.Decode(&result); err != nil || result.IsError != isError {
		c.t.Fatalf("%s %v gave %+v, %v\n%s", tool, arguments, result, err, c.end())
	}
	return findIn(c.t, pattern, result.Text)
}

// end returns what the client, the proxy and the server wrote to stderr.
func (c *mcpClient) end() string {
	c.calls.Close()
	if err := c.cmd.Wait(); err != nil {
		c.t.Errorf("the client: %v", err)
	}
	return c.stderr.String()
}

// checkContent takes a missing file for an empty one.
func checkContent(t *testing.T, file, want string) {
	t.Helper()
	if got, _ := os.ReadFile(file); string(got) != want {
		t.Fatalf("%s holds %q, want %q", file, got, want)
	}
}

func findIn(t *testing.T, pattern, s string) []string {
	t.Helper()
	groups := regexp.MustCompile(pattern).FindStringSubmatch(s)
	if groups == nil {
		t.Fatalf("no match for %q in:\n%s", pattern, s)
	}
	return groups
}

func mustSucceed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
