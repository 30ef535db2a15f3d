package daytona

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	ownerLabel    = "agentbench.owner"
	deleteTimeout = time.Minute
	// goneTimeout bounds the wait for a deletion that Daytona has accepted.
	goneTimeout = 10 * time.Second
)

// api is Daytona's control plane. What it calls a sandbox is a machine here.
type api struct{ endpoint }

// An order is the body of the call that creates a machine.
type order struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels"`
	Target string            `json:"target,omitempty"`
	User   string            `json:"user"`
	// A snapshot would fix the resources too. Daytona keeps what it builds by the digest of this.
	Build        buildInfo `json:"buildInfo"`
	CPUs         int64     `json:"cpu,omitempty"`
	MemoryGB     int64     `json:"memory,omitempty"`
	DiskGB       int64     `json:"disk,omitempty"`
	BlockNetwork bool      `json:"networkBlockAll,omitempty"`
	AutoStop     int       `json:"autoStopInterval"`
	AutoDelete   int       `json:"autoDeleteInterval"`
	TTL          int       `json:"ttlMinutes"`
}

type buildInfo struct {
	Dockerfile    string   `json:"dockerfileContent"`
	ContextHashes []string `json:"contextHashes,omitempty"`
}

// newOrder asks for a machine that never stops for being idle, since a busy
// agent may look so, but is deleted if it does stop, or if its lease runs out.
func newOrder(owner, target string, build buildInfo) order {
	return order{
		Name:   "agentbench-" + strings.ToLower(rand.Text()),
		Labels: map[string]string{ownerLabel: owner},
		Target: target, User: "root", Build: build, TTL: leaseMinutes,
	}
}

// A status is what the API says of a machine.
type status struct {
	ID             string            `json:"id"`
	State          string            `json:"state"`
	Reason         string            `json:"errorReason"`
	Labels         map[string]string `json:"labels"`
	ToolboxProxy   string            `json:"toolboxProxyUrl"`
	NetworkBlocked bool              `json:"networkBlockAll"`
}

func machinePath(name string, more ...string) string {
	return strings.Join(append([]string{"sandbox", url.PathEscape(name)}, more...), "/")
}

// create may be repeated, since names are unique: a conflict says that an earlier answer was lost.
func (a api) create(ctx context.Context, o order) error {
	err := a.do(ctx, call{method: http.MethodPost, path: "sandbox", body: o, lasting: true})
	if statusOf(err) == http.StatusConflict {
		if _, missing := a.status(ctx, o.Name); missing == nil {
			return nil
		}
	}
	return err
}

func (a api) status(ctx context.Context, name string) (status, error) {
	var s status
	err := a.do(ctx, call{method: http.MethodGet, path: machinePath(name), answer: &s})
	return s, err
}

// await returns a machine's last status even if it did not start.
func (a api) await(ctx context.Context, name string) (last status, err error) {
	err = poll(ctx, func() (bool, error) {
		s, err := a.status(ctx, name)
		if err != nil {
			return false, err
		}
		last = s
		switch s.State {
		case "error", "build_failed", "destroying", "destroyed", "stopped", "archived", "paused":
			return false, errors.New(strings.TrimSuffix("daytona: the sandbox's state is "+s.State+": "+a.quote(s.Reason), ": "))
		}
		return s.State == "started", nil
	})
	return last, err
}

// delete outlives ctx, but not for long.
func (a api) delete(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deleteTimeout)
	defer cancel()
	err := poll(ctx, func() (bool, error) {
		err := a.do(ctx, call{method: http.MethodDelete, path: machinePath(name)})
		if statusOf(err) != http.StatusConflict {
			return true, err
		}
		// It is between two states.
		s, err := a.status(ctx, name)
		return s.isLeaving(), err
	})
	switch {
	case err == nil:
		a.awaitGone(ctx, name)
	case statusOf(err) != http.StatusNotFound:
		return fmt.Errorf("the sandbox %s is left to expire within %d minutes: %w", name, leaseMinutes, err)
	}
	return nil
}

// awaitGone keeps a machine from counting against the quota together with its successor.
func (a api) awaitGone(ctx context.Context, name string) {
	ctx, cancel := context.WithTimeout(ctx, goneTimeout)
	defer cancel()
	// The usual end is a 404. After any other, Daytona finishes the job by itself.
	_ = poll(ctx, func() (bool, error) {
		s, err := a.status(ctx, name)
		return s.State == "destroyed", err
	})
}

func (s status) isLeaving() bool { return s.State == "destroying" || s.State == "destroyed" }

type page struct {
	Items []status `json:"items"`
	Next  string   `json:"nextCursor"`
}

func (a api) page(ctx context.Context, owner, cursor string) (page, error) {
	labels, _ := json.Marshal(map[string]string{ownerLabel: owner}) // Strings always encode.
	query := url.Values{"labels": {string(labels)}}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	var p page
	err := a.do(ctx, call{method: http.MethodGet, path: "sandbox", query: query, answer: &p})
	return p, err
}

// owned returns the ids of owner's machines. It checks the label itself, since they are to be deleted.
func (a api) owned(ctx context.Context, owner string) ([]string, error) {
	var ids []string
	seen := map[string]bool{}
	for cursor := ""; !seen[cursor]; {
		seen[cursor] = true
		p, err := a.page(ctx, owner, cursor)
		if err != nil {
			return nil, err
		}
		for _, s := range p.Items {
			if label, has := s.Labels[ownerLabel]; has && label == owner && !s.isLeaving() {
				ids = append(ids, s.ID)
			}
		}
		cursor = p.Next
	}
	return ids, nil
}

// buildLog returns what the build of a machine's image printed. The credential
// is sent for it only to the API or to the machine's toolbox proxy.
func (a api) buildLog(ctx context.Context, s status) (string, error) {
	var place struct{ URL string }
	if err := a.do(ctx, call{method: http.MethodGet, path: machinePath(s.ID, "build-logs-url"), answer: &place}); err != nil {
		return "", err
	}
	logs, fetch := a.endpoint, call{method: http.MethodGet, path: machinePath(s.ID, "build-logs")}
	if u, err := a.named(place.URL); err == nil {
		if proxy, err := a.named(s.ToolboxProxy); u.Host == a.base.Host || (err == nil && u.Host == proxy.Host) {
			logs.base, fetch.path, fetch.query = u, "", u.Query()
		}
	}
	var log strings.Builder
	fetch.answer = &log
	err := logs.do(ctx, fetch)
	return a.redact(log.String()), err
}
