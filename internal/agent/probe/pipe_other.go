//go:build !unix

package probe

import "errors"

func makePipe(string) error { return errors.ErrUnsupported }
