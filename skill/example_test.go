package skill_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/knack-skills/knack/skill"
)

// A real program passes os.DirFS(dir), or the FS of an os.Root.
var weather = fstest.MapFS{"SKILL.md": {Data: []byte(`---
name: weather
description: Get the forecast.
metadata: {"clawdis": {"requires": {"bins": ["curl"]}}}
---
Run {baseDir}/forecast.sh.
`)}}

func ExampleLoad() {
	s, err := skill.Load(weather, "weather")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Name, "needs", s.Requires.Bins)
	fmt.Println(s.Diagnostics[0].Location(), s.Diagnostics[0].Message)
	// Output:
	// weather needs [curl]
	// SKILL.md:4 metadata.clawdis is an outdated key; OpenClaw ignores the block and any gates in it
}

func ExampleValidate() {
	for _, d := range skill.Validate(weather, "weather") {
		if d.Severity == skill.Error {
			fmt.Println(d.Location(), d.Code)
		}
	}
	// Output: SKILL.md:6 missing-file
}

func ExampleFix() {
	changes, err := skill.Fix(weather, "weather")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", changes[0].After)
	// Output:
	// ---
	// name: weather
	// description: Get the forecast.
	// metadata: {"openclaw": {"requires": {"bins": ["curl"]}}}
	// ---
	// Run {baseDir}/forecast.sh.
}
