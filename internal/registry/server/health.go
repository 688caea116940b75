package server

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const readyTimeout = 2 * time.Second

func (s *Server) ready(req *request) (*reply, error) {
	ctx, cancel := context.WithTimeout(req.Context(), readyTimeout)
	defer cancel()
	if err := s.reg.Ping(ctx); err != nil {
		s.log.Error("not ready", "error", err)
		return textReply(http.StatusServiceUnavailable, "the database does not answer"), nil
	}
	return textReply(http.StatusOK, "ok"), nil
}

func (s *Server) scrape(req *request) (*reply, error) {
	totals, err := s.reg.Totals(req.Context())
	if err != nil {
		return nil, err
	}
	body := s.metrics.text()
	gauge := func(name, help string, value int64) {
		body = fmt.Appendf(body, "# HELP %s %s\n# TYPE %[1]s gauge\n%[1]s %[3]d\n", name, help, value)
	}
	gauge("knack_accounts", "People and organisations.", totals.Accounts)
	gauge("knack_skills", "Skills.", totals.Skills)
	gauge("knack_releases", "Releases.", totals.Releases)
	gauge("knack_open_scans", "Scans that are queued or running.", totals.OpenScans)
	return newReply(http.StatusOK, []string{"text/plain; version=0.0.4; charset=utf-8"}, body), nil
}
