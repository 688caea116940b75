package live

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/json5"
	"github.com/knack-skills/knack/internal/stamp"
	"github.com/knack-skills/knack/internal/text"
)

const (
	// saveTime lets a save finish: a config that was just truncated reads as one with no rules.
	saveTime = 15 * time.Millisecond

	// config.Load refuses more, so there is no need to look further.
	maxConfigFiles = 1024
	maxConfigBytes = 16 << 20
)

// settings follows the config on disk.
type settings struct {
	opts    config.Options
	good    *config.Config // the last that loaded
	current *config.Config // good, with a warning while the files are broken
	stamps  stamp.Set
}

// refresh replaces current only if the config's content has changed.
func (s *settings) refresh() error {
	if !s.stamps.Stale() {
		return nil
	}
	if slices.ContainsFunc(s.stamps, stamp.Stamp.Differs) {
		time.Sleep(saveTime)
	}
	return s.load()
}

func (s *settings) load() error {
	s.stampFiles()
	cfg, err := config.Load(s.opts)
	switch {
	case err == nil:
		s.good = cfg
	case s.good == nil:
		return err
	default:
		cfg = withFault(*s.good, err)
	}
	if !reflect.DeepEqual(cfg, s.current) {
		s.current = cfg
	}
	return err
}

func withFault(cfg config.Config, err error) *config.Config {
	warning := config.Warning{Code: "config-broken", Path: cfg.Paths.File, Message: err.Error(), Fix: "correct the file"}
	if fault, ok := errors.AsType[*config.Error](err); ok {
		warning.Path, warning.Line, warning.Message = fault.File, fault.Line, fault.Msg
	}
	warning.Message = "the last good config stays in use: " + warning.Message
	cfg.Warnings = append(slices.Clip(cfg.Warnings), warning)
	return &cfg
}

func (s *settings) paths() []string {
	var paths []string
	for _, file := range s.stamps {
		paths = append(paths, file.Path())
	}
	return paths
}

// stampFiles stamps all that the config is read from, also when it is broken or an include is missing.
func (s *settings) stampFiles() {
	paths, err := config.Locate(s.opts)
	if err != nil {
		return
	}
	s.stamps = nil
	if dir, err := filepath.Abs(s.opts.Dir); err == nil {
		s.stamps.Add(filepath.Join(dir, ".env"))
	}
	s.stamps.Add(filepath.Join(paths.State, ".env"))
	s.stampConfig(paths.File)
	s.stampConfig(filepath.Join(paths.State, "openclaw.json")) // it takes over from a legacy file
}

func (s *settings) stampConfig(path string) {
	if len(s.stamps) > maxConfigFiles || slices.ContainsFunc(s.stamps, func(file stamp.Stamp) bool { return file.Path() == path }) {
		return
	}
	s.stamps.Add(path)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxConfigBytes {
		return
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, err = text.Decode(data)
	}
	if err != nil {
		return
	}
	if root, err := json5.Parse(data); err == nil {
		s.stampIncludes(root, filepath.Dir(path), false)
	}
}

func (s *settings) stampIncludes(n *json5.Node, dir string, included bool) {
	if included && n.Kind == json5.String {
		if filepath.IsAbs(n.Text) {
			dir = ""
		}
		s.stampConfig(filepath.Join(dir, n.Text))
	}
	for _, item := range n.Items {
		s.stampIncludes(item, dir, included)
	}
	for _, m := range n.Members {
		s.stampIncludes(m.Value, dir, m.Key == "$include")
	}
}
