package agents

import (
	"regexp"
	"strings"
)

// sqlServer matches the name, command or arguments of a server that is likely to run the LLM's SQL.
var sqlServer = regexp.MustCompile(`(?i)sql|postgres|mariadb|dbhub|duckdb|motherduck|clickhouse|snowflake|bigquery|redshift|` +
	`supabase|cockroach|oracle|databricks|database|(?:\b|_)(?:db|pg|neon|trino)(?:\b|_)`)

// SQLWarning says what a proxy cannot do for a server that runs SQL.
const SQLWarning = "it seems to run SQL, where an alias, a concatenation or a substring gets a value past the field rules " +
	"and cues, which go by column names. Read the database with 'redactkit mcp-server' instead, which follows each column; " +
	"or at least run 'redactkit db learn', which hides whole values under any name"

// SQLServers returns the names of a config file's servers that seem to run SQL.
func SQLServers(path string) (names []string, _ error) {
	_, err := edit(path, func(e entry) error {
		command, args, _ := e.launch() // an entry that cannot be read is judged by its name
		if isOwnServer(command, args) {
			return nil
		}
		words := append([]string{command}, args...)
		if w, ok := parseProxyArgs(command, args); ok {
			words = args[len(w.flags):]
		}
		if sqlServer.MatchString(e.name() + " " + strings.Join(words, " ")) {
			names = append(names, e.name())
		}
		return nil
	})
	return names, err
}
