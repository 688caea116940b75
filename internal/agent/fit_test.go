package agent

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/knack-skills/knack/internal/model"
)

func TestFitKeepsCallsWithResults(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := func(most int) string { return strings.Repeat("añ 語", random.IntN(most)) }
	for range 2000 {
		var messages []model.Message
		var asked model.Message
		for turn := range 1 + random.IntN(4) {
			asked = model.Message{Role: model.RoleUser, Text: fmt.Sprint(turn, words(20))}
			messages = append(messages, asked)
			for range random.IntN(5) {
				at := len(messages)
				messages = append(messages, model.Message{Role: model.RoleAssistant, Text: words(10)})
				for range 1 + random.IntN(3) {
					id := fmt.Sprint(len(messages))
					messages[at].ToolCalls = append(messages[at].ToolCalls, model.ToolCall{ID: id})
					messages = append(messages, model.Message{Role: model.RoleTool, ToolCallID: id, Text: words(300)})
				}
			}
		}
		before, room := slices.Clone(messages), 250+random.IntN(5000)
		kept, ok := fit(messages, room)
		if !ok || sizeOf(kept) > room || kept[0].Role != model.RoleUser || !reflect.DeepEqual(messages, before) {
			t.Fatalf("room %d: ok %v, size %d", room, ok, sizeOf(kept))
		}
		if sizeOf(messages) <= room && len(kept) != len(messages) || !slices.ContainsFunc(kept, func(m model.Message) bool { return m.Text == asked.Text }) {
			t.Fatalf("room %d: too much was dropped", room)
		}
		var open []model.ToolCall
		for _, m := range kept {
			switch {
			case !utf8.ValidString(m.Text):
				t.Fatalf("a character was cut in %q", m.Text)
			case m.Role != model.RoleTool && len(open) == 0:
				open = m.ToolCalls
			case len(open) > 0 && open[0].ID == m.ToolCallID:
				open = open[1:]
			default:
				t.Fatalf("room %d: a call was parted from its result", room)
			}
		}
		if len(open) > 0 {
			t.Fatalf("room %d: a call has no result", room)
		}
	}
}
