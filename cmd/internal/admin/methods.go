package admin

// table names every method. docs/admin-api.md describes each.
func (s *Server) table() map[string]method {
	return map[string]method{
		"redaction.get":        takes(s.getSettings),
		"redaction.update":     takes(s.updateSettings),
		"redaction.dry_run":    takes(s.dryRun),
		"redaction.playground": takes(s.playground),

		"redaction.custom_rules.list":        takes(s.listRules),
		"redaction.custom_rules.upsert":      takes(s.store.Upsert),
		"redaction.custom_rules.remove":      takes(s.removeRule),
		"redaction.custom_rules.set_enabled": takes(s.enableRule),
		"redaction.suggest_pattern":          takes(s.suggest),
		"redaction.profiles.import":          takes(s.store.Import),
		"redaction.profiles.set_enabled":     takes(s.enableProfile),
		"redaction.profiles.remove":          takes(s.removePack),

		"redaction.model.status":  takes(s.modelStatus),
		"redaction.model.install": takes(s.installModel),
		"redaction.model.cancel":  takes(s.cancelModel),
		"redaction.model.remove":  takes(s.removeModel),

		"field_rules.upsert": takes(s.saveFieldRule),
		"field_rules.check":  takes(s.checkFieldRule),

		"write_back.get":      takes(s.getWriteBack),
		"data_sources.upsert": takes(s.saveToolSource),
		"data_sources.remove": takes(s.removeToolSource),
		"db_sources.list":     takes(s.listDatabases),
		"db_sources.test":     takes(s.testDatabase),
		"db_sources.upsert":   takes(s.saveDatabase),
		"db_sources.remove":   takes(s.removeDatabase),
		"db_sources.tables":   takes(s.databaseTables),
		"db_sources.propose":  takes(s.propose),
		"files.list":          takes(s.listFiles),
		"files.columns":       takes(s.fileColumns),

		"agents.list":    takes(s.listAgents),
		"agents.update":  takes(s.updateAgents),
		"agents.remove":  takes(s.removeAgent),
		"delegation.get": takes(s.getDelegation),
		"delegation.set": takes(s.setDelegation),

		"sessions.list": takes(s.listSessions),
		"values.list":   takes(s.listValues),
		"values.allow":  takes(s.allowValue),
		"values.erase":  takes(s.eraseValues),

		"activity.get":    takes(s.activity),
		"activity.events": takes(s.listEvents),
		"config.check":    takes(s.checkFiles),
		"config.get":      takes(s.getFiles),
		"config.save":     takes(s.saveFiles),
	}
}

// named is the parameters of a method about one source or profile.
type named struct {
	Name string `json:"name"`
}

// orEmpty keeps a list from being sent as null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
