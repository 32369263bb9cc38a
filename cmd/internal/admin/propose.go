package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"

	"github.com/redactkit/redactkit/cmd/internal/admin/probe"
	"github.com/redactkit/redactkit/cmd/internal/doctor/dbcheck"
	"github.com/redactkit/redactkit/cmd/internal/edit/customrules"
	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/redact"
)

const (
	sampleRows    = 20
	sampledTables = 100
)

// A proposal is a field rule for one column. It counts the sampled values, and holds none.
type proposal struct {
	Table    string `json:"table"`
	Column   string `json:"column"`
	Category string `json:"category"`
	// Matched of the Sampled values were wholly of that category. With none, the column's name is the reason.
	Matched int    `json:"matched"`
	Sampled int    `json:"sampled"`
	RuleID  string `json:"rule_id"`
	Rule    object `json:"rule"`
}

// columnNames are tried in order on "<table> <column>", in lower-case words.
var columnNames = []struct {
	category string
	name     *regexp.Regexp
}{
	{"SECRET", regexp.MustCompile(`(\b(password|passwd|secret|token|api key)( hash| digest)?|パスワード|密碼)$`)},
	{"EMAIL", regexp.MustCompile(`(\be? ?mail( address)?|メール(アドレス)?|電子郵件|信箱)$`)},
	{"PHONE", regexp.MustCompile(`(\b(phone|telephone|tel|mobile|fax)( number| no)?|(電話|携帯|手機)(番号|號碼)?)$`)},
	{"IPV4", regexp.MustCompile(`\bip( address)?$`)},
	{"ADDRESS", regexp.MustCompile(`(\b(address|street|postcode|postal code|zip( code)?)( line)? ?\d?|住所|地址|郵便番号)$`)},
	{"DATE", regexp.MustCompile(`(\b(birthday|birth ?date|date of birth|dob)|生年月日|生日|出生日期)$`)},
	{"GOV_ID", regexp.MustCompile(`(\b(ssn|national id|tax id|passport|my number)( number| no)?|マイナンバー|身分證(字號)?)$`)},
	{"ACCOUNT_NUMBER", regexp.MustCompile(`(\b(iban|(account|card) (number|no))|口座番号|帳號|卡號)$`)},
	{"PERSON", regexp.MustCompile(`(\b((first|last|full|given|family|middle|nick|user|sur) ?|` +
		`(customer|client|contact|user|employee|staff|member|patient|student|partner|person|people)s? )name|` +
		`氏名|名前|フリガナ|姓名|聯絡人)$`)},
}

var wordBreaks = regexp.MustCompile(`(\p{Ll})(\p{Lu})|[_. -]+`)

func byName(table, column string) string {
	words := names.Fold(wordBreaks.ReplaceAllString(table+" "+column, "$1 $2"))
	for _, t := range columnNames {
		if t.name.MatchString(words) {
			return t.category
		}
	}
	return ""
}

func (s *Server) propose(ctx context.Context, p named) (object, error) {
	source, err := sources.Source(s.store.Home.Snapshot(), p.Name)
	if err != nil {
		return nil, err
	}
	tables, err := probe.Readable(ctx, source)
	if err != nil {
		return nil, err
	}
	d, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	ids, _ := customrules.Taken(d, "")
	proposals := []proposal{}
	unsampled := []string{}
	err = s.store.Try(d, d.Config(), func(m *redact.Manager) error {
		for i, table := range tables {
			var rows []map[string]json.RawMessage
			if i >= sampledTables || sampleOf(ctx, source, table, &rows) != nil {
				unsampled = append(unsampled, table.Name)
			}
			for _, column := range table.Columns {
				found, err := judge(ctx, m, table.Name, column.Name, rows)
				if err != nil {
					return err
				}
				if found.Category == "" || hasFieldRule(ctx, m, p.Name, table.Name, column.Name) {
					continue
				}
				field := table.Name + "." + column.Name
				found.RuleID = customrules.NewID(field, "field", func(id string) bool { return ids[id] })
				found.Rule = object{"type": "db_field", "source": "db", "fields": []string{field}, "category": found.Category}
				ids[found.RuleID] = true
				proposals = append(proposals, found)
			}
		}
		return nil
	})
	return object{"proposals": proposals, "unsampled": unsampled}, err
}

func sampleOf(ctx context.Context, source dbconn.Source, table dbconn.Table, rows any) error {
	request := dbconn.TableQuery{Table: table.Name, Limit: sampleRows}
	for _, column := range table.Columns {
		request.Columns = append(request.Columns, column.Name)
	}
	result, err := source.Select(ctx, request, nil)
	if err != nil {
		return err
	}
	list, _ := json.Marshal(result.Rows)
	return json.Unmarshal(list, rows)
}

// judge goes by the values, as "redactkit db check" does, and where they show nothing by the column's name.
func judge(
	ctx context.Context, m *redact.Manager, table, column string, rows []map[string]json.RawMessage,
) (proposal, error) {
	var sample []string
	for _, row := range rows {
		value := string(row[column])
		_ = json.Unmarshal(row[column], &value) // all but a string keeps its JSON text
		if value != "" && value != "null" {
			sample = append(sample, value)
		}
	}
	tally, err := dbcheck.ScanSample(ctx, m, sample)
	if err != nil {
		return proposal{}, err
	}
	category := tally.Category()
	return proposal{
		Table:    table,
		Column:   column,
		Category: cmp.Or(category, byName(table, column)),
		Matched:  tally.Whole[category],
		Sampled:  tally.Sampled,
	}, nil
}

// hasFieldRule asks the engine whether a field rule masks the column. No other rule masks a boolean.
func hasFieldRule(ctx context.Context, m *redact.Manager, source, table, column string) bool {
	args, _ := json.Marshal(object{"source": source, "table": table})
	call := &redact.ToolCall{Tool: "db_select", Args: args}
	sample := `{"rows":[{` + string(rawjson.Quote(column)) + `:true}]}`
	report, err := m.Session("operator", "proposal").DryRun(ctx, call, []byte(sample))
	return err != nil || len(report.Hits) > 0 // the error is a rule that blocks
}
