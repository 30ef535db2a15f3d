package spawner

import (
	"bytes"
	"cmp"
	"os"
	"strings"

	"agentbench/internal/sandbox/wire"
)

// regionsName is the file in Scratch that lists the Regions. Few sandboxes are
// asked for them, so they are not part of Open's answer.
const regionsName = "/regions"

// A Region is a mount in which a sandbox's processes can change something.
type Region struct {
	// Point is its path inside.
	Point string
	// Upper is the file or folder that takes the changes.
	Upper string
	// Lower is what they are changes to. It is empty unless the mount is an overlay.
	Lower Stack
}

func (b *builder) addRegion(target, upper string, lower Stack) {
	b.regions = append(b.regions, Region{cmp.Or(strings.TrimPrefix(target, newRoot), "/"), upper, lower})
}

// share shows source at target, where changes reach it.
func (b *builder) share(source, target string) error {
	b.addRegion(target, source, nil)
	return bind(source, target)
}

func (b *builder) listRegions() error {
	var lists [][]string
	for _, r := range b.regions {
		lists = append(lists, append([]string{r.Point, r.Upper}, r.Lower...))
	}
	var listing bytes.Buffer
	_ = wire.WriteLists(&listing, flatten(lists)) // a Buffer takes all
	return os.WriteFile(scratchDir+regionsName, listing.Bytes(), 0o600)
}

// ReadRegions lists a sandbox's Regions, the root's first, given a path to its Scratch.
func ReadRegions(scratch string) ([]Region, error) {
	listing, err := os.ReadFile(scratch + regionsName)
	if err != nil {
		return nil, err
	}
	var flat []string
	if err := wire.ReadLists(bytes.NewReader(listing), &flat); err != nil {
		return nil, err
	}
	var regions []Region
	for _, list := range unflatten(flat) {
		for i, file := range list {
			if Within(file, scratchDir) {
				list[i] = scratch + strings.TrimPrefix(file, scratchDir)
			}
		}
		regions = append(regions, Region{list[0], list[1], list[2:]})
	}
	return regions, nil
}
