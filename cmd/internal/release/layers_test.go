package release

import (
	"slices"
	"strings"
	"testing"
)

// layers lists the module's packages from the top down. A package may import only those on a later line.
// A name also stands for the folders below it that are not listed, and these may import each other.
var layers = []string{
	"cmd/internal/e2e cmd/internal/release examples",
	"internal/testutil",

	// The application.
	"cmd/redactkit cmd/mcp-proxy",
	"cmd/internal/cli",
	"cmd/internal/proxycmd",
	"cmd/internal/clikit",
	"cmd/internal/admin cmd/internal/launch",
	"cmd/internal/upkeep cmd/internal/doctor cmd/internal/filecopy",
	"cmd/internal/gateway cmd/internal/localtool cmd/internal/hooks cmd/internal/tablemask cmd/internal/schemadoc",
	"cmd/internal/edit cmd/internal/agents",
	"cmd/internal/signin cmd/internal/stdioserve cmd/internal/chat",
	"cmd/internal/sources",
	"cmd/internal/org",
	"cmd/internal/edit/tomledit",

	// The operator's home, which the application and the SDK both open.
	"redact/home",
	"internal/home",
	"internal/fileutil",

	// The SDK's adapters.
	"filesrc/filequery",
	"mcpwire redact/llmhttp dbconn filesrc delegation ner redact/sqlvault redact/vaulttest redact/leaktest",
	"internal/llmproxy internal/document",
	"internal/dialect internal/tabular internal/sqlschema internal/child internal/httpserve",

	// The core.
	"redact",
	"redact/internal/find redact/internal/ledger redact/internal/restore redact/internal/govalue",
	"redact/internal/learnt redact/internal/logindex",
	"redact/internal/history redact/internal/rules redact/internal/fault",
	"redact/internal/field redact/internal/spelling redact/internal/profiles redact/internal/hyperscan",
	"redact/internal/scan",
	"redact/internal/dfa redact/internal/namemodel redact/internal/dict redact/internal/jsonpath internal/textnorm",
	"redact/internal/slots redact/internal/memo",

	// What any package may use.
	"internal/access internal/dbmask",
	"registry internal/shape internal/audit internal/sse internal/tomlfile",
	"internal/vaultlog",
	"internal/jsontape internal/token internal/names internal/rawjson internal/safeerr internal/version",
	"internal/unzip",
}

// within reports whether pkg is the package dir or one below it.
func within(pkg, dir string) bool { return pkg == dir || strings.HasPrefix(pkg, dir+"/") }

// layerOf returns the longest name in layers that stands for pkg, and its line. The name is empty if none does.
func layerOf(pkg string) (name string, line int) {
	for i, layer := range layers {
		for dir := range strings.FieldsSeq(layer) {
			// A new package below redact must be given a layer of its own.
			if dir == "redact" && pkg != dir {
				continue
			}
			if within(pkg, dir) && len(dir) > len(name) {
				name = dir
				line = i
			}
		}
	}
	return name, line
}

// importGraph maps each of the module's packages to the module's packages in a field of go list, Imports or Deps.
func importGraph(field string) map[string][]string {
	graph := map[string][]string{}
	for _, row := range goList("{{.ImportPath}}\t{{join ."+field+` "\t"}}`, "-tags", "hyperscan", productPackages) {
		var imports []string
		for _, path := range row[1:] {
			if pkg, ok := strings.CutPrefix(path, module+"/"); ok {
				imports = append(imports, pkg)
			}
		}
		graph[strings.TrimPrefix(row[0], module+"/")] = imports
	}
	return graph
}

func TestImportsGoDownOnly(t *testing.T) {
	for pkg, imports := range importGraph("Imports") {
		name, line := layerOf(pkg)
		if name == "" {
			t.Errorf("%s is in no layer; add it to the table", pkg)
			continue
		}
		for _, imported := range imports {
			otherName, otherLine := layerOf(imported)
			if otherName != "" && otherName != name && otherLine <= line {
				t.Errorf("%s imports %s, which is not in a lower layer", pkg, imported)
			}
		}
	}
}

func TestUnwantedPackagesAreNotLinked(t *testing.T) {
	deps := importGraph("Deps")
	for pkg, unwanted := range map[string][]string{
		"redact":        {"internal/dialect", "mcpwire", "internal/document", "internal/tabular"},
		"cmd/mcp-proxy": {"internal/document", "internal/tabular"},
	} {
		if len(deps[pkg]) == 0 {
			t.Errorf("go list shows no dependencies of %s", pkg)
		}
		for _, dep := range deps[pkg] {
			if slices.ContainsFunc(unwanted, func(dir string) bool { return within(dep, dir) }) {
				t.Errorf("%s links %s", pkg, dep)
			}
		}
	}
}
