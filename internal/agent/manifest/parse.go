package manifest

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentbench/internal/text"
)

// MaxSize is the largest manifest, in bytes.
const MaxSize = 16 << 20

const defaultInstallTimeout = 900

// Parse reads a manifest.toml, which errors call file. It ignores keys that it
// does not know, so that later 1.x manifests load.
func Parse(file string, data []byte) (Manifest, error) {
	var doc struct {
		Manifest
		InstallTimeout float64 `toml:"install_timeout"`
	}
	doc.ModelFormat, doc.SupportsSetModel, doc.InstallTimeout = "bare", true, defaultInstallTimeout
	if err := toml.Unmarshal([]byte(text.Decode(data)), &doc); err != nil {
		return Manifest{}, fmt.Errorf("%s: %w", file, err)
	}
	doc.Manifest.InstallTimeout = int(math.Round(doc.InstallTimeout))
	if strings.TrimSpace(doc.Name) == "" {
		return Manifest{}, errors.New(file + ": name is missing")
	}
	return doc.Manifest, nil
}
