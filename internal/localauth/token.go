package localauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/atomicfile"
	"github.com/knack-skills/knack/internal/statefile"
	"github.com/knack-skills/knack/internal/text"
)

const tokenSetting = "gateway.auth.token"

// TokenFile is where the generated token is kept.
func TokenFile(paths config.Paths) string { return filepath.Join(paths.Data, "token") }

// Token returns gateway.auth.token if that is set. Otherwise it returns the token
// in [TokenFile], which it generates on first use.
func Token(ctx context.Context, cfg *config.Config) (string, error) {
	var secret config.Secret
	if err := cfg.Decode(tokenSetting, &secret); err != nil {
		return "", err
	}
	if !secret.IsZero() {
		token, err := cfg.ResolveSecret(ctx, secret)
		if err != nil {
			return "", fmt.Errorf("%s has no value: %w", tokenSetting, err)
		}
		return strings.TrimSpace(token), nil
	}
	path := TokenFile(cfg.Paths)
	token, err := readToken(path)
	if errors.Is(err, fs.ErrNotExist) {
		return generateToken(path)
	}
	return token, err
}

func readToken(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("other users can read or change the token in %s: delete the file to get a new one", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	data, err = text.Decode(data)
	if words := strings.Fields(string(data)); err == nil && len(words) == 1 {
		return words[0], nil
	}
	return "", fmt.Errorf("%s does not hold one token: delete the file to get a new one", path)
}

// generateToken takes a lock, so that servers which start together agree.
func generateToken(path string) (string, error) {
	unlock, err := statefile.Lock(context.Background(), path)
	if err != nil {
		return "", err
	}
	defer unlock()
	if token, err := readToken(path); !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token := rand.Text()
	return token, atomicfile.Write(path, []byte(token+"\n"), 0o600)
}
