// Package gateway keeps the agent and its skills in one long-lived process, and
// serves them over HTTP: a JSON API with event streams, MCP, and the hub that
// nodes dial.
//
// [Serve] is the gateway. [Find] returns a [Client] for one, and [Start] and
// [Client.Stop] manage one in the background. A state folder has at most one.
package gateway

// DefaultPort is not OpenClaw's 18789, so that both can run.
const DefaultPort = 18790
