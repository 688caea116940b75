// Package installpolicy is OpenClaw's security.installPolicy protocol. An installer stages the
// files, starts the policy command, writes a [Request] to it and reads one [Response].
package installpolicy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/knack-skills/knack/internal/text"
)

// Version is the only version of the protocol.
const Version = 1

// TargetSkill is the TargetType of a skill. The other one is "plugin".
const TargetSkill = "skill"

const maxRequestBytes = 1 << 20

// A Request asks whether staged files may be installed.
type Request struct {
	ProtocolVersion int     `json:"protocolVersion"`
	OpenClawVersion string  `json:"openclawVersion,omitempty"`
	TargetType      string  `json:"targetType"`
	TargetName      string  `json:"targetName"`
	SourcePath      string  `json:"sourcePath"`
	SourcePathKind  string  `json:"sourcePathKind"` // directory or file
	Source          *Source `json:"source,omitempty"`
	// Origin has a "type", and other keys that depend on it.
	Origin    map[string]any `json:"origin,omitempty"`
	Operation Operation      `json:"request"`
	Skill     *Skill         `json:"skill,omitempty"`
}

// Source says how far the files' source can be trusted.
type Source struct {
	Kind      string `json:"kind"`
	Authority string `json:"authority"`
	Mutable   bool   `json:"mutable"`
	Network   bool   `json:"network"`
}

// Operation is what the user asked for.
type Operation struct {
	Kind               string `json:"kind"` // skill-install
	Mode               string `json:"mode"` // install or update
	RequestedSpecifier string `json:"requestedSpecifier,omitempty"`
}

// Skill names the installer at work.
type Skill struct {
	InstallID string `json:"installId"`
}

// A Decision is a policy's verdict.
type Decision string

// The decisions. Warn and Block need a reason.
const (
	Allow Decision = "allow"
	Warn  Decision = "warn" // the user must confirm
	Block Decision = "block"
)

// A Response is a policy's answer.
type Response struct {
	ProtocolVersion int       `json:"protocolVersion"`
	Decision        Decision  `json:"decision"`
	Reason          string    `json:"reason,omitempty"`
	Findings        []Finding `json:"findings,omitempty"`
}

// A Finding is shown to the user with the decision.
type Finding struct {
	RuleID   string `json:"ruleId"`
	Severity string `json:"severity"` // info, warn or critical
	Message  string `json:"message"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Evidence string `json:"evidence,omitempty"`
}

// ReadRequest reads and checks a request.
func ReadRequest(r io.Reader) (*Request, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxRequestBytes))
	if err == nil {
		data, err = text.Decode(data)
	}
	var request Request
	if err == nil {
		err = json.Unmarshal(data, &request)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the request cannot be read: %w", err)
	case request.ProtocolVersion != Version:
		return nil, fmt.Errorf("the request has protocol version %d, and only %d is known", request.ProtocolVersion, Version)
	case !filepath.IsAbs(request.SourcePath):
		return nil, errors.New("the request has no absolute sourcePath")
	}
	return &request, nil
}
