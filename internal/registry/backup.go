package registry

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/knack-skills/knack/internal/atomicfile"
	"github.com/knack-skills/knack/internal/registry/blob"
	"github.com/knack-skills/knack/internal/registry/db"
)

// Backup writes the registry as it is at one moment, as a tar.gz, while it goes on serving.
// That holds a snapshot of the database and the blobs that it names, which never change.
func (r *Registry) Backup(ctx context.Context, w io.Writer) error {
	scratch, err := os.MkdirTemp(r.opts.Data, "backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	snapshot := filepath.Join(scratch, databaseFile)
	if err := db.Snapshot(ctx, filepath.Join(r.opts.Data, databaseFile), snapshot); err != nil {
		return err
	}
	sums, err := blobsNamedBy(ctx, snapshot)
	if err != nil {
		return err
	}
	packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // fails only for an unknown level
	t := tar.NewWriter(packed)
	f, err := os.Open(snapshot)
	if err == nil {
		err = addToTar(t, databaseFile, f, "")
	}
	if err != nil {
		return err
	}
	for _, sum := range sums {
		content, err := r.blobs.Open(ctx, sum)
		if err == nil {
			err = addToTar(t, blobsFolder+"/"+sum, content, sum)
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("back up blob %s: %w", sum, err)
		}
	}
	return errors.Join(t.Close(), packed.Close())
}

func blobsNamedBy(ctx context.Context, database string) ([]string, error) {
	d, err := db.Open(ctx, database, false)
	if err != nil {
		return nil, err
	}
	sums, err := d.Blobs(ctx)
	return sums, errors.Join(err, d.Close())
}

// addToTar closes content, and checks it against sum if there is one.
func addToTar(t *tar.Writer, name string, content io.ReadSeekCloser, sum string) error {
	defer content.Close()
	size, err := content.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := t.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600}); err != nil {
		return err
	}
	var r io.Reader = content
	if sum != "" {
		r = verified(content, sum, size, errDamaged)
	}
	_, err = io.Copy(t, r)
	return err
}

// Restore makes a data folder from a backup. The folder must be missing or empty. It holds a
// database only once every blob has been checked, and is emptied again if one fails.
func Restore(ctx context.Context, backup io.Reader, data string) (err error) {
	switch present, err := os.ReadDir(data); {
	case len(present) > 0:
		return refuse(ErrConflict, "%s is not empty; restore into a new folder", data)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	}
	staged := filepath.Join(data, "restoring.db")
	defer func() {
		if err != nil {
			os.Remove(staged)
			os.RemoveAll(filepath.Join(data, blobsFolder))
		}
	}()
	blobs, err := blob.OpenDir(filepath.Join(data, blobsFolder), false)
	if err != nil {
		return err
	}
	restored, err := unpack(ctx, backup, staged, blobs)
	if err != nil {
		return fmt.Errorf("read the backup: %w", err)
	}
	sums, err := blobsNamedBy(ctx, staged)
	if err != nil {
		return err
	}
	for _, sum := range sums {
		if !restored[sum] {
			return refuse(ErrInvalid, "blob %s is missing from the backup, or damaged; use another backup", sum)
		}
	}
	if err := os.Rename(staged, filepath.Join(data, databaseFile)); err != nil {
		return err
	}
	return atomicfile.SyncDir(data)
}

// unpack returns the hashes of the blobs that it stored. No name in the backup becomes a path.
func unpack(ctx context.Context, backup io.Reader, database string, blobs blob.Store) (map[string]bool, error) {
	packed, err := gzip.NewReader(backup)
	if err != nil {
		return nil, err
	}
	t := tar.NewReader(packed)
	if first, err := t.Next(); err != nil || first.Name != databaseFile {
		return nil, errors.New("it is not a registry's backup")
	}
	if err := writeNew(database, t); err != nil {
		return nil, err
	}
	restored := map[string]bool{}
	for {
		switch header, err := t.Next(); {
		case err == io.EOF:
			_, err := io.Copy(io.Discard, packed) // gzip's checksum comes last
			return restored, err
		case err != nil:
			return nil, err
		case !strings.HasPrefix(header.Name, blobsFolder+"/"):
			return nil, fmt.Errorf("it holds the unknown entry %q", header.Name)
		}
		sum, _, err := blobs.Put(ctx, t)
		if err != nil {
			return nil, err
		}
		restored[sum] = true
	}
}

func writeNew(path string, r io.Reader) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, r)
	return errors.Join(err, f.Sync(), f.Close())
}
