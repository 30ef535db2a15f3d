package taskdir

import (
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"agentbench/internal/sandbox"
)

// listedDigest matches a digest in the RECORD of a Python package or the md5sums of a Debian one.
var listedDigest = pattern(`(?m)sha256=([\w-]{43})|^([0-9a-f]{32}) `)

// isInstalled reports whether a file is as a package manager wrote it, while the agent worked.
func (h *hardener) isInstalled(ctx context.Context, f sandbox.File) (bool, error) {
	if h.installed == nil {
		if err := h.readPackageLists(ctx); err != nil {
			return false, err
		}
	}
	sha, sum := sha256.Sum256(f.Data), md5.Sum(f.Data)
	listed := h.installed[base64.RawURLEncoding.EncodeToString(sha[:])] || h.installed[hex.EncodeToString(sum[:])]
	return listed && f.Mode.IsRegular() && f.Data != nil, nil
}

func (h *hardener) readPackageLists(ctx context.Context) error {
	h.installed = map[string]bool{}
	lists := slices.DeleteFunc(h.changed.paths(), func(name string) bool {
		// Installers mark a package that came from a folder, not from an index.
		isOwn := h.changed[path.Join(path.Dir(name), "direct_url.json")] != ""
		isDebian := strings.HasPrefix(name, "/var/lib/dpkg/info/python3-") && path.Ext(name) == ".md5sums"
		return !isDebian && (!strings.HasSuffix(name, ".dist-info/RECORD") || isOwn)
	})
	if len(lists) == 0 {
		return nil
	}
	return h.machine.Get(ctx, lists, func(e sandbox.Entry) error {
		list, err := fileOf(e, maxFileBytes)
		for _, digest := range listedDigest().FindAllSubmatch(list.Data, -1) {
			h.installed[string(digest[1])+string(digest[2])] = true
		}
		return err
	})
}
