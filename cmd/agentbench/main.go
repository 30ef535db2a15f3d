// Command agentbench runs AI agents on tasks in a sandbox, and scores them.
package main

import (
	"os"

	"agentbench/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
