// Package guest has the source of the program that serves a container, and
// compiles it. The program is in relay, and its protocol in link.
//
// It is a program of its own because the harness's executable holds the solvers.
package guest

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"agentbench/internal/sandbox/files"
	"agentbench/internal/sandbox/wire"
)

//go:embed link/*.go relay/*.go
var own embed.FS

const (
	sandboxDir  = "internal/sandbox"
	mainPackage = "./" + sandboxDir + "/guest/relay"
	goMod       = "module agentbench\n\ngo 1.26.0\n"
)

// source returns the files of a module that holds only the guest, by path.
func source() map[string][]byte {
	module := map[string][]byte{"go.mod": []byte(goMod)}
	for dir, tree := range map[string]embed.FS{"guest": own, "files": files.Source, "wire": wire.Source} {
		// Nothing embedded can fail to be read.
		_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, _ error) error {
			if !entry.IsDir() && name != "source.go" && !strings.HasSuffix(name, "_test.go") {
				module[path.Join(sandboxDir, dir, name)], _ = tree.ReadFile(name)
			}
			return nil
		})
	}
	return module
}

// Name is the file name of the guest for arch. It changes with the source, so
// that no harness meets a guest of another version.
func Name(arch string) string {
	digest, module := sha256.New(), source()
	for _, name := range slices.Sorted(maps.Keys(module)) {
		fmt.Fprintf(digest, "%s %d\n%s", name, len(module[name]), module[name])
	}
	return fmt.Sprintf("guest-%x-%s", digest.Sum(nil)[:8], arch)
}
