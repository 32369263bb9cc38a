package redact_test

import (
	"fmt"

	"github.com/redactkit/redactkit/redact"
)

// A config's list replaces the defaults, so start from them to add one profile.
func ExampleBuiltInProfiles() {
	var cfg redact.Config
	for _, p := range redact.BuiltInProfiles() {
		if p.Default || p.Name == "financial" {
			cfg.Profiles = append(cfg.Profiles, p.Name)
		}
	}
	fmt.Println(cfg.Profiles)
	// Output: [general developer cues japan taiwan_strict names_in_text financial]
}
