package home

import (
	"github.com/redactkit/redactkit/cmd/internal/org"
)

// Org returns the store of the home's team. Keep it, since it caches what it reads.
func (h Home) Org() *org.Store { return org.New(h.Dir, h.ConfigPath()) }
