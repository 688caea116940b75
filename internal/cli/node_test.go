package cli

import "testing"

func TestCrossesNetworkInClear(t *testing.T) {
	for address, want := range map[string]bool{
		"http://127.0.0.1:18790":   false,
		"http://[::1]:18790":       false,
		"http://localhost:18790":   false,
		"https://gateway.example":  false,
		"http://gateway.example":   true,
		"http://192.0.2.1:18790":   true,
		"http://localhost.example": true,
		"http://127.0.0.1.example": true,
	} {
		if got := crossesNetworkInClear(address); got != want {
			t.Errorf("%s: got %t", address, got)
		}
	}
}
