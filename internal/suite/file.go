package suite

import "errors"

func loadPath(string, bool) (*Suite, error) { return nil, errors.ErrUnsupported }

func isSuiteFile(string) bool { return false }
