package release

import (
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/redactkit/redactkit/cmd/internal/cli"
	"github.com/redactkit/redactkit/cmd/internal/proxycmd"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

var update = flag.Bool("update", false, "add new names to the golden files")

const module = "github.com/redactkit/redactkit"

func readLines(name string) []string {
	data := must.Get(os.ReadFile(filepath.Join("testdata", name)))
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// golden fails if a line of released-NAME is gone, whatever the flags say. Any other
// difference from the file NAME fails without -update.
func golden(t *testing.T, name string, lines []string) {
	for _, line := range readLines("released-" + name) {
		if !slices.Contains(lines, line) {
			t.Errorf("a release had this, so it must stay: %s", line)
		}
	}
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	if *update {
		must.Do(os.WriteFile(filepath.Join("testdata", name), []byte(strings.Join(lines, "\n")+"\n"), 0o644))
		return
	}
	listed := readLines(name)
	for _, line := range lines {
		if !slices.Contains(listed, line) {
			t.Errorf("this would be permanent; if that is meant, run with -update: %s", line)
		}
	}
	for _, line := range listed {
		if !slices.Contains(lines, line) {
			t.Errorf("this is gone; if that is meant, run with -update: %s", line)
		}
	}
}

// productPackages matches the packages of the published module. A pattern of folders stops at a nested module.
const productPackages = "../../../..."

// goList returns the lines that go list prints for a format, each split at its tabs.
func goList(format string, args ...string) (rows [][]string) {
	cmd := exec.Command("go", append([]string{"list", "-f", format}, args...)...)
	cmd.Stderr = os.Stderr
	for line := range strings.Lines(string(must.Get(cmd.Output()))) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return rows
}

// publicPackages returns the types and the folder of each package that users can import.
func publicPackages() map[*types.Package]string {
	dirs := map[string]string{}
	for _, fields := range goList("{{.ImportPath}}\t{{.Name}}\t{{.Dir}}", productPackages) {
		if !strings.Contains(fields[0], "/internal") && fields[1] != "main" {
			dirs[fields[0]] = fields[2]
		}
	}
	exports := map[string]string{}
	args := slices.AppendSeq([]string{"-export", "-deps"}, maps.Keys(dirs))
	for _, fields := range goList("{{.ImportPath}}\t{{.Export}}", args...) {
		exports[fields[0]] = fields[1]
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	packages := map[*types.Package]string{}
	for path, dir := range dirs {
		packages[must.Get(compiled.Import(path))] = dir
	}
	return packages
}

func describe(pkg *types.Package, object types.Object) (lines []string) {
	short := func(other *types.Package) string {
		if other == pkg {
			return ""
		} else if strings.Contains(other.Path(), "/internal") {
			return "INTERNAL"
		}
		return other.Name()
	}
	name := object.Name()
	switch underlying := object.Type().Underlying(); object := object.(type) {
	case *types.Const:
		return []string{types.ObjectString(object, short) + " = " + object.Val().ExactString()}
	case *types.TypeName:
		if fields, ok := underlying.(*types.Struct); ok {
			lines = []string{"type " + name + " struct"}
			for i := range fields.NumFields() {
				if f := fields.Field(i); f.Exported() {
					lines = append(lines, strings.TrimSpace(fmt.Sprintf("field %s.%s %s %s", name, f.Name(), types.TypeString(f.Type(), short), fields.Tag(i))))
				}
			}
		} else {
			lines = []string{"type " + name + " " + types.TypeString(underlying, short)}
		}
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			if method.Obj().Exported() {
				lines = append(lines, "method "+name+"."+method.Obj().Name()+strings.TrimPrefix(types.TypeString(method.Type(), short), "func"))
			}
		}
		return lines
	}
	return []string{types.ObjectString(object, short)}
}

func TestExportedNames(t *testing.T) {
	var lines []string
	for pkg, dir := range publicPackages() {
		examples := exampleNames(dir)
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			if !object.Exported() {
				continue
			}
			for _, line := range describe(pkg, object) {
				lines = append(lines, strings.TrimPrefix(pkg.Path(), module+"/")+": "+line)
				if strings.Contains(line, "INTERNAL") {
					t.Errorf("%s shows a type that users cannot import", line)
				}
			}
			if err := checkAlias(object); err != nil {
				t.Errorf("%s.%s %v", pkg.Name(), name, err)
			}
			if _, isFunc := object.(*types.Func); isFunc && !examples[name] {
				t.Errorf("no Example calls %s.%s", pkg.Name(), name)
			}
		}
	}
	golden(t, "api.txt", lines)
}

// checkAlias refuses an alias of an internal type, since the documentation would not show its fields and methods.
// The one exception is redact.Shape, which is opaque.
func checkAlias(object types.Object) error {
	name, ok := object.(*types.TypeName)
	if !ok || !name.IsAlias() {
		return nil
	}
	target, ok := types.Unalias(name.Type()).(*types.Named)
	if !ok || target.Obj().Pkg() == nil || !strings.Contains(target.Obj().Pkg().Path(), "/internal") {
		return nil
	}
	if name.Pkg().Path() != module+"/redact" || name.Name() != "Shape" {
		return errors.New("is an alias of an internal type; declare the type in the public package")
	}
	fields, ok := target.Underlying().(*types.Struct)
	if !ok || slices.ContainsFunc(slices.Collect(fields.Fields()), (*types.Var).Exported) {
		return errors.New("must be a struct with no exported fields")
	}
	return nil
}

func TestOnlyAnOpaqueShapeMayBeAnAlias(t *testing.T) {
	public := types.NewPackage(module+"/redact", "redact")
	internal := types.NewPackage(module+"/internal/shape", "shape")
	for _, c := range []struct {
		alias, field string
		allowed      bool
	}{
		{"Shape", "layout", true},
		{"Shape", "Layout", false},
		{"Other", "layout", false},
	} {
		field := types.NewField(token.NoPos, internal, c.field, types.Typ[types.Int], false)
		fields := types.NewStruct([]*types.Var{field}, nil)
		target := types.NewNamed(types.NewTypeName(token.NoPos, internal, "Shape", nil), fields, nil)
		alias := types.NewAlias(types.NewTypeName(token.NoPos, public, c.alias, nil), target)
		if err := checkAlias(alias.Obj()); (err == nil) != c.allowed {
			t.Errorf("%s with the field %s: %v", c.alias, c.field, err)
		}
	}
}

// exampleNames returns every name that a folder's examples use.
func exampleNames(dir string) map[string]bool {
	names := map[string]bool{}
	for _, path := range must.Get(filepath.Glob(filepath.Join(dir, "example*_test.go"))) {
		ast.Inspect(must.Get(parser.ParseFile(token.NewFileSet(), path, nil, 0)), func(n ast.Node) bool {
			if name, ok := n.(*ast.Ident); ok {
				names[name.Name] = true
			}
			return true
		})
	}
	return names
}

func TestCommandsAndFlags(t *testing.T) {
	var lines []string
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		lines = append(lines, cmd.CommandPath())
		for _, alias := range cmd.Aliases {
			lines = append(lines, cmd.Parent().CommandPath()+" "+alias)
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { lines = append(lines, cmd.CommandPath()+" --"+f.Name+" "+f.Value.Type()) })
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(cli.Redactkit())
	visit(proxycmd.Command())
	golden(t, "commands.txt", lines)
}
