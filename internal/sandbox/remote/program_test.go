package remote

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/guest"
)

func TestProgramWithoutGo(t *testing.T) {
	t.Setenv("PATH", "")
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte("carried")) // a Buffer cannot fail
	w.Close()
	carried := fstest.MapFS{
		"prebuilt/" + guest.Name("arm64") + ".gz":  {Data: packed.Bytes()},
		"prebuilt/guest-0123456789abcdef-amd64.gz": {Data: packed.Bytes()},
	}
	if got, err := findProgram(t.Context(), carried, "arm64", t.TempDir(), nil); string(got) != "carried" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := findProgram(t.Context(), carried, "amd64", t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "go generate") {
		t.Errorf("with only a guest of another version, got %v", err)
	}
	if _, err := findProgram(t.Context(), carried, "s390x", t.TempDir(), nil); !errors.Is(err, sandbox.ErrUnsupported) {
		t.Errorf("for an unknown architecture, got %v", err)
	}
}

func TestCacheCompilesOnce(t *testing.T) {
	dir := t.TempDir()
	if _, err := cached(t.Context(), dir, "guest", func() ([]byte, error) { return nil, errors.New("failed") }); err == nil {
		t.Error("a failure was lost")
	}
	var compilations atomic.Int32
	var harnesses sync.WaitGroup
	for range 4 {
		harnesses.Go(func() {
			got, err := cached(t.Context(), dir, "guest", func() ([]byte, error) { compilations.Add(1); return []byte("program"), nil })
			if string(got) != "program" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	harnesses.Wait()
	if n := compilations.Load(); n != 1 {
		t.Errorf("it compiled %d times", n)
	}
}
