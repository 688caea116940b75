// Package conformance tests the built knack binary against OpenClaw.
//
// A case under testdata is a home folder and a case.json with the arguments and environment of one
// command. Those in testdata/loader come with OpenClaw 2026.9.6's own output, which knack must
// match. Those in testdata/better are ones that OpenClaw gets wrong, and want.json has the right result.
package conformance
