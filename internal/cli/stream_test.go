package cli

import (
	"io"
	"os"
	"strings"
	"testing"
)

func TestStderrIsNotHeldBack(t *testing.T) {
	var got strings.Builder
	s := newStream(os.Stderr)
	s.Reset(&got)
	s.printf("a")
	if _, err := io.WriteString(s, "b"); err != nil || got.String() != "ab" {
		t.Errorf("passed on %q, %v", got.String(), err)
	}
}
