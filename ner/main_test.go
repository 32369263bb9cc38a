package ner

import (
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Seeded(m, 200) }
