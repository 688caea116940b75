package session

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/model"
)

const (
	everything = 1 << 30
	writerEnv  = "KNACK_TEST_SESSION_WRITER"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(writerEnv); dir != "" {
		fmt.Fprintln(os.Stderr, writeUntilKilled(config.Paths{Data: dir}))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// writeUntilKilled numbers its messages, and prints each number once it is stored.
func writeUntilKilled(paths config.Paths) error {
	s, err := Open(context.Background(), paths, "main", "s")
	if err != nil {
		return err
	}
	old, err := s.Messages(everything)
	s.State.Confined = true
	for n := len(old); err == nil; n++ {
		if err = s.Append(user(strconv.Itoa(n) + " " + strings.Repeat("x", 50_000))); err == nil {
			fmt.Println(n)
		}
	}
	return err
}

func user(text string) model.Message { return model.Message{Role: model.RoleUser, Text: text} }

func reply(text string) model.Message { return model.Message{Role: model.RoleAssistant, Text: text} }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, paths config.Paths, id string) *Session {
	t.Helper()
	s, err := Open(t.Context(), paths, "main", id)
	check(t, err)
	t.Cleanup(func() { _ = s.release() })
	return s
}

func wantMessages(t *testing.T, s *Session, maxBytes int, want ...model.Message) {
	t.Helper()
	got, err := s.Messages(maxBytes)
	check(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}

func TestSurvivesKill(t *testing.T) {
	paths := config.Paths{Data: t.TempDir()}
	for round := range 5 {
		writer := exec.CommandContext(t.Context(), os.Args[0])
		writer.Env, writer.Stderr = append(os.Environ(), writerEnv+"="+paths.Data), os.Stderr
		out, err := writer.StdoutPipe()
		check(t, err)
		check(t, writer.Start())
		stored, numbers := -1, bufio.NewScanner(out)
		for seen := 0; numbers.Scan(); seen++ {
			stored, _ = strconv.Atoi(numbers.Text())
			if seen != round {
				continue
			}
			brief, cancel := context.WithTimeout(t.Context(), 2*time.Millisecond)
			if _, err := Open(brief, paths, "main", "s"); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("opening a session that another process holds: %v", err)
			}
			cancel()
			check(t, writer.Process.Kill())
		}
		_ = writer.Wait()

		s := open(t, paths, "s")
		got, err := s.Messages(everything)
		check(t, err)
		if stored < 0 || len(got) <= stored || !s.State.Confined {
			t.Fatalf("message %d was stored, but there are %d, in state %+v", stored, len(got), s.State)
		}
		for i, m := range got {
			if m.Text != strconv.Itoa(i)+" "+strings.Repeat("x", 50_000) {
				t.Fatalf("message %d is %.20q", i, m.Text)
			}
		}
		check(t, s.Close())
	}
}

func TestEveryTornLineIsDropped(t *testing.T) {
	paths := config.Paths{Data: t.TempDir()}
	s := open(t, paths, "s")
	check(t, s.Append(user("kept")))
	whole := s.end
	check(t, s.Append(reply("torn é")))
	check(t, s.Close())
	data, err := os.ReadFile(s.transcriptPath())
	check(t, err)
	for cut := int(whole); cut < len(data); cut++ {
		check(t, os.WriteFile(s.transcriptPath(), data[:cut], 0o600))
		s := open(t, paths, "s")
		wantMessages(t, s, everything, user("kept"))
		check(t, s.Append(user("")))
		check(t, s.Close())
		s = open(t, paths, "s")
		wantMessages(t, s, everything, user("kept"), user(""))
		check(t, s.Close())
	}
}

func TestOpenCallsGetResults(t *testing.T) {
	s := open(t, config.Paths{Data: t.TempDir()}, "s")
	calls := model.Message{Role: model.RoleAssistant, ToolCalls: []model.ToolCall{{ID: "a"}, {ID: "b"}}}
	check(t, s.Append(user("1"), calls, model.Message{Role: model.RoleTool, ToolCallID: "a"}, user("2"), calls))
	messages, err := s.Messages(everything)
	check(t, err)
	var got []string
	for _, m := range messages {
		got = append(got, fmt.Sprint(m.Role, ":", m.ToolCallID, ":", m.IsError))
	}
	want := "user::false assistant::false tool:a:false tool:b:true user::false assistant::false tool:a:true tool:b:true"
	if strings.Join(got, " ") != want {
		t.Errorf("got %v", got)
	}
}

func TestMessagesAreTheLatestWholeTurns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s := open(t, config.Paths{Data: t.TempDir()}, "s")
	var all []model.Message
	for i := range 40 {
		turn := []model.Message{user(strconv.Itoa(i)), reply(strings.Repeat("a\n", random.IntN(blockSize)))}
		check(t, s.Append(turn...))
		all = append(all, turn...)
		wantMessages(t, s, 0, turn...)
	}
	wantMessages(t, s, everything, all...)

	// Damage at the start shows whether it is read.
	_, err := s.transcript.WriteAt([]byte("!"), s.start)
	check(t, err)
	got, err := s.Messages(10 * blockSize)
	check(t, err)
	if len(got) < 6 || len(got)%2 != 0 || !cmp.Equal(got, all[len(all)-len(got):]) {
		t.Errorf("got %d messages that are not the latest turns", len(got))
	}
	if _, err := s.Messages(everything); err == nil || !strings.Contains(err.Error(), "transcript.jsonl is damaged") {
		t.Errorf("reading damage: %v", err)
	}
}

func TestResetArchives(t *testing.T) {
	paths := config.Paths{Data: t.TempDir()}
	s := open(t, paths, "s")
	check(t, s.Reset())
	for _, text := range []string{"first", "second"} {
		s.State = State{Confined: true, InUse: []string{"a"}}
		check(t, s.Append(user(text)))
		check(t, s.Reset())
		wantMessages(t, s, everything)
		if !cmp.Equal(s.State, State{}) {
			t.Errorf("state after a reset: %+v", s.State)
		}
	}
	if kept, _ := filepath.Glob(filepath.Join(paths.Data, "sessions/*/archive/*/*.json*")); len(kept) != 4 {
		t.Errorf("the archive holds %v", kept)
	}
}

func TestAnyIDIsItsOwnPrivateSession(t *testing.T) {
	top := t.TempDir()
	paths := config.Paths{Data: filepath.Join(top, "data")}
	ids := []string{"a", "A", "a ", "..", "../../../x", "/x", `c:\x`, "nul", "archive", "a\x00", "\xff", "\xfe", strings.Repeat("é", 256)}
	for _, id := range ids {
		s := open(t, paths, id)
		wantMessages(t, s, everything)
		s.State.Snapshot = "1"
		check(t, s.Append(user("hello")))
		if filepath.Dir(s.Dir()) != filepath.Join(paths.Data, "sessions", fileName("main")) {
			t.Errorf("%q is kept in %s", id, s.Dir())
		}
	}
	check(t, filepath.Walk(paths.Data, func(path string, info fs.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	if _, err := Open(t.Context(), paths, "main", strings.Repeat("a", maxIDBytes+1)); err == nil {
		t.Error("an overlong id was taken")
	}
}

func TestUnknownFilesAreLeftAlone(t *testing.T) {
	for _, file := range []string{"state.json", "transcript.jsonl"} {
		for content, want := range map[string]string{"{\"version\":2}\n": "newer", "{}\n": "damaged", "?\n": "damaged"} {
			paths := config.Paths{Data: t.TempDir()}
			s := open(t, paths, "s")
			check(t, s.Append(user("hello")))
			check(t, s.Close())
			path := filepath.Join(s.Dir(), file)
			check(t, os.WriteFile(path, []byte(content), 0o600))
			for range 2 { // the lock is given back
				if _, err := Open(t.Context(), paths, "main", "s"); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%s with %q: %v", file, content, err)
				}
			}
			if after, _ := os.ReadFile(path); string(after) != content {
				t.Errorf("%s became %q", file, after)
			}
		}
	}
}

func TestTurnsAndCountsDoNotOverlap(t *testing.T) {
	paths := config.Paths{Data: t.TempDir()}
	const turns = 20
	var group sync.WaitGroup
	for range turns {
		group.Go(func() {
			counted := CountUse(t.Context(), paths, "main", "weather")
			s, err := Open(t.Context(), paths, "main", "")
			if err == nil {
				s.State.InUse = append(s.State.InUse, "x")
				err = errors.Join(counted, s.Append(user("hello")), s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	s := open(t, paths, DefaultID)
	messages, err := s.Messages(everything)
	check(t, err)
	uses, err := Uses(paths, "main")
	check(t, err)
	if len(messages) != turns || len(s.State.InUse) != turns || uses["weather"].Count != turns {
		t.Errorf("%d messages, state %+v, uses %v", len(messages), s.State, uses)
	}
}
