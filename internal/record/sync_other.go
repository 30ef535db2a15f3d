//go:build !linux

package record

import "errors"

func syncFileSystem(string) error { return errors.ErrUnsupported }
