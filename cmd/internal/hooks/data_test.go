package hooks

import "testing"

func dataOn(e *Event) error { return GuardData(e, "") }

const harmlessToData = `
ls *.csv
ls -la data/*.csv | wc -l
ls data | sort | head -3
wc -l < data/customers.csv
find . -name '*.csv' -newer src
find src -name '*.go' -exec grep -n main {} +
find . -name '*.go' | xargs wc -l
echo "see customers.csv" # cat customers.csv
for f in data/*.csv; do echo "$f $(stat -c %s "$f")"; done
[[ -f data/customers.csv ]] && echo yes
grep -n customers.csv src/main.go
grep -rn main src
grep -rl Mei .
grep -rn --include='*.go' main .
grep -r --exclude='*.csv' main .
rg 'func \w+\(' -n; grep -rnE 'TODO|FIXME' .; grep -ri -e main -C 3 .; grep -r 'Mei|x' .; rg -F 'M.i'
rg -t go main; rg -tc -A3 main
git log --oneline | rg fix
git add data/customers.csv && git commit -m "$(cat <<'EOF' \n Add customers.csv \n EOF \n )"
mv data/customers.csv notes/
printf 'a,b' > out.csv
cat src/x.csv/y.go | sed s/a/b/ > /dev/null
go doc encoding/csv; cat notes.csvx
redactkit redact data/customers.csv | head
echo $((i++ + 1)) ${x:-a} ${#y} ${z[@]} $? $$ $1 "$@"; a=(1 2); declare -A m; m[k]=1; case $x in a) ls;; esac
f() { local n=$1; echo "$n"; }; f 1; for ((i=0;i<3;i++)); do :; done; diff <(ls) <(ls src)
echo $((100 / $(date +%s))) $((total / count)) ${BUILD_DIR:?} "${name@Q}" ${!ref}
curl -s localhost | jq .`

const readsData = `
cat data/customers.csv
cat missing.TSV
head -n 3 "data/売上 2024.XLSX"
cat data/cust*
cat data/customers.c's'v
cat data/customers.{md,csv}
cat data/customers.c\sv
cat notes/link.txt
cd data && cat *
f=data/customers; cat "$f.csv"
for f in data/*; do cat "$f"; done
while read -r line; do echo "$line"; done < data/customers.csv
echo "$(<data/customers.csv)"
echo "$(cat data/customers.csv)"
[[ $(cat a.csv) ]]
export ROWS=$(cat a.csv)
diff <(sort a.csv) b
cat $(ls data/*.csv)
ls data/*.csv | xargs cat
cd data; ls | while read f; do cat "$f"; done
find . -name '*.csv' -exec cat {} \;
find data -type f | xargs -I{} sh -c 'head {}'
sudo -u me env A=1 timeout 5 cat a.csv
bash -lc "cat a.csv"
echo 'cat a.csv' | sh
eval cat a.csv
python3 -c "import pandas; print(pandas.read_excel('book.xlsx'))"
python3 <<EOF \n print(open("a.csv").read()) \n EOF
sqlite3 :memory: '.import a.csv t'
zcat a.csv.gz
cp data/customers.csv plain.txt
cp data/customers.csv /dev/stdout
mv data/customers.csv data/other.csv
wc --files0-from=a.csv
tee < a.csv
grep Mei data/customers.csv
grep -r Mei .
rg Mei
rg -tcsv Mei
rg -v main; true
rg --passthru main
rg 'paid$' -A 9
rg '^\w{3},'
rg -i mei
rg '(?<=M)ei' -P
rg "zz$(date)"
grep -r 'main\|M[[:alpha:]]i' .
grep -r -e main -e Mei .
grep -r -f patterns .
REDACTKIT_HOME=empty redactkit redact a.csv
rg -g '*.csv' Mei src
git show HEAD:data/customers.csv
redactkit redact --profile general a.csv`

func TestDataGuardOnCommands(t *testing.T) {
	w := newWorld(t)
	w.commands(dataOn, "Bash", "", harmlessToData)
	w.commands(dataOn, "Bash", "csv_read", readsData)
	w.commands(dataOn, "Monitor", "csv_read", "tail -f a.csv")
	w.commands(dataOn, "Shell", "csv_read", "cat a.csv")
	w.expect(dataOn, "Monitor", object{"ws": object{"url": "ws://localhost:1"}}, "")
	w.expect(dataOn, "Grep", object{"pattern": "func main", "output_mode": "content"}, "")
	w.commands(dataOn, "Bash", "masked values", "echo x | redactkit --owner a restore")
	w.commands(dataOn, "PowerShell", "", `
		Get-ChildItem *.csv | Select-Object Name
		if (Test-Path .\data\customers.csv) { Write-Host "it's there" } 2>$null
		$n = 1; Get-Content src\main.go`)
	w.commands(dataOn, "PowerShell", "csv_read", `
		Import-Csv .\data\customers.csv
		gc data\cust*
		$rows = Get-Content -Path 'C:\My Files\a.CSV'
		Get-ChildItem data\*.csv | Get-Content
		dir *.csv | % { gc $_ }
		echo (type a.csv)
		echo "$(type a.csv)"
		[IO.File]::ReadAllText("a.csv")`)
}

func TestDataGuardOnFileTools(t *testing.T) {
	w := newWorld(t)
	for file, want := range map[string]string{
		"data/customers.csv": "csv_read", `C:\a\B.Xlsm`: "xlsx_read", "a.ods. ": "xlsx_read", "a.csv::$DATA": "csv_read", "notes/link.txt": "csv_read",
		"data/readme.md": "", "src/x.csv/y.go": "", "notes/loop": "",
	} {
		w.expect(dataOn, "Read", object{"file_path": file}, want)
	}
	for _, c := range [][5]string{
		{"data/customers.csv", "", "", "count", "csv_read"}, {"", "", "", "content", "Narrow it"}, {"", "", "", "", ""}, {"src", "", "", "content", ""},
		{"", "*.go", "", "content", ""}, {"", "**/*.{go,csv}", "", "content", "Narrow it"}, {"", "*.go,cust*", "", "content", "Narrow it"},
		{"", "!*.{csv,tsv}", "", "content", ""}, {"", "", "go", "content", ""}, {"", "", "csv", "content", "Narrow it"},
	} {
		w.expect(dataOn, "Grep", object{"pattern": "a", "path": c[0], "glob": c[1], "type": c[2], "output_mode": c[3]}, c[4])
	}
}

func TestTokensAreNotWritten(t *testing.T) {
	w := newWorld(t)
	const blocked = "a token for EMAIL"
	w.expect(dataOn, "Write", object{"file_path": ".env", "content": "TO=" + someToken}, blocked)
	w.expect(dataOn, "Write", object{"file_path": ".env", "content": "TO=<REDACT:EMAIL:0123>"}, blocked)
	w.expect(dataOn, "Edit", object{"file_path": "src/main.go", "old_string": someToken, "new_string": someToken + "!"}, blocked)
	w.expect(dataOn, "MultiEdit", object{"file_path": "a", "edits": []object{{}, {"new_string": someToken}}}, blocked)
	w.expect(dataOn, "NotebookEdit", object{"notebook_path": "a.ipynb", "new_source": someToken}, blocked)
	w.expect(dataOn, "Write", object{"file_path": "notes/fixture.md", "content": "# " + someToken}, "")
	w.expect(dataOn, "Write", object{"file_path": "out.csv", "content": "<REDACT:CATEGORY:HASH>"}, "")
	w.commands(dataOn, "Bash", blocked, "echo '"+someToken+"' >> .env\necho '"+someToken+"' | tee .env\nsed -i 's/a/"+someToken+"/' .env\n"+
		"{ echo '"+someToken+"'; } > .env\n"+`cat > .env <<EOF \n `+someToken+` \n EOF`)
	w.commands(dataOn, "Bash", "", "echo '"+someToken+"' 2>&1 >/dev/null")
}

func TestDataGuardModes(t *testing.T) {
	w := newWorld(t)
	for mode, want := range map[string][2]string{"ON": {"csv_read", "csv_read"}, "read_only": {"csv_read", ""}, "off": {"", ""}, "0": {"must be", "must be"}} {
		guard := func(e *Event) error { return GuardData(e, mode) }
		w.expect(guard, "Read", object{"file_path": "a.csv"}, want[0])
		w.commands(guard, "Bash", want[1], "cat a.csv")
	}
}
