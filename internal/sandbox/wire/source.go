package wire

import "embed"

// Source is this package, for package guest.
//
//go:embed *.go
var Source embed.FS
