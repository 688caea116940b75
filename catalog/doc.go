// Package catalog finds an agent's skills and decides which ones it gets.
//
// Start with [Load]. It searches OpenClaw's roots, lets the highest copy of
// each name win, checks every gate and the agent's allowlist, and returns a
// [Snapshot]. Every skill file that was found is accounted for: as an [Entry],
// as a shadowed copy of one, or as a diagnostic.
//
// Everything else is a view of the Snapshot, so no two can disagree:
//
//   - [Snapshot.Prompt] is the catalog for a model's system prompt.
//   - [Snapshot.Invoke] resolves $name, /name and /skill name in a message.
//   - [Snapshot.Find] searches the skills that are offered.
//   - [Snapshot.Why] explains one decision.
//   - [Snapshot.List], [Snapshot.Check] and [Snapshot.Info] are OpenClaw's JSON reports.
//
// A Snapshot never changes and is safe for concurrent use; load another to see
// edits. A [Loader] does that by reading only what changed. A Snapshot holds no
// bodies of local skills: those are read when asked for.
//
// The package runs no program and uses no network. The only thing that it
// writes is a cache of the skills built into knack.
package catalog
