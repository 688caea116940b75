package tool

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/knack-skills/knack/internal/text"
)

const maxPackageBytes = 64 << 20 // of package.json, the lock, and each local dependency

// packages is the npm project that a skill's dependencies are installed from.
// It is made afresh, so the skill's scripts, workspaces and .npmrc have no part in it.
type packages struct {
	files map[string][]byte
	names []string
}

func readPackages(dir string) (*packages, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var manifest struct {
		Dependencies         map[string]string `json:"dependencies,omitempty"`
		OptionalDependencies map[string]string `json:"optionalDependencies,omitempty"`
	}
	data, err := readFile(root, "package.json")
	if err == nil {
		data, err = text.Decode(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("package.json: %w", err)
	}

	p := &packages{files: map[string][]byte{}}
	for _, specs := range []map[string]string{manifest.Dependencies, manifest.OptionalDependencies} {
		for _, name := range slices.Sorted(maps.Keys(specs)) {
			p.names = append(p.names, name)
			if specs[name], err = p.source(root, specs[name]); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	// A lock names local dependencies by paths that no longer hold.
	if len(p.names) > 0 && len(p.files) == 0 {
		if lock, err := readFile(root, "package-lock.json"); err == nil {
			p.files["package-lock.json"] = lock
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	p.files["package.json"], err = json.Marshal(manifest)
	return p, err
}

// source returns where npm should get a dependency. npm runs the prepare script
// of a folder or a git repository in spite of --ignore-scripts, but never an archive's.
func (p *packages) source(root *os.Root, spec string) (string, error) {
	local, isLocal := strings.CutPrefix(spec, "file:")
	switch {
	case isLocal || strings.HasPrefix(spec, ".") || strings.HasPrefix(spec, "/") || strings.HasPrefix(spec, "~/"):
	case strings.HasPrefix(spec, "npm:") || !strings.ContainsAny(spec, ":/"):
		return spec, nil
	default:
		return "", fmt.Errorf("%q is neither a version nor a path in the skill: publish the package, or copy it into the skill", spec)
	}
	if local = path.Clean(local); !fs.ValidPath(local) || strings.HasPrefix(local, "~") {
		return "", fmt.Errorf("%q is outside the skill: copy it into the skill's folder", spec)
	}
	info, err := root.Stat(local)
	if err != nil {
		return "", err
	}
	pack := readFile
	if info.IsDir() {
		pack = packFolder
	}
	name := fmt.Sprintf("local-%d.tar", len(p.files))
	p.files[name], err = pack(root, local)
	return "file:" + name, err
}

func packFolder(root *os.Root, dir string) ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	err := fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := readFile(root, name)
		if err != nil {
			return err
		}
		if archive.Len()+len(data) > maxPackageBytes {
			return fmt.Errorf("%s is larger than %d MiB", dir, maxPackageBytes>>20)
		}
		header := &tar.Header{Name: "package/" + strings.TrimPrefix(name, dir+"/"), Mode: 0o644, Size: int64(len(data))}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
		_, err = w.Write(data)
		return err
	})
	if err == nil {
		err = w.Close()
	}
	return archive.Bytes(), err
}

func readFile(root *os.Root, name string) ([]byte, error) {
	if info, err := root.Stat(name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxPackageBytes {
		return nil, fmt.Errorf("%s is not a plain file of at most %d MiB", name, maxPackageBytes>>20)
	}
	f, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxPackageBytes))
}

// id names the install of these packages for the skill in dir.
func (p *packages) id(dir string) string {
	h := sha256.New()
	fmt.Fprintf(h, "%q", dir)
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		fmt.Fprintf(h, "%q%x", name, sha256.Sum256(p.files[name]))
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}
