package config_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/knack-skills/knack/config"
)

// stateWith makes a state directory that holds the given config. A real program
// passes the zero Options and gets its user's.
func stateWith(text string) (opts config.Options, remove func()) {
	dir, err := os.MkdirTemp("", "config")
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "openclaw.json"), []byte(text), 0o600); err != nil {
		log.Fatal(err)
	}
	return config.Options{Dir: dir, Environ: []string{"HOME=" + dir, "OPENCLAW_STATE_DIR=" + dir}}, func() { os.RemoveAll(dir) }
}

func ExampleLoad() {
	opts, remove := stateWith(`{
		agents: { entries: { writer: { skills: ["weather"] } } },
		skills: { entries: { weather: { apiKey: "${WEATHER_KEY}" } } },
	}`)
	defer remove()

	cfg, err := config.Load(opts)
	if err != nil {
		panic(err)
	}
	agent, err := cfg.Agent("")
	if err != nil {
		panic(err)
	}
	fmt.Println(agent.ID, "may use", agent.Skills)
	fmt.Println(cfg.CheckSecret(cfg.Skills.Entries["weather"].APIKey))
	// Output:
	// writer may use [weather]
	// the variable WEATHER_KEY is not set
}

func ExampleConfig_Decode() {
	opts, remove := stateWith(`{ gateway: { auth: { token: "hunter2" } } }`)
	defer remove()

	cfg, err := config.Load(opts)
	if err != nil {
		panic(err)
	}
	gateway := struct {
		Port int
		Auth struct{ Token config.Secret }
	}{Port: 8080}
	if err := cfg.Decode("gateway", &gateway); err != nil {
		panic(err)
	}
	fmt.Println(gateway.Port, gateway.Auth.Token)
	// Output: 8080 __OPENCLAW_REDACTED__
}

func ExampleEdit() {
	opts, remove := stateWith(`{
  skills: {
    allowBundled: ['weather'], // the only one that I trust
  },
}`)
	defer remove()

	result, err := config.Edit(context.Background(), opts, config.Change{Path: "skills.install.nodeManager", Value: "pnpm"})
	if err != nil {
		panic(err)
	}
	text, err := os.ReadFile(result.Files[0])
	if err != nil {
		panic(err)
	}
	fmt.Println(string(text))
	// Output:
	// {
	//   skills: {
	//     allowBundled: ['weather'], // the only one that I trust
	//     install: {
	//       nodeManager: 'pnpm',
	//     },
	//   },
	// }
}
