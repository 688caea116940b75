package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/internal/atomicfile"
	"github.com/knack-skills/knack/internal/registry"
)

func (h *hosting) backup() *cobra.Command {
	return &cobra.Command{
		Use: "backup FILE", Short: "Write a consistent copy of the registry, even while it serves",
		Example: "  knack registry backup registry-monday.tar.gz",
		Args:    wantArgs(1, 1),
		RunE: h.existing(func(ctx context.Context, reg *registry.Registry, args []string) error {
			return h.changed(writeBackup(ctx, reg, args[0]), "Wrote %s", args[0])
		}),
	}
}

// writeBackup gives the file its name only once it is whole.
func writeBackup(ctx context.Context, reg *registry.Registry, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return withHint(fmt.Errorf("%s already exists", path), "choose another name, or remove it")
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(reg.Backup(ctx, f), f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	return atomicfile.SyncDir(filepath.Dir(path))
}

func (h *hosting) restore() *cobra.Command {
	return &cobra.Command{
		Use: "restore FILE", Short: "Unpack a backup into a folder that is empty or missing",
		Example: "  knack registry restore registry-monday.tar.gz --data /srv/registry",
		Args:    wantArgs(1, 1),
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			dir, err := h.folder()
			if err != nil {
				return err
			}
			f, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer f.Close()
			return h.changed(registry.Restore(cmd.Context(), f, dir), "Restored the registry in %s", dir)
		}),
	}
}
