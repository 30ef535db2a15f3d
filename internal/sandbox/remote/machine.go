package remote

import (
	"context"
	"fmt"
	"io"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/guest/link"
)

const (
	// maxSurvey bounds the memory of one Survey, at stampCost and the two strings for each file.
	maxSurvey = 128 << 20
	stampCost = 64
)

func (b *box) Remove(ctx context.Context, paths []string) error {
	return b.transfer(ctx, func(call *link.Stream) error { return exchange(call, link.OpRemove, link.Fields{&paths}) })
}

func (b *box) Renew(ctx context.Context, user string, dirs []string) (bool, error) {
	var shielded int64
	err := b.transfer(ctx, func(call *link.Stream) error {
		if err := exchange(call, link.OpRenew, link.Fields{&user, &dirs}); err != nil {
			return err
		}
		return link.Receive(call, link.Fields{&shielded})
	})
	return shielded != 0, err
}

func (b *box) Survey(ctx context.Context, dir string, patterns []string) (stamps map[string]string, err error) {
	err = b.transfer(ctx, func(call *link.Stream) (err error) {
		if err = exchange(call, link.OpSurvey, link.Fields{&dir, &patterns}); err == nil {
			stamps, err = receiveStamps(call, dir)
		}
		return err
	})
	return stamps, err
}

func receiveStamps(call io.Reader, dir string) (map[string]string, error) {
	stamps := map[string]string{}
	for size := 0; size <= maxSurvey; {
		var file, stamp string
		if err := link.Receive(call, link.Fields{&file, &stamp}); err != nil {
			return nil, err
		}
		if file == "" {
			return stamps, nil
		}
		if !isPlainPath(file) || !isBelow(file, dir) {
			return nil, fmt.Errorf("%w: the entry %.200q is out of place", link.ErrProtocol, file)
		}
		stamps[file] = stamp
		size += stampCost + len(file) + len(stamp)
	}
	return nil, fmt.Errorf("%w: the list of matching files below %s is over %d MiB", sandbox.ErrWrecked, dir, maxSurvey>>20)
}
