package daytona

import (
	"slices"
	"strings"
	"testing"
)

// partWhole is the plain way to part a log that has ended.
func partWhole(log string) (streams [2]string) {
	for current := 0; log != ""; {
		switch {
		case strings.HasPrefix(log, "\x01\x01\x01"):
			current, log = 0, log[3:]
		case strings.HasPrefix(log, "\x02\x02\x02"):
			current, log = 1, log[3:]
		default:
			streams[current], log = streams[current]+log[:1], log[1:]
		}
	}
	return streams
}

// The log is sent twice, as by a connection that is cut and then another.
func FuzzLogInAnyFrames(f *testing.F) {
	for size := range uint8(5) {
		f.Add("\x01\x01\x01out\n\x02\x02\x02err\n\x01\x01\x01more\n", size, 3*size)
		f.Add("\x01\x01\x02\x02\x02\x02a\x01b\x01\x01\x01\x01\x01c", size, size)
	}
	f.Fuzz(func(t *testing.T, log string, frameSize, cutAt uint8) {
		log += "\n"
		var stdout, stderr strings.Builder
		r := &replay{to: &demux{stdout: &stdout, stderr: &stderr}}
		for _, sent := range []string{log[:min(int(cutAt), len(log))], log} {
			r.at = 0
			for frame := range slices.Chunk([]byte(sent), int(frameSize)+1) {
				if n, err := r.Write(frame); n != len(frame) || err != nil {
					t.Fatalf("Write(%q) = %d, %v", frame, n, err)
				}
			}
		}
		if got, want := [2]string{stdout.String(), stderr.String()}, partWhole(log); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
