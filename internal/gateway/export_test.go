package gateway

import "time"

// Hurry shortens the gateway's own waits.
func (g *Gateway) Hurry() { g.firstBackoff, g.usageGrace = time.Millisecond, 50*time.Millisecond }
