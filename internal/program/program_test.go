//go:build unix

package program

import (
	"os"
	"testing"
	"time"
)

func TestTimeLimit(t *testing.T) {
	stalled := Command{Path: "sh", Args: []string{"-c", "sleep 600 & wait"}, Env: os.Environ(), Timeout: 50 * time.Millisecond}
	if _, _, err := stalled.Run(t.Context()); err == nil || err.Error() != "no answer within 50ms" {
		t.Errorf("got %v", err)
	}
}
