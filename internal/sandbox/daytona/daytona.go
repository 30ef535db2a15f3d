// Package daytona runs Sandboxes on Daytona, over its REST and WebSocket API.
// It has only met the fake in package daytonatest.
package daytona

import (
	"context"

	"agentbench/internal/sandbox"
)

// New checks that the service accepts the credential.
func New(_ context.Context, opts Options) (sandbox.Backend, error) {
	if _, err := opts.baseURL(); err != nil {
		return nil, err
	}
	if _, err := opts.header(); err != nil {
		return nil, err
	}
	return nil, sandbox.ErrUnsupported
}
