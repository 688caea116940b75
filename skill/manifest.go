package skill

import "encoding/json"

// A Manifest describes a tool skill: code that offers functions to the model.
type Manifest struct {
	Name        string
	Version     string
	Description string
	// Entry is the script that implements the tools, as a slash path inside the folder.
	Entry string
	Tools []Tool
	// Env names the variables that the tools need.
	Env []string
	// Endpoints names the hosts that the tools may reach. With none they have no network.
	Endpoints []string
	Sandbox   bool
}

// A Tool is one function of a tool skill.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is a JSON Schema, or nil if the tool takes no input.
	Parameters json.RawMessage `json:"parameters,omitempty"`
}
