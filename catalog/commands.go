package catalog

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/knack-skills/knack/skill"
)

const maxCommandLength = 32

// reservedCommands are OpenClaw's own, so that a skill has the same command in both programs.
const reservedCommands = "acp activation agents allowlist approve bash btw commands compact config context dashboard" +
	" debug diagnostics elev elevated exec export export-session export-trajectory fast goal help id learn login loop" +
	" mcp model models name new openclaw plugin plugins queue reason reasoning reset restart send session side skill" +
	" status steer stop subagents t tasks tell think thinking tools trace trajectory tts update usage v verbose whoami"

var reservedSet = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for command := range strings.FieldsSeq(reservedCommands) {
		set[command] = true
	}
	return set
})

func isReserved(command string) bool { return reservedSet()[command] }

// commandName keeps the ASCII letters and digits of name, with "_" between words.
func commandName(name string) string {
	command := make([]byte, 0, maxCommandLength+1)
	gap := false
	for _, c := range []byte(strings.ToLower(name)) {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') {
			gap = len(command) > 0
			continue
		}
		if gap {
			command, gap = append(command, '_'), false
		}
		if command = append(command, c); len(command) >= maxCommandLength {
			return string(command[:maxCommandLength])
		}
	}
	return cmp.Or(string(command), "skill")
}

// assignCommands gives each invocable skill a command, numbering those that are taken.
func assignCommands(entries []*Entry) map[string]*Entry {
	commands := make(map[string]*Entry, len(entries))
	lastNumber := map[string]int{}
	for _, e := range entries {
		if !e.CommandVisible {
			continue
		}
		base := commandName(e.Name)
		e.Command = base
		for commands[e.Command] != nil || isReserved(e.Command) {
			lastNumber[base]++
			suffix := "_" + strconv.Itoa(lastNumber[base]+1)
			e.Command = base[:min(len(base), maxCommandLength-len(suffix))] + suffix
		}
		commands[e.Command] = e
		if e.Command != base {
			e.note(skill.Info, "command-renamed", "", "/%s is taken, so this skill's command is /%s", base, e.Command)
		}
	}
	return commands
}
