// Package skill reads, checks and repairs one agent skill: a folder with a
// SKILL.md, or a tool skill's manifest.json.
//
// [Load] takes the folder as an [io/fs.FS] and is lenient and loud. It reads
// what the author plainly meant, even where OpenClaw would drop or misread the
// file, and says so in [Skill.Diagnostics]. A condition that it cannot read
// sets [Skill.GatesUnreadable], so that it fails closed.
//
// [Validate] is for authors: it adds the rules of the Agent Skills
// specification and checks the skill's own files. [Fix] works out the smallest
// rewrite after which OpenClaw agrees with Load.
//
// The package knows no config, uses no network and writes nothing. Whether a
// skill's conditions are met on a machine is decided by package catalog.
//
// All text in a [Skill] comes from its author and is untrusted.
package skill
