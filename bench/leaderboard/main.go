// Leaderboard times build-leaderboard on many signed submissions, beside
// validate-submissions on the same files, and then opens the site in Chromium.
//
//	go run ./bench/leaderboard [-n 10000] [-dir DIR]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/chromedp"
)

const rounds = 3

func main() {
	n := flag.Int("n", 10_000, "how many submissions")
	dir := flag.String("dir", "", "keep the files in this folder, and use those that it has")
	flag.Parse()
	if err := measure(*dir, *n); err != nil {
		log.Fatal(err)
	}
}

func measure(dir string, n int) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "leaderboard"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if out, err := exec.Command("go", "build", "-o", filepath.Join(dir, "agentbench"), "./cmd/agentbench").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	if _, err := os.Stat(filepath.Join(dir, submissionsDir)); err != nil {
		if err := makeSubmissions(dir, n); err != nil {
			return err
		}
	}
	for _, command := range []string{"validate-submissions", "build-leaderboard"} {
		if err := timeCommand(dir, command); err != nil {
			return err
		}
	}
	return browse(filepath.Join(dir, "leaderboard", "site"))
}

// agentbench runs the binary in dir, and returns the processor time that it took.
func agentbench(dir string, args ...string) (time.Duration, error) {
	cmd := exec.Command(filepath.Join(dir, "agentbench"), args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%v: %w: %.1000s", args, err, out)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

func timeCommand(dir, command string) error {
	var walls, cpus []float64
	for range rounds {
		began := time.Now()
		cpu, err := agentbench(dir, command)
		if err != nil {
			return err
		}
		walls, cpus = append(walls, time.Since(began).Seconds()), append(cpus, cpu.Seconds())
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	fmt.Printf("%-22s %.2f s, and %.2f s of processor time (medians of %d)\n", command, walls[rounds/2], cpus[rounds/2], rounds)
	return nil
}

func browse(site string) error {
	for _, name := range []string{"index.html", "leaderboard-search.js", "leaderboard.json"} {
		info, err := os.Stat(filepath.Join(site, name))
		if err != nil {
			return err
		}
		fmt.Printf("%-22s %d kB\n", name, info.Size()/1000)
	}
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	defer stop()
	ctx, stop = chromedp.NewContext(ctx)
	defer stop()
	timed := func(name string, steps ...chromedp.Action[chromedp.Void]) error {
		began := time.Now()
		err := chromedp.Do(ctx, steps...)
		fmt.Printf("%-22s %d ms\n", name, time.Since(began).Milliseconds())
		return err
	}
	const box = chromedp.CSS("input[type=search]")
	return errors.Join(
		timed("Chromium starts", chromedp.Navigate("about:blank")),
		timed("the page loads", chromedp.Navigate("file://"+filepath.ToSlash(filepath.Join(site, "index.html")))),
		timed("the first search", chromedp.SendKeys(box, "a"), chromedp.WaitReady(chromedp.CSS("#found a"))),
		timed("the next key", chromedp.SendKeys(box, "z"), chromedp.WaitNotPresent(chromedp.CSS("#found a"))),
	)
}
