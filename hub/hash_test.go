package hub_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack-skills/knack/hub"
	"github.com/knack-skills/knack/internal/peertest"
)

func TestHashesMatchClawHub(t *testing.T) {
	const script = `
		const lib = await import(process.argv[1]);
		for (const files of JSON.parse((await import("node:fs")).readFileSync(0, "utf8")))
			console.log(lib.buildSkillFingerprint(files), lib.buildGitHubFolderContentHash(files));`
	alphabet := []rune("aAbBzZ019 _-,;!.'()[]{}@/&#%+=~$éÉñßяЯ中文あ")
	random := rand.New(rand.NewPCG(1, 2))
	sets := make([][]hub.File, 300)
	for i := range sets {
		for range 12 {
			name := make([]rune, 1+random.IntN(4))
			for j := range name {
				name[j] = alphabet[random.IntN(len(alphabet))]
			}
			sets[i] = append(sets[i], hub.NewFile(string(name), []byte(string(name))))
		}
	}
	input, err := json.Marshal(sets)
	if err != nil {
		t.Fatal(err)
	}
	cmd := peertest.Command(t, t.TempDir(), "node", "--input-type=module", "-e", script, filepath.Join(peertest.Dir(t), "node_modules/clawhub/dist/skills.js"))
	cmd.Stdin = bytes.NewReader(input)
	want := strings.Split(string(peertest.Output(t, cmd)), "\n")
	for i, files := range sets {
		if got := hub.Fingerprint(files) + " " + hub.ContentHash(files); got != want[i] {
			t.Fatalf("the hashes of %v differ from clawhub's", files)
		}
	}
}
