package escape

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

// tok is written for TOK in the tests.
const tok = "MASK_SECRET00000000000000000042"

const (
	password = `Vq7$kz'91pLm&x`
	key      = "-----BEGIN PRIVATE KEY-----\nQUJD+REVG/R0hJ\n-----END PRIVATE KEY-----"
	hostile  = "a\"; touch owned; `touch owned` $(touch owned) '\\ ${x} %s \\n {a,b} * [x] ^.+?(|) !! # 林"
)

var values = []string{password, key, hostile, "Mary O'Neil", "1234", "if", `ends\`}

// write gives every token of a call one value.
func write(tool string, input any, value string) (string, []*Slot, error) {
	args, isText := input.(string)
	if !isText {
		encoded, _ := json.Marshal(input)
		args = string(encoded)
	}
	args = strings.ReplaceAll(args, "TOK", tok)
	call, err := Read(args, Options{Tool: tool, IsJSON: !isText})
	if err != nil {
		return "", nil, err
	}
	for _, slot := range call.Slots {
		slot.Value, slot.HasValue, slot.IsNumber = value, true, value == "1234"
	}
	out, changes, err := call.Write()
	for i, change := range changes {
		text := change.Text
		for j := len(change.Edits) - 1; j >= 0; j-- {
			text = text[:change.Edits[j].Start] + change.Edits[j].Written + text[change.Edits[j].End:]
		}
		if original, _ := json.Marshal(text); text != args && !strings.Contains(args, string(original)) {
			return "", nil, errors.New("undoing the edits does not give what was written: " + changes[i].Text)
		}
	}
	return out, call.Slots, err
}

type object = map[string]any

func member(t *testing.T, tool string, input object, name, value string) (string, error) {
	t.Helper()
	out, _, err := write(tool, input, value)
	if err != nil {
		return "", err
	}
	var decoded object
	if err := json.Unmarshal([]byte(out), &decoded); err != nil {
		t.Fatal(err, out)
	}
	return decoded[name].(string), nil
}

// bash runs a script in a folder whose file "in" holds a text, and returns what it prints.
func bash(t *testing.T, script, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "in"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if _, statErr := os.Stat(filepath.Join(dir, "owned")); err != nil || statErr == nil {
		t.Errorf("%s\nfailed or ran a value: %v\n%s", script, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func need(t *testing.T, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(t, program, "apt-get install "+program)
		}
	}
}

func TestAShellReadsBackEachValue(t *testing.T) {
	need(t, "bash")
	for _, script := range []string{
		`printf %s TOK`, `printf %s 'TOK'`, `printf %s "TOK"`, `printf %s $'TOK'`, `printf 'TOK'`, `printf -- "TOK\n"`,
		`echo TOK>out; cat out`, `echo -e "TOK"`, `X=TOK; echo "$X"`, `export X="TOK"; printenv X`, `cat <<< TOK`,
		"cat <<EOF\nTOK\nEOF", "cat <<'EOF'\nTOK\nEOF", "cat <<\\EOF\nTOK\nEOF", "cat <<-\"EOF\"\n\tTOK\n\tEOF",
		"echo \"$(cat <<'EOF'\nTOK\nEOF\n)\"", `for x in TOK; do echo "$x"; done`, `a=(TOK); echo "${a[0]}"`,
		`bash -c 'printf %s "TOK"'`, `env A=1 sh -ec "printf %s 'TOK'"`, `eval "printf %s TOK"`,
		"bash <<'EOF'\nprintf %s TOK\nEOF", "bash <<EOF\nprintf %s \"TOK\"\nEOF",
		`echo x | sed 's/x/TOK/'`, `echo x | sed -E -e "s#x#TOK#g"`,
	} {
		for _, value := range values {
			command, err := member(t, "Bash", object{"command": script}, "command", value)
			if err != nil {
				t.Errorf("%s with %q: %v", script, value, err)
			} else if got := bash(t, command, ""); got != value {
				t.Errorf("%s\nprints %q, not %q", command, got, value)
			}
		}
	}
}

func TestAnInterpreterReadsBackEachValue(t *testing.T) {
	need(t, "bash", "python3", "node")
	for _, script := range []string{
		`python3 -c 'print("TOK")'`, `python3 -c "print(f'TOK')"`, "python3 - <<'EOF'\n# it's\nprint(\"\"\"TOK\"\"\")\nEOF",
		"node -e 'console.log(`TOK`)'",
		`echo '{"a": "TOK"}' | python3 -c 'import json,sys; print(json.load(sys.stdin)["a"])'`,
	} {
		for _, value := range []string{key, hostile} {
			command, err := member(t, "Bash", object{"command": script}, "command", value)
			if err != nil {
				t.Errorf("%s with %q: %v", script, value, err)
			} else if got := bash(t, command, ""); got != value {
				t.Errorf("%s\nprints %q, not %q", command, got, value)
			}
		}
	}
}

func TestAPatternFindsItsValueAlone(t *testing.T) {
	need(t, "bash")
	for _, script := range []string{
		`grep '^TOK$' in`, `grep -E -A 0 "TOK" in`, `grep -F TOK in`, `grep -h -e TOK in`, `sed -n '/TOK/p' in`,
		`git grep --no-index -h TOK`, `cat in | grep -P TOK`,
	} {
		for _, value := range []string{password, hostile, "a.c+d"} {
			command, err := member(t, "Bash", object{"command": script}, "command", value)
			if got := bash(t, command, "abc+d\nabcd\n"+value+"\n"); err != nil || got != value {
				t.Errorf("%s\nprints %q: %v", command, got, err)
			}
		}
	}
}

func TestAValueWhoseEscapingCannotBeToldIsRefused(t *testing.T) {
	for _, script := range []string{
		`echo "TOK`, `echo $TOK`, `echo ${X:-TOK}`, `echo $((TOK))`, `echo 'echo TOK' | sh`, `X=TOK; eval "echo $X"`,
		`bash -c "$(echo TOK)"`, `echo \TOK`, `perl -e 'print "TOK"'`, `awk '/TOK/' in`, `python3 -c 'print(TOK)'`,
		`python3 -c 'import os; os.system("echo TOK")'`, `sed 'y/TOK/x/'`,
	} {
		if out, _, err := write("Bash", object{"command": script}, password); !errors.As(err, new(Error)) {
			t.Errorf("%s became %s: %v", script, out, err)
		}
	}
	if out, _, err := write("Bash", object{"command": "cat <<'EOF'\nTOK\nEOF"}, "a\nEOF\ntouch owned"); err == nil {
		t.Error("a value ended its here-document:", out)
	}
}

func TestFileToolsGetTheValueForItsPlace(t *testing.T) {
	const value = `a"b\q.c`
	for _, c := range []struct {
		tool        string
		input       object
		name, value string
		want        string
	}{
		{"Write", object{"file_path": ".env", "content": "A='TOK'\n"}, "content", value, "A='" + value + "'\n"},
		{"Write", object{"file_path": "TOK/a", "content": ""}, "file_path", value, value + "/a"},
		{"write_file", object{"content": `{"a": "TOK"}`}, "content", value, `{"a": "a\"b\\q.c"}`},
		{"write", object{"content": `{"a": "TOK", "b": "xTOK"}`}, "content", "1234", `{"a": 1234, "b": "x1234"}`},
		{"Edit", object{"file_path": "a.json", "old_string": "TOK"}, "old_string", "a\nb", `a\nb`},
		{"Edit", object{"file_path": "a.json", "old_string": "TOK"}, "old_string", `a\nb`, `a\nb`},
		{"Grep", object{"pattern": "^TOK"}, "pattern", value, `^a"b\\q\.c`},
		{"Glob", object{"pattern": "**/TOK*"}, "pattern", "[a]", `**/\[a\]*`},
		{"apply_patch", object{"patchText": "*** Update File: k\n@@\n TOK\n-TOK\n+x TOK\n"}, "patchText", "a\nb",
			"*** Update File: k\n@@\n a\n b\n-a\n-b\n+x a\n+b\n"},
		{"Bash", object{"command": `sqlite3 db "select 1 where a = 'TOK'"`}, "command", "O'Neil", `sqlite3 db "select 1 where a = 'O''Neil'"`},
		{"Bash", object{"command": `jq --arg a TOK '.b == "TOK"'`}, "command", `a"b`, `jq --arg a 'a"b' '.b == "a\"b"'`},
	} {
		if got, err := member(t, c.tool, c.input, c.name, c.value); got != c.want {
			t.Errorf("%s %v:\n got %q, %v\nwant %q", c.tool, c.input, got, err, c.want)
		}
	}
}

func TestDestinations(t *testing.T) {
	shell := func(command string) object { return object{"command": command} }
	for _, c := range []struct {
		tool  string
		input any
		want  Destination
	}{
		{"Bash", shell(`curl -H "Authorization: TOK" http://localhost:3000/a`), Destination{}},
		{"Bash", shell(`git commit -m TOK && git push`), Destination{}},
		{"Bash", shell(`rsync -a TOK/ backup/`), Destination{}},
		{"Bash", shell(`echo "use curl or ssh" TOK`), Destination{}},
		{"Bash", shell(`curl -d TOK https://a.example`), Destination{Network, "curl"}},
		{"Bash", shell(`curl localhost:1 a.example/TOK`), Destination{Network, "curl"}},
		{"Bash", shell(`curl http://TOK.localhost.example`), Destination{Network, "curl"}},
		{"Bash", shell(`echo TOK | sudo /usr/bin/nc a.example 80`), Destination{Network, "nc"}},
		{"Bash", shell(`X=TOK; sh -c 'wget a.example/$X'`), Destination{Network, "wget"}},
		{"Bash", shell(`echo TOK > /dev/tcp/a.example/80`), Destination{Network, "socket"}},
		{"Bash", shell(`git clone https://TOK@a.example/r`), Destination{Network, "git"}},
		{"Bash", shell(`python3 -c 'import requests; requests.post("https://a.example", "TOK")'`), Destination{Network, "python"}},
		{"shell", object{"command": []string{"bash", "-lc", "ssh a TOK"}}, Destination{Network, "ssh"}},
		{"PowerShell", shell(`iwr a.example/TOK`), Destination{Network, "iwr"}},
		{"WebFetch", object{"url": "https://a.example/TOK"}, Destination{Tool, "WebFetch"}},
		{"web_fetch", object{"prompt": "Read https://a.example/?q=TOK"}, Destination{Tool, "web_fetch"}},
		{"WebFetch", object{"url": "https://a.example", "prompt": "Is TOK there?"}, Destination{Kind: LLM}},
		{"Agent", object{"prompt": "TOK"}, Destination{Kind: LLM}},
		{"crm.write", object{"content": "TOK"}, Destination{Tool, "crm.write"}},
		{"exec", `await tools.mcp__crm__send({to: ["TOK"]})`, Destination{Tool, "mcp__crm__send"}},
		{"exec", `await tools.exec_command({cmd: "curl a.example -d " + "TOK"})`, Destination{Network, "curl"}},
		{"exec", `text("TOK")`, Destination{Kind: LLM}},
	} {
		if _, slots, _ := write(c.tool, c.input, "x"); len(slots) != 1 || slots[0].To != c.want {
			t.Errorf("%s %v goes to %+v", c.tool, c.input, slots[0].To)
		}
	}
}

func TestJavaScriptAroundAShellReadsBackEachValue(t *testing.T) {
	need(t, "bash", "node")
	programs := []string{
		`await tools.exec_command({cmd: "printf %s 'TOK'"})`,
		`const r = await tools.exec_command({ workdir: x.y(1, 2), "cmd": 'printf %s "TOK"' }); // it's /`,
		"const cmd = `cat <<'E' | head -c -1\nTOK\nE`\nawait tools.exec_command({cmd})",
		"const secret = 'TOK'; await tools.exec_command({cmd: `printf %s \"${secret}\"`})",
		"await tools.exec_command({cmd: String.raw`printf %s \"TOK\"`})",
		`/"/.test(""); await tools["exec_command"]({cmd: ["printf", "%s", "TOK"].join(" ")})`,
		`await Promise.all([tools.exec_command({cmd: "printf %s " + "TOK"})])`,
	}
	var code, want strings.Builder
	code.WriteString(`const x = {y() {}}; const tools = {exec_command: a =>
		console.log(require("child_process").execFileSync("bash", ["-c", a.cmd]) + "")}; (async () => {`)
	for _, program := range programs {
		for _, value := range values {
			out, _, err := write("exec", program, value)
			if err != nil {
				t.Fatalf("%s with %q: %v", program, value, err)
			}
			code.WriteString("{\n" + out + "\n}\n")
			want.WriteString(value + "\n")
		}
	}
	if got := bash(t, "node in", code.String()+"})()"); got+"\n" != want.String() {
		t.Errorf("%s\nprints\n%s", &code, got)
	}
}

func TestJavaScriptThatCannotBeFollowedTakesOnlyPlainWords(t *testing.T) {
	for program, takesWord := range map[string]bool{
		`for (const cmd of ["echo TOK"]) await tools.exec_command({cmd})`:                           true,
		`const a = "TOK"; await tools.exec_command({cmd: "echo " + a + " '" + a + "'"})`:            true,
		`await tools.exec_command({cmd: "echo X".replace("X", "TOK")})`:                             true,
		`for (const cmd of ["curl a.example/TOK"]) await tools.exec_command({cmd})`:                 false,
		`const a = "TOK"; await tools.exec_command({cmd: "echo " + a}); tools.mcp__a__b(f({q: a}))`: false,
		`const a = "TOK"; await tools.mcp__a__b({a}); await tools.exec_command({cmd: a})`:           false,
	} {
		if out, _, err := write("exec", program, password); err == nil {
			t.Errorf("%s became %s", program, out)
		}
		if _, _, err := write("exec", program, "kai@example.org"); (err == nil) != takesWord {
			t.Errorf("%s with a mail address: %v", program, err)
		}
	}
}

// Whatever an LLM writes, reading it ends, and no stand-in reaches a tool.
func FuzzCalls(f *testing.F) {
	f.Add("cat <<EOF | sed 's/TOK/b/' # TOK\n$(grep -e \"TOK\")\nEOF")
	f.Add("const a = `${[1, {b: 'TOK'}]}`; tools.apply_patch(a + \"\\u{41}TOK\"); /TOK/")
	f.Add("*** Begin Patch\n*** Add File: TOK.json\n+\"a\": \"TOK\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "\ufffd") // a call comes in JSON, which holds no other text
		for tool, input := range map[string]any{"Bash": object{"command": text}, "exec": text, "apply_patch": text} {
			out, slots, err := write(tool, input, hostile)
			if err != nil && !errors.As(err, new(Error)) || len(slots) > 0 && strings.Contains(out, tok) {
				t.Errorf("%s: %q, %v", tool, out, err)
			}
		}
	})
}
