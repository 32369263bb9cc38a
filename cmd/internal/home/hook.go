package home

import "github.com/redactkit/redactkit/redact"

// DataFileGuard returns the guard's mode by the config, which is "off" while redaction is.
func (h Home) DataFileGuard() (string, error) {
	data, err := h.ReadConfig()
	if err != nil {
		return "", err
	}
	cfg, err := redact.ParseConfig(h.ConfigPath(), data)
	if cfg.Enabled != nil && !*cfg.Enabled {
		return "off", err
	}
	return cfg.DataFileGuard, err
}
