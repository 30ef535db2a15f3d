package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"agentbench/internal/leaderboard"
	"agentbench/internal/record"
	"agentbench/internal/submission"
	"agentbench/internal/testenv"
)

const (
	boardMarkup = `"><img src=x onerror=document.title="ran">` + "\u202e" + `</script><script>document.title="ran"</script>`
	boardLink   = `javascript:document.title="ran"`
)

func (b tab) await(condition string) {
	b.t.Helper()
	eventually(b.t, condition, func() bool {
		// A page that is reloading gives an error.
		holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		return holds
	})
}

func (b tab) holds(checks ...string) {
	b.t.Helper()
	for _, check := range checks {
		if b.value(check) != "true" {
			b.t.Errorf("on %s, this is false: %s", b.value("location"), check)
		}
	}
}

func (b tab) boardIsInert() {
	b.t.Helper()
	b.holds(`document.title != "ran"`, `!document.querySelector("body script, img, [onerror]")`, `!document.body.textContent.includes("\u202e")`,
		`[...document.querySelectorAll("a[href]")].every(a => new URL(a.getAttribute("href"), location).protocol == location.protocol)`,
		`document.documentElement.className == "scripted"`, `document.body.textContent.includes("<img src=x")`,
		`document.documentElement.scrollWidth <= innerWidth`)
}

func TestServedLeaderboardInABrowser(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	browser, dir := openTab(t), t.TempDir()
	submit := func(name string, overall float64) {
		summary := fmt.Sprintf(`{"agentbench_version":"0.2.9","suite":{"name":"s","version":"1","fingerprint":"f0"},"episodes":1,"passed":1,"failed":0,
			"averages":{"overall":%g},"tasks":[]}`, overall)
		must(t, os.WriteFile(filepath.Join(dir, "summary.json"), []byte(summary), 0o644))
		args := []string{"submit", "--summary", "summary.json", "--agent-name", name}
		for flag := range strings.FieldsSeq("agent-version organization creator framework model runtime integration") {
			args = append(args, "--"+flag, `<img src=x onerror=document.title="ran">`)
		}
		startHarness(t, dir, args...).mustExit(t, 0)
	}
	submit("early bird", 0.2)
	submit("other", 0.3)
	browser.do(chromedp.Navigate(startServer(t, dir, "serve-leaderboard", "--port", "0")), chromedp.SendKeys(chromedp.CSS("[name=q]"), "BIRD"))
	browser.value(`window.sameDocument = true`)
	const found = `[...document.querySelectorAll("#found a")].map(a => a.textContent).join()`
	browser.await(found + ` == "early bird"`)

	submit("late bird", 0.4)
	browser.await(found + ` == "late bird,early bird"`)
	browser.shows("main", "3 submissions")
	browser.holds(`window.sameDocument`, `document.activeElement.value == "BIRD"`)
	browser.boardIsInert()

	browser.click("#found a")
	browser.value(`window.sameDocument = true`)
	const edition = `document.querySelector("[data-edition]").dataset.edition`
	opened := browser.value(edition)
	// A change to what the page holds makes it replace the open entry.
	browser.value(`document.querySelector(":target h1").append("stale")`)
	must(t, os.WriteFile(filepath.Join(dir, "leaderboard", "submissions", "bad.json"), []byte("{"), 0o644))
	browser.await(edition + " != " + opened + ` && document.querySelector(":target h1")?.textContent.includes("stale") === false`)
	browser.shows(":target h1", "late bird")
	browser.holds(`window.sameDocument`)
	browser.boardIsInert()

	browser.value(`history.back()`)
	browser.await(found + ` == "late bird,early bird" && document.querySelector("#problems")?.textContent.includes("bad.json")`)
}

// fillStrings sets every string that v holds, so that a field added later is tested too.
func fillStrings(v reflect.Value, s string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(s)
	case reflect.Pointer:
		if !v.IsNil() {
			fillStrings(v.Elem(), s)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			fillStrings(v.Field(i), s)
		}
	}
}

// unrulyBoard has what no check would let through, so that the page is its own last guard.
func unrulyBoard(entries int) leaderboard.Source {
	source := leaderboard.Source{CI: &leaderboard.CIStatus{}, Time: time.Now(), Files: []submission.Checked{{Path: boardMarkup, Err: errors.New(boardMarkup)}}}
	fillStrings(reflect.ValueOf(source.CI), boardMarkup)
	source.CI.RunURL = boardLink
	for i := range entries {
		e := &submission.Entry{
			Recorded: &record.Agent{}, Evidence: &submission.Evidence{Tasks: map[string]float64{boardMarkup: 1}, OtherModels: []string{boardMarkup}},
			CostUSD: new(float64(i)), Card: map[string]float64{"coding": float64(i) / 100},
		}
		fillStrings(reflect.ValueOf(e), boardMarkup)
		e.ID, e.Website, e.Claimed.Name = fmt.Sprintf("%016x", i), boardLink, fmt.Sprint(i, boardMarkup)
		if i > 0 {
			e.Evidence.Partial = ""
		}
		source.Files = append(source.Files, submission.Checked{Entry: e})
	}
	return source
}

func TestStaticLeaderboardInABrowser(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	browser, dir := openTab(t), t.TempDir()
	write := func(entries int) {
		built, err := leaderboard.Build(unrulyBoard(entries))
		must(t, err)
		must(t, built.Write(dir))
	}
	write(30)
	index := "file://" + filepath.Join(dir, "index.html")
	browser.do(chromedp.EmulateViewport(360, 700), chromedp.Navigate(index))
	browser.boardIsInert()
	browser.shows("#ci", boardLink)
	browser.click(".card footer a")
	browser.boardIsInert()
	browser.click("a[data-row]")
	browser.boardIsInert()
	browser.shows(":target", boardLink, `\u202e</script>`)

	// The best at coding is not among the first page's rows.
	const first = `document.querySelector("#found a")?.textContent`
	browser.do(chromedp.Navigate(index + "?sort=coding"))
	write(31)
	browser.await(first + `.startsWith("30")`)
	browser.boardIsInert()

	_, err := chromedp.Call(browser.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(t, err)
	browser.do(chromedp.Navigate(index))
	browser.click("a[data-row]")
	browser.holds(`document.documentElement.className == ""`, `document.querySelector("article:target").checkVisibility()`)
}
