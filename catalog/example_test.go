package catalog_test

import (
	"fmt"
	"log"
	"path/filepath"
	"strings"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
)

// exampleSnapshot loads the home in testdata. A real program passes config.Options{}.
func exampleSnapshot() *catalog.Snapshot {
	home, err := filepath.Abs("testdata/home")
	if err != nil {
		log.Fatal(err)
	}
	cfg, err := config.Load(config.Options{Dir: home, Environ: []string{
		"HOME=" + home, "USERPROFILE=" + home, "OPENCLAW_BUNDLED_SKILLS_DIR=" + filepath.Join(home, "none"),
	}})
	if err != nil {
		log.Fatal(err)
	}
	snap, err := catalog.Load(cfg, catalog.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return snap
}

func ExampleLoad() {
	for _, e := range exampleSnapshot().Skills {
		if e.Offered() {
			fmt.Printf("%s is ready as /%s\n", e.Name, e.Command)
		} else {
			fmt.Printf("%s is not: %s\n", e.Name, e.Reason())
		}
	}
	// Output:
	// tide-table is not: it needs variable TIDES_KEY
	// trip-packing is ready as /trip_packing
}

func ExampleSnapshot_Prompt() {
	_, list, _ := strings.Cut(exampleSnapshot().Prompt().Text, "\n\n") // after the introduction
	fmt.Println(list)
	// Output:
	// <available_skills>
	//   <skill>
	//     <name>trip-packing</name>
	//     <description>Make a packing list for a trip.</description>
	//     <location>~/.agents/skills/trip-packing/SKILL.md</location>
	//   </skill>
	// </available_skills>
}

func ExampleSnapshot_Invoke() {
	inv, err := exampleSnapshot().Invoke("/trip-packing three days in Oslo")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(inv.Skills[0].Body)
	fmt.Println(inv.Text)
	// Output:
	// Ask where and for how long, then list what to pack by bag.
	// three days in Oslo
}

func ExampleSnapshot_Find() {
	for _, match := range exampleSnapshot().Find("what should I put in my bags?", 5) {
		fmt.Println(match.Name)
	}
	// Output: trip-packing
}
