package files

import "embed"

// Source is this package, for package guest.
//
//go:embed *.go
var Source embed.FS
