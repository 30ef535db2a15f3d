// Package sandboxtest holds every back end to the contract of package sandbox.
package sandboxtest

const systemPath = "PATH=/usr/local/bin:/usr/bin:/bin"
