// Package credfile finds the values in dotenv and other credentials files. In such a file
// every value is taken for a secret, unless it is plainly a harmless setting.
package credfile

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Format is how a credentials file is written.
type Format uint8

// The formats. The zero Format is that of any other file.
const (
	None Format = iota
	// Dotenv has KEY=value.
	Dotenv
	// INI has key = value.
	INI
	// Colon has key: value, as YAML and indented JSON do.
	Colon
	netrc
	pgpass
)

var formatsByName = map[string]Format{
	".env": Dotenv, ".envrc": Dotenv, ".flaskenv": Dotenv, ".dev.vars": Dotenv, ".secrets": Dotenv,
	".npmrc": INI, ".pypirc": INI, ".my.cnf": INI, ".s3cfg": INI, ".boto": INI, ".credentials": INI,
	"rclone.conf": INI, ".netrc": netrc, "_netrc": netrc, ".pgpass": pgpass, "pgpass.conf": pgpass,
}

var (
	formatsByExtension = map[string]Format{
		".ini": INI, ".toml": INI, ".cfg": INI, ".conf": INI, ".properties": INI, ".tfvars": INI, ".txt": INI,
		".json": Colon, ".yaml": Colon, ".yml": Colon,
	}
	sampleName = regexp.MustCompile(`[._-](?:example|sample|template|tmpl|dist|schema|defaults)\b|^(?:example|sample)\.`)
	// codeNames end as a dotenv file's name does.
	codeNames = []string{"process.env", "import.meta.env", "os.env", "deno.env", "bun.env", "rails.env", "self.env",
		"this.env", "c.env", "ctx.env", "cmd.env"}
	codeExtensions = []string{".js", ".ts", ".mjs", ".cjs", ".py", ".go", ".md"}
)

// FormatOf returns the format of the file at a path.
func FormatOf(file string) Format {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	name := path.Base(file)
	extension := path.Ext(name)
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	format := formatsByName[name]
	switch {
	case format != None:
		return format
	case name == "credentials" && name != file: // alone, it is more often a word to search for
		return INI
	case stem == "credentials", stem == "secrets", stem == "secret":
		format = formatsByExtension[extension]
	}
	isDotenv := strings.HasPrefix(name, ".env") && strings.ContainsAny(name[4:5], ".-_") || extension == ".env"
	if isDotenv && !slices.Contains(codeNames, name) && !slices.Contains(codeExtensions, extension) {
		format = Dotenv
	}
	if format == None || sampleName.MatchString(name) {
		return None
	}
	return format
}

var (
	// loaders stand before a file that a command uses, and does not print.
	loaders      = strings.Fields("source --env-file --envfile --exclude")
	dotCommand   = regexp.MustCompile(`(?:^|[;&(\n"']) *\. +$`)
	printsOwnEnv = regexp.MustCompile(`(?m)\b(?:printenv|export -p)\b|[;&] *(?:env|set) *(?:$|[|;&"'])`)
)

// Named returns the credentials files that a path, a command or a script names, and the
// format of the first that it may print.
func Named(text string) (files []string, printed Format) {
	isSeparator := func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`=<>|;&(){},:*", r) }
	previous := ""
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(text, `\"`, `"`), isSeparator) {
		if strings.ContainsAny(word, "./_") && FormatOf(word) != None {
			files = append(files, word)
			isLoaded := slices.Contains(loaders, previous) || dotCommand.MatchString(text[:strings.Index(text, word)])
			if !isLoaded || strings.Count(text, word) > 1 || printsOwnEnv.MatchString(text) {
				printed = cmp.Or(printed, FormatOf(word))
			}
		}
		previous = word
	}
	return files, printed
}
