// Package sandboxtest holds every back end to the contract of package sandbox.
//
// The suite needs a POSIX shell and the usual utilities inside the Sandbox.
// It tries a Sandbox's walls only on files, processes and servers of its own.
package sandboxtest

import (
	"testing"

	"agentbench/internal/sandbox"
)

// A check tests one part of the contract, on a Backend of its own.
type check struct {
	name string
	run  func(t *testing.T, backend sandbox.Backend)
}

var contract = []check{
	{"CopyRoundTrip", testCopyRoundTrip},
	{"CopyInStaysInside", testCopyInStaysInside},
	{"CopyOutOfNoFolder", testCopyOutOfNoFolder},
	{"CopyOutObeysVisitor", testCopyOutObeysVisitor},
	{"CopyOutOfHostileTree", testCopyOutOfHostileTree},
	{"CopyOutOfDeepTree", testCopyOutOfDeepTree},
	{"ExitCodes", testExitCodes},
	{"ArgsEnvAndDir", testArgsEnvAndDir},
	{"PathLookup", testPathLookup},
	{"CannotStart", testCannotStart},
	{"Streams", testStreams},
	{"UncooperativeStreams", testUncooperativeStreams},
	{"Conversation", testConversation},
	{"WaitObeysContext", testWaitObeysContext},
	{"StopAsksFirst", testStopAsksFirst},
	{"StopEndsStubbornTree", testStopEndsStubbornTree},
	{"DescendantsLiveUntilStop", testDescendantsLiveUntilStop},
	{"Close", testClose},
	{"CloseDuringUse", testCloseDuringUse},
	{"BackendClose", testBackendClose},
	{"HarnessKilled", testHarnessKilled},
	{"StagingStartsEmpty", testStagingStartsEmpty},
	{"Forward", testForward},
	{"NoNetwork", testNoNetwork},
}

var isolation = []check{
	{"FixedRunDir", testFixedRunDir},
	{"NothingCarriesOver", testNothingCarriesOver},
	{"HostIsUnchanged", testHostIsUnchanged},
	{"Hidden", testHidden},
	{"Mounts", testMounts},
	{"MountBelowHidden", testMountBelowHidden},
	{"Binds", testBinds},
	{"BindsNeedNoPlaceOnHost", testBindsNeedNoPlaceOnHost},
	{"HiddenBelowBind", testHiddenBelowBind},
	{"HarnessIsHidden", testHarnessIsHidden},
	{"OtherProcessesAreHidden", testOtherProcessesAreHidden},
	{"HostSocketsAreDead", testHostSocketsAreDead},
}

// Options fit the suite to one back end.
type Options struct {
	// Base is the image that Recipes start from. It needs bash, the usual
	// utilities and the user "nobody", and may be empty where FROM is the host.
	Base string
	// Inapplicable gives, by name, the reason why a check cannot apply. It is
	// skipped with that reason. A name that no check has fails the test.
	Inapplicable map[string]string
}

// Run tests the back end that newBackend makes, and closes each one made.
// The calling test must not be parallel, and may be run again in a child process.
func Run(t *testing.T, newBackend func(*testing.T) sandbox.Backend) {
	RunWith(t, Options{}, newBackend)
}

// RunWith is Run with Options.
func RunWith(t *testing.T, _ Options, newBackend func(*testing.T) sandbox.Backend) {
	start := func(t *testing.T) sandbox.Backend {
		backend := newBackend(t)
		t.Cleanup(func() { must(t, backend.Close()) })
		return backend
	}
	t.Run("NoLeaks", func(t *testing.T) { testNoLeaks(t, start(t)) }) // alone, since it counts
	for _, c := range contract {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.run(t, start(t))
		})
	}
	if !start(t).Isolates() {
		return
	}
	for _, c := range isolation {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.run(t, start(t))
		})
	}
}
