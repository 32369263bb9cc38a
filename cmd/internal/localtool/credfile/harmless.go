package credfile

import (
	"regexp"
	"slices"
	"strings"
)

var (
	secretKey = regexp.MustCompile(
		`(?i)pass|pwd|secret|token|credential|private|salt|pepper|seed|signature|(?:^|[_.-])(?:key|pin|pw|otp|code|auth)$`)
	// settingKey ends the keys whose values say how a program behaves.
	settingKey = regexp.MustCompile(`(?i)(?:^|[_.-])(?:env|environment|stage|mode|level|debug|port|region|zone|locale|` +
		`lang|language|tz|timezone|timeout|ttl|interval|version|driver|adapter|dialect|engine|connection|provider|` +
		`channel|format|encoding|charset|output|type|scheme|protocol|algorithm|model|currency|theme|size|limit|` +
		`count|retries|workers|dir|path|app_name|project_name|service_name|expires_in|lifetime)$`)
	settingValue = regexp.MustCompile(`^[\w .,:/+-]{1,48}$`)
	randomRun    = regexp.MustCompile(`[A-Za-z0-9]{20}`)

	// plainValue is a small number, a duration or a size, an address on this machine, or another variable.
	plainValue = regexp.MustCompile(`^(?:-?\d{1,5}(?:\.\d{1,3}){0,2}(?i:ms|[smhd]|[kmg]i?b?)?` +
		`|(?:[a-z]+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?(?:/[a-z0-9/_-]{0,16})?)$`)
	reference  = regexp.MustCompile(`^\$(?:\{\w+\}|[A-Z][A-Z_]*)$`)
	switches   = strings.Fields(`true false null none nil [] {} [ { | > |- >-`)
	plainWords = strings.Fields(`yes no on off enabled disabled auto default development production staging test
		local dev prod debug info warn warning error verbose utf-8 utf8 utc json text *`)
)

// isHarmless reports whether a setting can be shown.
func isHarmless(key, value string) bool {
	lower := strings.ToLower(value)
	switch {
	case strings.TrimSpace(value) == "", slices.Contains(switches, lower), reference.MatchString(value):
		return true
	case settingKey.MatchString(key) && settingValue.MatchString(value) && !randomRun.MatchString(value):
		return true
	case secretKey.MatchString(key):
		return false
	}
	return slices.Contains(plainWords, lower) || plainValue.MatchString(value)
}
