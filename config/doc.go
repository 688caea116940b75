// Package config reads and edits OpenClaw's configuration: openclaw.json, the
// files that it includes, and the environment around it.
//
// # Reading
//
// Call [Load] first. It finds the state directory and the config file as
// OpenClaw does, follows $include, fills in ${VAR}, and returns a [Config].
// The file may be absent. Loading writes nothing, runs nothing and leaves the
// process's environment alone, and the result is safe for concurrent use.
//
// The skills section is decoded into [Config.Skills], and [Config.Agent] says
// where an agent works and which skills it may use. Read any other section
// with [Config.Decode]. Keys that nobody asks for are ignored, so a file from a
// newer OpenClaw still loads. A fault in a file is an [*Error] with its line
// and column. [Locate] finds the paths even then.
//
// # Paths
//
// A path names a value with dots and brackets: skills.load.extraDirs[0], or
// skills.entries["my.skill"].enabled for a key that holds a dot. [Path] builds one.
//
// # Secrets
//
// A credential is a [Secret], which prints as a mask. [Config.CheckSecret] says
// whether it has a value. Show people [Config.Masked], never [Config.Lookup].
//
// # Editing
//
// [Edit] changes the bytes of one value and keeps the rest of the file as it
// was. One unknown key stops OpenClaw, so it writes only settings that OpenClaw
// is known to accept.
//
// This package never opens OpenClaw's database and never starts a login shell
// (env.shellEnv), so it does not see what only they hold.
package config
