package cli

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/knack-skills/knack/internal/text"
)

func TestChunksAreCleanedAsTheirWhole(t *testing.T) {
	parts := []string{"a", "é", "😀", "\n", "\r", "\x1b", "[", "]", "31", "m", "\a", `\`, "\u009b", "\u009d", "\u009c", "\u202e", "\xff", "\x1b[2J", "\x1b]0;title\a"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var whole, got strings.Builder
		for range random.IntN(10) {
			whole.WriteString(parts[random.IntN(len(parts))])
		}
		var cleaner chunkCleaner
		for rest := whole.String(); rest != ""; {
			n := 1 + random.IntN(min(len(rest), 4))
			got.WriteString(cleaner.next(rest[:n]))
			rest = rest[n:]
		}
		got.WriteString(cleaner.rest())
		if want := text.Block(whole.String()); got.String() != want {
			t.Fatalf("%q gave %q, want %q", whole.String(), got.String(), want)
		}
	}
}

func TestAnEndlessEscapeDoesNotHoldTheAnswer(t *testing.T) {
	var cleaner chunkCleaner
	long := strings.Repeat("a", maxHeldBytes)
	if got := cleaner.next("\x1b]") + cleaner.next(long); got != "]"+long {
		t.Errorf("got %.20q", got)
	}
}
