package gateway

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"sync"

	"github.com/knack-skills/knack/internal/run"
	"github.com/knack-skills/knack/internal/run/approval"
)

// A question holds a turn until a client answers it.
type question struct {
	ID string `json:"id"`
	run.Question
	answer chan run.Answer
}

// questions are the open ones, oldest first.
type questions struct {
	mu      sync.Mutex
	open    []*question
	changed func()
}

// ask puts q to the turn's own stream, though any client may answer.
func (qs *questions) ask(ctx context.Context, out *stream, about run.Question) run.Answer {
	ctx, cancel := context.WithTimeout(ctx, approval.Lifetime)
	defer cancel()
	q := &question{ID: rand.Text(), Question: about, answer: make(chan run.Answer, 1)}
	qs.mu.Lock()
	qs.open = append(qs.open, q)
	qs.mu.Unlock()
	qs.changed()

	out.send(eventAsk, q)
	defer out.send(eventSettled, map[string]string{"id": q.ID})
	select {
	case answer := <-q.answer:
		return answer
	case <-ctx.Done():
		qs.take(q.ID)
		return run.No
	}
}

// take closes a question. It returns nil if that was not open.
func (qs *questions) take(id string) *question {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	i := slices.IndexFunc(qs.open, func(q *question) bool { return q.ID == id })
	if i < 0 {
		return nil
	}
	q := qs.open[i]
	qs.open = slices.Delete(qs.open, i, i+1)
	qs.changed()
	return q
}

func (qs *questions) list() any {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return map[string]any{"questions": append([]*question{}, qs.open...)}
}

type reply struct {
	Answer approval.Answer `json:"answer"`
}

func replyOf(answer run.Answer) reply {
	switch answer {
	case run.Once:
		return reply{approval.Once}
	case run.Always:
		return reply{approval.Always}
	default:
		return reply{approval.Deny}
	}
}

func readAnswer(r *http.Request) (run.Answer, error) {
	var body reply
	if err := readJSON(r, &body); err != nil {
		return run.No, err
	}
	for _, answer := range []run.Answer{run.No, run.Once, run.Always} {
		if replyOf(answer) == body {
			return answer, nil
		}
	}
	return run.No, errorf(http.StatusBadRequest, "the answer must be once, always or deny, not %q", body.Answer)
}

func (s *server) answerQuestion(r *http.Request) (any, error) {
	answer, err := readAnswer(r)
	if err != nil {
		return nil, err
	}
	q := s.questions.take(r.PathValue("id"))
	if q == nil {
		return nil, errorf(http.StatusNotFound, "no open question has the id %q", r.PathValue("id"))
	}
	q.answer <- answer
	return replyOf(answer), nil
}

func (s *server) listApprovals(*http.Request) (any, error) {
	return approval.NewStore(s.paths.Data).Read()
}

func (s *server) answerApproval(r *http.Request) (any, error) {
	answer, err := readAnswer(r)
	if err != nil {
		return nil, err
	}
	return approval.NewStore(s.paths.Data).Answer(r.Context(), r.PathValue("id"), replyOf(answer).Answer)
}
