package node

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/knack-skills/knack/internal/statefile"
)

const (
	formatVersion = 1
	pairingsFile  = "nodes.json"
	secretFile    = "node-secret.json"

	minSecret = 26 // what rand.Text gives: 128 bits
	maxName   = 64
)

// A pairing is what a gateway keeps of a node.
type pairing struct {
	Name   string    `json:"name"`
	Hash   string    `json:"secretSha256"`
	Paired time.Time `json:"paired"`
}

// stored is either file: a gateway's pairings, or a node's secret.
type stored struct {
	Version int       `json:"version"`
	Nodes   []pairing `json:"nodes,omitempty"`
	Secret  string    `json:"secret,omitempty"`
}

func readStored(path string) (s stored, err error) {
	if _, err := statefile.Read(path, formatVersion, &s, "mend it, or delete it and pair again"); err != nil {
		return s, fmt.Errorf("cannot read the pairing record: %w", err)
	}
	return s, nil
}

func writeStored(path string, s stored) error {
	s.Version = formatVersion
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return statefile.Write(path, s)
}

// ownSecret returns this node's secret, which it makes on first use.
func ownSecret(ctx context.Context, data string) (string, error) {
	path := filepath.Join(data, secretFile)
	unlock, err := statefile.Lock(ctx, path)
	if err != nil {
		return "", err
	}
	defer unlock()
	s, err := readStored(path)
	if err == nil && s.Secret == "" {
		s.Secret = rand.Text()
		err = writeStored(path, s)
	}
	return s.Secret, err
}

func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// codeOf gives the code that people compare. Each end works it out for itself,
// so a node cannot choose to show another's.
func codeOf(hash string) string {
	code := strings.ToUpper(hashOf(hash))
	return code[:4] + "-" + code[4:8] + "-" + code[8:12]
}

func sameCode(a, b string) bool {
	plain := strings.NewReplacer("-", "", " ", "")
	return strings.EqualFold(plain.Replace(a), plain.Replace(b))
}

// checkName keeps to what is plain text in a URL, a prompt and a terminal.
func checkName(name string) error {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	if name == "" || len(name) > maxName || strings.Trim(name, alphanumeric+"._-") != "" || !strings.Contains(alphanumeric, name[:1]) {
		return fmt.Errorf("a node's name is up to %d letters, digits, dots, hyphens and underscores, and starts with a letter or digit", maxName)
	}
	return nil
}
