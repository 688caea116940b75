package gateway

import (
	"net/http"

	"github.com/knack-skills/knack/internal/mcp"
)

// serveMCP makes an agent's server when its first client comes.
func (s *server) serveMCP(w http.ResponseWriter, r *http.Request) {
	handler, err := s.mcpHandler(r.URL.Query().Get("agent"))
	if err != nil {
		respond(w, nil, err)
		return
	}
	handler.ServeHTTP(w, r)
}

// An mcpServer keeps its handler, which holds the clients' sessions.
type mcpServer struct {
	*mcp.Server
	handler http.Handler
}

func (s *server) mcpHandler(agentID string) (http.Handler, error) {
	snap, err := s.snapshot(agentID)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mcp == nil {
		return nil, errStopping()
	}
	id := snap.Agent.ID
	if _, ok := s.mcp[id]; !ok {
		made, err := mcp.New(s.live, id)
		if err != nil {
			return nil, err
		}
		s.mcp[id] = mcpServer{made, made.Handler()}
	}
	return s.mcp[id].handler, nil
}

func (s *server) closeMCP() {
	s.mu.Lock()
	servers := s.mcp
	s.mcp = nil
	s.mu.Unlock()
	for _, server := range servers {
		server.Close()
	}
}
