// Package native isolates agents with Linux namespaces. It needs no daemon, no
// image and no root: an agent sees the host's files, but what it writes outside
// the staging folder is thrown away.
//
// An Image is what a Dockerfile changed in the host's files, kept in a cache.
//
// This package is the harness's side. The work is done by one small process per
// Backend, which package spawner describes.
package native

// Options apply to every Sandbox of a Backend.
type Options struct {
	// Writable folders take throw-away writes even for an ordinary user, as
	// /tmp and /var/tmp always do. Those that do not exist are skipped.
	Writable []string
	// CacheDir keeps the layers that Build makes, and is hidden from every
	// Sandbox. Build makes it, and needs it for any but an empty Recipe.
	CacheDir string
	// Env stands for a base image's environment: PATH and HOME, as NAME=value.
	Env []string
	// BuildEnv is added for what Build runs, to name proxies and CA files.
	// It is no part of an Image or of its digest.
	BuildEnv []string
}

// An UnavailableError says that this machine cannot run the native sandbox.
type UnavailableError struct {
	// Reason is a clause that names the cause.
	Reason string
	// Remedy is a clause that tells the user what to do.
	Remedy string
}

func (e *UnavailableError) Error() string {
	return "the native sandbox is unavailable: " + e.Reason + "; " + e.Remedy
}
