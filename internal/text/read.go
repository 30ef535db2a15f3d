package text

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// The ways in which ReadFile refuses a file that exists.
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("larger than the limit")
)

// ReadFile reads a user's file of at most limit bytes, a whole number of MiB.
// Its errors name the file.
func ReadFile(path string, limit int64) ([]byte, error) {
	// Opening a pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w", path, ErrNotRegular)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err == nil && int64(len(data)) > limit {
		return nil, fmt.Errorf("%s: %w of %d MiB", path, ErrTooLarge, limit>>20)
	}
	return data, err
}
