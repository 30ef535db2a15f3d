// Command relay is the guest: it runs as root in a container, and serves the
// harness on its stdin and stdout. Package remote says how it is started.
//
// The harness compiles it from embedded source with no network, so it imports
// only the standard library and the packages that package guest embeds.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"agentbench/internal/sandbox/guest/link"
)

func main() {
	if err := run(strings.Join(os.Args[1:], " ")); err != nil {
		fmt.Fprintln(os.Stderr, "agentbench guest:", err)
		os.Exit(1)
	}
}

func run(mode string) error {
	// Signals are caught, not ignored, since commands would inherit the ignoring.
	signal.Notify(make(chan os.Signal, 1))
	switch mode {
	case "idle":
		return idle()
	case "serve", "serve-lines":
		return serve(mode == "serve-lines")
	default:
		return fmt.Errorf("%q is not one of serve, serve-lines and idle", mode)
	}
}

func idle() error {
	if err := prctl(syscall.PR_SET_DUMPABLE, 0); err != nil {
		return err
	}
	newFamily().collect()
	return nil
}

func serve(lines bool) error {
	if uid := os.Geteuid(); uid != 0 {
		return fmt.Errorf("it must run as root, not as user %d", uid)
	}
	if err := harden(); err != nil {
		return err
	}
	s := &server{family: newFamily(), oom: lowerOOMScore()}
	go s.family.collect()
	_ = link.Serve(os.Stdin, os.Stdout, lines, s.answer) // however it ends, nobody is there to be told
	s.lifecycle.Lock()                                   // for good
	return s.family.kill()
}
