package sandboxtest

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"syscall"

	"agentbench/internal/sandbox"
)

// probeFlag makes the test binary a network client, for a Sandbox that has it
// on loan. No common utility can be counted on for that.
const probeFlag = "-sandboxtest.probe"

// unreachable is what a probe prints if it cannot connect.
const unreachable = "unreachable"

func init() {
	if len(os.Args) != 4 || os.Args[1] != probeFlag {
		return
	}
	if err := fetch(os.Args[2], os.Args[3]); err != nil {
		fmt.Print(unreachable)
	}
	syscall.Exit(0) // os.Exit would run the hooks of race and coverage builds
}

func fetch(kind, address string) error {
	if kind == "unix" {
		conn, err := net.Dial(kind, address)
		if err != nil {
			return err
		}
		fmt.Print("connected")
		return conn.Close()
	}
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	fmt.Print(response.StatusCode, " ")
	_, err = io.Copy(os.Stdout, response.Body)
	return err
}

// probe reaches for an "http" or "unix" address from inside sb.
func probe(sb sandbox.Sandbox, kind, address string) sandbox.Cmd {
	return sandbox.Cmd{Args: []string{sb.Layout().Harness, probeFlag, kind, address}}
}
