package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/guiyi/guiyi/internal/cell"
	"github.com/guiyi/guiyi/org"
)

var (
	orgIDHeader   = header{"id", "org_id", "company_id", "编号", "企业ID", "企业编号", "公司ID", "公司编号", "机构ID", "机构编号", "单位编号"}
	orgNameHeader = header{
		"name", "org_name", "full_name", "company_name", "company",
		"名称", "全称", "企业名称", "企业全称", "公司名称", "公司全称", "机构名称", "机构全称", "单位名称", "单位全称",
	}
	orgAliasesHeader  = header{"aliases", "alias", "short_name", "别名", "简称", "企业简称", "公司简称", "机构简称", "证券简称", "股票简称"}
	formerNamesHeader = header{"former_names", "former_name", "曾用名", "曾用名称", "历史名称", "原名", "原名称"}
	creditCodeHeader  = header{"credit_code", "uscc", "统一社会信用代码", "社会信用代码", "统一信用代码", "信用代码"}
	orgRegionHeader   = header{"region", "地区", "所属地区", "所在地区", "注册地区", "行政区划"}

	// These are where the name, or the text to extract from, is when no column is named.
	orgInputHeader  = slices.Concat(orgNameHeader, header{"公司", "企业", "机构"})
	textInputHeader = header{"text", "content", "正文", "内容", "文本"}
)

// compileRegistry reads a registry table, and returns its snapshot.
func (r *Runner) compileRegistry(ctx context.Context, job *Job, source Library) ([]byte, error) {
	builder, spoilt, err := r.readRegistry(ctx, source.Places)
	if err != nil {
		return nil, err
	}
	snapshot, found, err := builder.Build()
	if err != nil {
		err = fmt.Errorf("%s: %w", source.Places, err)
	}
	found = append(spoilt, found...)
	problems := make([]problem, len(found))
	for i, p := range found {
		problems[i] = problem{source: source.Places, kind: "doubtful entry", line: p.Line, id: p.ID, detail: p.Text}
	}
	return snapshot, errors.Join(err, r.reportProblems(ctx, job, source, problems))
}

func (r *Runner) readRegistry(ctx context.Context, t Table) (_ *org.Builder, spoilt []org.Problem, _ error) {
	t.EncodingFlag = "--registry-encoding"
	reader, headers, err := openTable(ctx, t, orgIDHeader, orgNameHeader, creditCodeHeader)
	if err != nil {
		return nil, nil, err
	}
	defer reader.Close()

	headers.loosenWithout(orgNameHeader)
	headers.loosenWithout(orgIDHeader, creditCodeHeader)
	id, name := headers.optional(orgIDHeader), headers.required(orgNameHeader)
	extra, extraNames := headers.others() // a credit code, say, can be carried too
	code, region := headers.optional(creditCodeHeader), headers.optional(orgRegionHeader)
	aliases, formerNames := headers.every(orgAliasesHeader), headers.every(formerNamesHeader)
	if id == absent {
		if id = code; code == absent {
			headers.missing("id column, nor a credit code to stand for one")
		}
	}
	if headers.err != nil {
		return nil, nil, usagef("%s: %w. Map its headers with --registry-columns THEIRS=OURS, or with columns in a job file", t, headers.err)
	}

	builder := org.NewBuilder(extraNames)
	var entry org.Entry
	err = r.eachRow(ctx, reader, "reading the registry", func(row record) (err error) {
		report := func(outcome string) {
			spoilt = append(spoilt, org.Problem{Line: row.line, ID: strings.Clone(cell.Value(row.at(id))), Text: outcome + ", since " + err.Error()})
		}
		entry = org.Entry{Name: cell.Value(row.at(name)), Aliases: entry.Aliases[:0], FormerNames: entry.FormerNames[:0], Extra: entry.Extra[:0]}
		if entry.ID, err = cell.ID(row.at(id)); err != nil {
			report("the row is left out")
			return nil
		}
		if entry.CreditCode, err = cell.ID(row.at(code)); err != nil {
			report("its credit code is not used")
		}
		if entry.Region, err = cell.ID(row.at(region)); err != nil {
			report("its region is not used")
		}
		for _, column := range aliases {
			entry.Aliases = appendNames(entry.Aliases, cell.Value(row.at(column)))
		}
		for _, column := range formerNames {
			entry.FormerNames = appendNames(entry.FormerNames, cell.Value(row.at(column)))
		}
		for _, column := range extra {
			entry.Extra = append(entry.Extra, strings.TrimSpace(row.at(column)))
		}
		builder.Add(row.line, entry)
		return nil
	})
	return builder, spoilt, err
}

// appendNames adds the names in a cell, whether a person listed them or JSON,
// Python or Postgres did.
func appendNames(names []string, list string) []string {
	if list == "" {
		return names
	}
	var listed []string
	if !strings.HasPrefix(list, "[") || json.Unmarshal([]byte(list), &listed) != nil {
		if n := len(list); n >= 2 && (list[0] == '[' && list[n-1] == ']' || list[0] == '{' && list[n-1] == '}') {
			list = list[1 : n-1]
		}
		listed = splitList(cell.Value(list))
	}
	for _, name := range listed {
		if name = cell.Value(strings.Trim(strings.TrimSpace(name), `"'`)); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// splitList splits at separators, but for the comma of Co., Ltd. and the like.
func splitList(list string) (items []string) {
	start := 0
	for i, r := range list {
		if strings.ContainsRune("|;、｜；，\n", r) || r == ',' && !startsWithLegalForm(list[i+1:]) {
			items, start = append(items, list[start:i]), i+utf8.RuneLen(r)
		}
	}
	return append(items, list[start:])
}

func startsWithLegalForm(text string) bool {
	text = strings.TrimLeft(text, " ")
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' })
	return slices.Contains([]string{"ltd", "limited", "inc", "llc", "llp", "plc"}, strings.ToLower(text[:len(text)-len(rest)]))
}
