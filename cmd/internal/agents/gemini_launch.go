package agents

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
)

const (
	geminiURLVariable     = "GOOGLE_GEMINI_BASE_URL"
	vertexURLVariable     = "GOOGLE_VERTEX_BASE_URL"
	codeAssistURLVariable = "CODE_ASSIST_ENDPOINT" // for a Google account's sign-in
)

func pointGeminiCLI(l *Launch) error {
	env, path := l.geminiDotenv()
	// Gemini CLI reads a project's file only if the user trusts the project, which we cannot tell.
	isUsers := filepath.Dir(path) == l.home() || filepath.Dir(path) == filepath.Join(l.home(), ".gemini")
	for _, name := range []string{geminiURLVariable, vertexURLVariable, codeAssistURLVariable} {
		if env[name] != "" && l.Env[name] == "" && !isUsers {
			return fmt.Errorf("%s sets %s; export it in your shell, and the gateway will send on to it", path, name)
		}
	}
	maps.Copy(env, l.Env)
	usesKey := env["GEMINI_API_KEY"] != "" && env["GOOGLE_GENAI_USE_GCA"] != "true" &&
		env["GOOGLE_GENAI_USE_VERTEXAI"] != "true"
	l.pointGoogle(env)
	l.Env[codeAssistURLVariable] = l.Serve(Upstream{BaseURL: env[codeAssistURLVariable], Dialects: []string{"codeassist"}})
	if !usesKey || l.flagValues("-p", "--prompt") == nil { // on a terminal it asks
		return nil
	}
	return l.checkGeminiSignIn()
}

// pointGoogle sends on to where some variables point.
func (l *Launch) pointGoogle(from map[string]string) {
	headers := headerNames(from["GEMINI_CLI_CUSTOM_HEADERS"], ",")
	vertex := cmp.Or(from[vertexURLVariable], vertexURL(from["GOOGLE_CLOUD_LOCATION"]))
	gemini := from[geminiURLVariable]
	l.Env[geminiURLVariable] = l.Serve(Upstream{BaseURL: gemini, Dialects: []string{"gemini"}, Headers: headers})
	l.Env[vertexURLVariable] = l.Serve(Upstream{BaseURL: vertex, Dialects: []string{"vertex"}, Headers: headers})
}

func vertexURL(location string) string {
	switch {
	case location == "global", !bareKey.MatchString(location):
		return ""
	case location == "us", location == "eu":
		return "https://aiplatform." + location + ".rep.googleapis.com"
	}
	return "https://" + location + "-aiplatform.googleapis.com"
}

var dotenvLine = regexp.MustCompile(`(?m)^(?:export )?(\w+) *= *["']?([^\s"']*)`)

// geminiDotenv returns the variables of the nearest .env file, which Gemini CLI adds to its environment.
func (l *Launch) geminiDotenv() (env map[string]string, path string) {
	env = map[string]string{}
	folders := l.foldersUp()
	slices.Reverse(folders)
	for _, dir := range append(folders, l.home()) {
		for _, path := range []string{filepath.Join(dir, ".gemini", ".env"), filepath.Join(dir, ".env")} {
			text, err := os.ReadFile(path)
			if err != nil {
				continue
			}
			for _, match := range dotenvLine.FindAllStringSubmatch(string(text), -1) {
				env[match[1]] = match[2]
			}
			return env, path
		}
	}
	return env, ""
}

// checkGeminiSignIn says what Gemini CLI needs, where it would only say "Invalid auth method
// selected". With a base URL it no longer takes an API key in the environment for a choice.
func (l *Launch) checkGeminiSignIn() error {
	system := map[string]string{"darwin": "/Library/Application Support/GeminiCli", "windows": `C:\ProgramData\gemini-cli`}
	folder := cmp.Or(system[runtime.GOOS], "/etc/gemini-cli")
	own := filepath.Join(cmp.Or(l.Env["GEMINI_CLI_HOME"], l.home()), ".gemini", "settings.json")
	all, err := readLayers(JSON,
		cmp.Or(l.Env["GEMINI_CLI_SYSTEM_DEFAULTS_PATH"], filepath.Join(folder, "system-defaults.json")),
		own,
		filepath.Join(l.Dir, ".gemini", "settings.json"),
		cmp.Or(l.Env["GEMINI_CLI_SYSTEM_SETTINGS_PATH"], filepath.Join(folder, "settings.json")))
	if err != nil || all.table("security", "auth") != nil || all["selectedAuthType"] != nil {
		return err
	}
	return fmt.Errorf("behind any gateway it needs a saved way to sign in; start it once without -p and choose one, "+
		`or put {"security": {"auth": {"selectedType": "gemini-api-key"}}} in %s`, own)
}
