package openclaw

import (
	"cmp"
	"slices"
	"strings"
)

// policy is the part of openclaw.json that switches plugins on and off.
type policy struct {
	enabled             bool
	loadPaths           []string
	allow, deny         []string
	entries             map[string]any // plugin id to the value of its "enabled"
	memory, contextSlot string         // the plugins chosen in plugins.slots
	channels            map[string]any
}

func readPolicy(lookup func(string) (any, bool)) policy {
	// Sections are taken whole, since a plugin's id may hold dots.
	section := func(name string) map[string]any {
		value, _ := lookup(name)
		return object(value)
	}
	ids := func(value any) []string {
		found := list(value)
		for i, id := range found {
			found[i] = normalID(id)
		}
		return found
	}
	plugins := section("plugins")
	slots := object(plugins["slots"])
	p := policy{
		enabled:     plugins["enabled"] != false,
		loadPaths:   list(object(plugins["load"])["paths"]),
		allow:       ids(plugins["allow"]),
		deny:        ids(plugins["deny"]),
		entries:     map[string]any{},
		memory:      cmp.Or(normalID(str(slots["memory"])), "memory-core"),
		contextSlot: normalID(str(slots["contextEngine"])),
		channels:    section("channels"),
	}
	for id, entry := range object(plugins["entries"]) {
		if enabled, ok := object(entry)["enabled"].(bool); ok && p.entries[normalID(id)] != false {
			p.entries[normalID(id)] = enabled
		}
	}
	return p
}

// activates reports whether OpenClaw would take skills from the plugin.
func (c policy) activates(p *plugin) bool {
	channelOn, channelsOff := c.channelState(p)
	entryOn := c.entries[p.id] == true
	allowed := slices.Contains(c.allow, p.id)
	switch {
	case slices.Contains(c.deny, p.id), c.entries[p.id] == false, channelsOff:
		return false
	case slices.Equal(p.kinds, []string{"memory"}) && p.id != c.memory:
		return false
	case p.origin == fromWorkspace && !allowed && !entryOn && p.id != c.contextSlot:
		return false // a cloned project does not get to switch on its own plugins
	case p.id == c.memory, p.id == c.contextSlot:
		return true
	case len(c.allow) > 0 && !allowed:
		return false
	}
	return p.origin != fromPackage || entryOn || channelOn || p.enabledByDefault
}

// channelState reports whether the config enables any of the plugin's chat channels, or disables all.
func (c policy) channelState(p *plugin) (anyOn, allOff bool) {
	allOff = len(p.channels) > 0
	for _, channel := range p.channels {
		enabled := object(c.channels[channel])["enabled"]
		anyOn = anyOn || enabled == true
		allOff = allOff && enabled == false
	}
	return anyOn, allOff
}

func normalID(id string) string { return strings.ToLower(id) }
