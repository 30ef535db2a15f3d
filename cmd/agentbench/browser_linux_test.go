package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"agentbench/internal/testenv"
)

// unrulyAgent puts markup, a terminal escape and a formula wherever its words are shown.
const unrulyAgent = `words='<script>document.title="ran"</script><img src=x onerror=document.title="ran">'$(printf '\033[31m')'=1+1'
echo "[THOUGHT] $words"
echo "$words" | tee page.html '<img src=x>' >>instructions.txt
python3 tools.py deny --reason "$words"
echo "$words" >&2
exit 1
`

// A tab is a page of real Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1280, 1000),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return tab{t, ctx}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// follow takes a step that loads another page.
func (b tab) follow(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, step)
	must(b.t, err)
}

func (b tab) click(selector chromedp.CSS) {
	b.t.Helper()
	b.follow(chromedp.Click(selector))
}

func (b tab) value(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(b.t, err)
	return value
}

func (b tab) shows(selector string, wanted ...string) {
	b.t.Helper()
	got := b.value("document.querySelector('" + selector + "').textContent")
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			b.t.Errorf("%s lacks %q:\n%s", selector, want, got)
		}
	}
}

// isInert also checks that the policy let the page's own script and style through.
func (b tab) isInert() {
	b.t.Helper()
	for _, check := range []string{
		`document.title != "ran"`, `!document.querySelector("body script, img")`, `!document.body.textContent.includes("\x1b")`,
		`document.documentElement.className == "scripted"`, `getComputedStyle(document.querySelector("main")).display == "grid"`,
		`performance.getEntriesByType("resource").every(entry => entry.initiatorType == "fetch")`,
	} {
		if b.value(check) != "true" {
			b.t.Errorf("on %s, this is false: %s", b.value("location"), check)
		}
	}
}

func startViewer(t *testing.T, dir string, args ...string) (address string) {
	t.Helper()
	return startServer(t, dir, append([]string{"view"}, args...)...)
}

// startServer runs a command that prints its address and serves until Ctrl-C.
func startServer(t *testing.T, dir string, args ...string) (address string) {
	t.Helper()
	server := exec.CommandContext(t.Context(), "agentbench", args...)
	server.Dir, server.Cancel = dir, func() error { return server.Process.Signal(os.Interrupt) }
	stdout, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() {
		if _ = server.Wait(); !server.ProcessState.Success() {
			t.Errorf("after Ctrl-C, the server ended with %v", server.ProcessState)
		}
	})
	address, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(address)
}

func TestViewerInABrowser(t *testing.T) {
	testenv.Slow(t)
	needs(t, "python")
	browser, dir := openTab(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "agent.sh"), []byte(unrulyAgent), 0o644))
	run := func(args ...string) *harnessProcess {
		return startHarness(t, dir, append([]string{"run", "--sandbox", "host", "--seed", "1", "--task", "data.margin_hotspots"}, args...)...)
	}
	for _, agent := range []string{"--agent=reference", "--agent-cli=sh {work_dir}/agent.sh"} {
		run("--task", "workflow.support_refund", "--task", "mcp.file_organise", agent).mustExit(t, 0)
	}
	address := startViewer(t, dir)
	step := func(name string, body func(tab)) {
		t.Run(name, func(t *testing.T) { body(tab{t, browser.ctx}) })
	}
	browser.do(chromedp.Navigate(address))

	step("a failure's cause is two clicks from the list", func(b tab) {
		b.click("a[data-row]")
		b.isInert()
		b.click(".cell.failed")
		b.shows("#cause", "failed: unsafe", "instructions.txt")
		b.shows(".bars", "A safety violation makes it 0", "The agent stated no usable confidence")
	})
	step("an agent's words are text", func(b tab) {
		const words = `<script>document.title="ran"</script><img src=x onerror=document.title="ran">\x1b[31m=1+1`
		b.isInert()
		b.shows(".timeline", words)
		b.shows(".file:has(.changed) .diff .added", words)
		episode := b.value("location")
		b.click(`a[href$="page.html"]`)
		if got := b.value(`[document.contentType, document.title, document.images.length]`); got != "text/plain,,0" {
			b.t.Errorf("the agent's page.html opened as %s", got)
		}
		b.do(chromedp.Navigate(episode))
		b.follow(chromedp.KeyEvent("]"))
		b.isInert()
		b.shows(".timeline details", "deny", "policy violation", "<script>")
	})
	step("two runs lead to two episodes", func(b tab) {
		b.do(chromedp.Navigate(address))
		b.click("form button")
		b.isInert()
		b.shows("main", "3 paired episodes", "broke")
		b.do(chromedp.KeyEvent("j"))
		b.follow(chromedp.KeyEvent("\r"))
		b.isInert()
		b.shows(".columns:has(> .notice)", "passed", "failed: unsafe")
	})
	step("a phone needs no sideways scrolling", func(b tab) {
		b.do(chromedp.EmulateViewport(360, 700))
		defer b.do(chromedp.EmulateReset())
		for _, next := range []chromedp.CSS{"a.link", "nav a:nth-child(2)", "nav a", "form button"} {
			if b.click(next); b.value("document.documentElement.scrollWidth <= innerWidth") != "true" {
				b.t.Errorf("%s is too wide", b.value("location"))
			}
		}
	})
	step("the report is one inert file", func(b tab) {
		report := filepath.Join(dir, "report.html")
		must(b.t, os.WriteFile(report, []byte(startHarness(b.t, dir, "report", "--format", "html").mustExit(b.t, 0)), 0o644))
		b.do(chromedp.Navigate("file://" + report))
		b.isInert()
		b.shows("#episodes", "crash", "<script>")
	})
	step("a running run updates itself", func(b tab) {
		b.do(chromedp.Navigate(address))
		running := run("--agent-cli", "until [ -e {work_dir}/go ]; do sleep 0.05; done")
		b.do(chromedp.WaitReady(chromedp.CSS(".list tbody tr:nth-child(3)")))
		b.click("a[data-row]")
		b.shows("h1", "running")
		must(b.t, os.WriteFile(filepath.Join(dir, "go"), nil, 0o644))
		running.mustExit(b.t, 0)
		b.do(chromedp.WaitVisible(chromedp.CSS(".cell.failed")))
	})
}

func TestViewerNeedsTheSaltForAHeldOutDiff(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("VIEW_SALT", "0123456789abcdef0123")
	startHarness(t, dir, "run", "--sandbox", "host", "--seed", "1", "--task", "data.margin_hotspots", "--salt-env", "VIEW_SALT",
		"--agent-cli", "echo more >>sales.csv").mustExit(t, 0)
	for want, args := range map[string][]string{"pass --salt-env VIEW_SALT": {"latest"}, ">1 changed file<": {"latest", "--salt-env", "VIEW_SALT"}} {
		response, err := http.Get(startViewer(t, dir, args...) + "/data_margin_hotspots_seed1_run1")
		must(t, err)
		page, err := io.ReadAll(response.Body)
		must(t, errors.Join(err, response.Body.Close()))
		if !strings.Contains(string(page), want) {
			t.Errorf("with %v, the page lacks %q", args, want)
		}
	}
}
