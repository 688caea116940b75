package model

import "github.com/knack-skills/knack/config"

// ClaudeCLI is the provider that stands for the Claude Code program. It has no
// [Client]: see [Names].
const ClaudeCLI = "claude-cli"

// Names returns the agent's model and then its fallbacks, each as provider/id.
func Names(cfg *config.Config, agentID string) ([]string, error) { return nil, ErrNoModel }

// FromConfig returns the agent's model, backed by its fallbacks. It is cheap
// enough to call on every turn. Its errors have a Hint method.
func FromConfig(cfg *config.Config, agentID string) (Client, error) { return nil, ErrNoModel }
