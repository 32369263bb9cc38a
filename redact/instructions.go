package redact

// Instructions returns [Instructions] for the spelling that [Config.TokenStyle] gives new tokens.
func (m *Manager) Instructions() string {
	e, err := m.engine()
	if err != nil { // no token is made until the config is mended
		return Instructions
	}
	return e.rules.TokenStyle.Explain(Instructions)
}
