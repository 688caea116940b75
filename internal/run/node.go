package run

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"strconv"

	"github.com/knack-skills/knack/internal/atomicfile"
	"github.com/knack-skills/knack/internal/run/sandbox"
)

//go:embed node.cjs
var nodePreload []byte

// preloadNode makes every Node in the sandbox use the proxy, which older ones do not by themselves.
func preloadNode(p *sandbox.Policy, data string) error {
	path := filepath.Join(resolve(data), "cache", "node-proxy.cjs")
	if have, _ := os.ReadFile(path); !bytes.Equal(have, nodePreload) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := atomicfile.Write(path, nodePreload, 0o644); err != nil {
			return err
		}
	}
	p.Read, p.Env = append(p.Read, path), append(p.Env, "NODE_OPTIONS=--require "+strconv.Quote(path))
	return nil
}
