package table

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

var address = []string{"address", "地址"}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "id,地址\n1,中山路1号\n2,北京路\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	for name, content := range map[string]string{
		"clean":            clean,
		"BOM":              bom + clean,
		"UTF-16":           utf16,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR CR LF":         strings.ReplaceAll(clean, "\n", "\r\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end": strings.TrimSpace(clean),
		"semicolons":       strings.ReplaceAll(clean, ",", ";"),
		"tabs":             strings.ReplaceAll(clean, ",", "\t"),
		"sep line":         "sep=^\r\n" + strings.ReplaceAll(clean, ",", "^"),
		"all quoted":       bom + "\"id\",\"地址\"\r\n\"1\",\"中山路1号\"\r\n\"2\",\"北京路\"",
		"empty rows":       "\n,\nid,地址\n\n1,中山路1号\n,\n  \n\"\",\"\"\n2,北京路\n\n",
		"title":            "订单表\n导出: 2024\n\n" + clean,
		"padded title":     "订单表,\n" + clean,
		"title of a name":  "地址\n" + clean,
		"wide title":       "导出人,张三,2024\n\n" + clean,
		"comma in title":   "订单, 一月\n" + strings.ReplaceAll(clean, ",", ";"),
		"trailing columns": strings.ReplaceAll(clean, "\n", ",,\n"),
		"trailing cells":   "id,地址\n1,中山路1号,,\n2,北京路,\n",
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, Spec{Location: save(t, t.TempDir(), "in.csv", content), Expect: address})
			equal(t, got, grid{{"id", "地址"}, {"1", "中山路1号"}, {"2", "北京路"}})
		})
	}
}

func TestRowsAndTheirLines(t *testing.T) {
	for _, test := range []struct {
		name, content string
		want          grid
		lines         []int
	}{
		{"short.csv", "id,address\n1\n\n2,b\n", grid{{"id", "address"}, {"1", ""}, {"2", "b"}}, []int{2, 4}},
		{"unnamed.csv", ",address,\n0,a,x\n", grid{{"", "address", ""}, {"0", "a", "x"}}, []int{2}},
		{"title unexpected.csv", "report\nx,y\n1,2\n", grid{{"x", "y"}, {"1", "2"}}, []int{3}},
		{"two lines.csv", "id,address\n1,\"a\r\nb\"\n2,\"c\"\"\"\n", grid{{"id", "address"}, {"1", "a\r\nb"}, {"2", `c"`}}, []int{2, 4}},
		{"comma in line two.csv", "id,address\n1,\"a\nb,c\"\n", grid{{"id", "address"}, {"1", "a\nb,c"}}, []int{2}},
		{"inner quotes.csv", "id,address\n1,\"金色\"3栋\n2,a\"b\n", grid{{"id", "address"}, {"1", `"金色"3栋`}, {"2", `a"b`}}, []int{2, 3}},
		{"unclosed.csv", "id,address\n1,\"a\n2,b\n", grid{{"id", "address"}, {"1", `"a`}, {"2", "b"}}, []int{2, 3}},
		{"unclosed then quoted.csv", "id,address\n1,\"a\n2,\"b\"\n", grid{{"id", "address"}, {"1", `"a`}, {"2", "b"}}, []int{2, 3}},
		{"closed in another column.csv", "id,address\n1,\"a\n2\",b\n", grid{{"id", "address"}, {"1", `"a`}, {`2"`, "b"}}, []int{2, 3}},
		{"one column.csv", "address\na, b\n\n\"\"\nc\n\n\n", grid{{"address"}, {"a, b"}, {""}, {""}, {"c"}}, []int{2, 3, 4, 5}},
		{"values.txt", "\"a\",b\tc\r\n\nd", grid{{"address"}, {"\"a\",b\tc"}, {""}, {"d"}}, []int{1, 2, 3}},
		{"from a spreadsheet.txt", "id\t地址\n1\ta\n", grid{{"id", "地址"}, {"1", "a"}}, []int{2}},
		{"from a database tool.txt", "\"id\"\t\"地址\"\r\n\"1\"\t\"a\"\r\n", grid{{"id", "地址"}, {"1", "a"}}, []int{2}},
		{"commas.txt", "订单\nid,地址\n1,a\n", grid{{"id", "地址"}, {"1", "a"}}, []int{3}},
		{"labels.txt", "地址,a\n地址,b\n", grid{{"address"}, {"地址,a"}, {"地址,b"}}, []int{1, 2}},
		{"stray CR.txt", "a\rb\nc\nd\n", grid{{"address"}, {"a\rb"}, {"c"}, {"d"}}, []int{1, 2, 3}},
		{"from the web.XLS", "id\taddress\n1\ta\n", small, []int{2}},
		{"spark.csv", `id,address` + "\n" + `"5\"","\"a\",b\\"` + "\r\n" + `2,"c:\"` + "\n", grid{{"id", "address"}, {`5"`, `"a",b\`}, {"2", `c:\`}}, []int{2, 3}},
		{"merged header.csv", "表,,,\n编号,姓名,住处,\n,,市,地址\n1,a,b,c\n", grid{{"编号", "姓名", "市", "地址"}, {"1", "a", "b", "c"}}, []int{4}},
		{"wider below.csv", "编号,住处,,\n,省,市,地址\n1,a,b,c\n", grid{{"编号", "省", "市", "地址"}, {"1", "a", "b", "c"}}, []int{3}},
		{"header only.tsv", "id\taddress", grid{{"id", "address"}}, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, lines, err := tryRead(t, Spec{Location: save(t, t.TempDir(), test.name, test.content), Expect: address})
			must(t, err)
			equal(t, got, test.want)
			equal(t, lines, test.lines)
		})
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	long := strings.Repeat("x", maxRowBytes+3)
	for _, test := range []struct{ name, content, want string }{
		{"empty.csv", "", "no header"},
		{"wide.csv", "id,address\n1,a\n2,b,c\n", "line 3 has 3 cells"},
		{"swallowed.csv", "id,address\n1,\"a\n2,b\n3,c\"\n", "line 2 opens a quote that closes on line 4"},
		{"swallowed padded.csv", "id,address,\n1,\"a,\n2,b\",\n", "line 2 opens a quote"},
		{"swallowed list.csv", "address\n\"a\nb\nc\nd\ne\nf\"\n", "line 2 opens a quote"},
		{"gbk.csv", "id,address\n1,a\n2,\xb5\xd8\xd6\xb7\n", "line 3: the text is not UTF-8: if it was saved on Chinese Windows, add --encoding gb18030"},
		{"long.csv", "id,address\n1," + long + "\n", "line 2: the row is longer"},
		{"long quoted.csv", "id,address\n1,\"" + strings.Repeat(long[:1023]+"\n", 30<<10) + "\"\n", "line 2 opens a quote that does not close"},
		{"columns.csv", strings.Repeat("a,", maxColumns+5) + "\n", "limit of 16384 columns"},
		{"plain.csv.gz", "id,address\n1,a\n", "not a gzip file"},
		{"old.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as .xlsx"},
		{"old.csv", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old binary workbook"},
		{"page.xls", bom + "\r\n<html><table>", "web page"},
		{"000000_0", "ORC\x11\x00\x00", "is ORC"},
		{"in.csv.bz2", "BZh91AY&SY", "bzip2"},
		{"text.xlsx", "id,address\n", "not an xlsx workbook"},
		{"text.parquet", "id,address\n", "not a whole Parquet file"},
		{"values.json", "[1, 2]", "line 1 is not one whole JSON object"},
		{"mixed.json", `[{"a":1}, 2]`, "not one array of objects"},
		{"two tables.json", "{\n\"a\": [{\"x\":1}], \"b\": [{\"x\":2}]}", "not one array of objects"},
		{"pandas.json", `{"id":{"0":1,"1":2},"address":{"0":"a","1":"b"}}`, "orient='records'"},
		{"values.jsonl", `{"a":[0` + strings.Repeat(",0", maxJSONCommas+1) + "]}", "limit of 1000000 commas"},
		{"cut.json", `[{"a":1},`, "cut short"},
		{"bad record.json", "[{\"a\":1},\n\n{\"a\" 2}]", "record 2 is not one whole JSON object"},
		{"deep.jsonl", `{"a":` + strings.Repeat("[", 400), "limit of 300"},
		{"cut.jsonl", "{\"a\":1}\n{\"a\":", "line 2 is not one whole JSON object"},
		{"twice.jsonl", `{"a":1,"a":2}`, `"a" comes twice`},
	} {
		t.Run(test.name, func(t *testing.T) {
			wantError(t, readError(t, Spec{Location: save(t, t.TempDir(), test.name, test.content), Expect: address}), test.want)
		})
	}
}

func TestUnclosedQuoteInALongFile(t *testing.T) {
	const count = 20 << 10
	row := "2\t" + strings.Repeat("x", 1024) + "\n"
	got := read(t, Spec{Location: save(t, t.TempDir(), "in.tsv", "id\taddress\n1\t\"a\n"+strings.Repeat(row, count))})
	equal(t, got[1], []string{"1", `"a`})
	equal(t, len(got), count+2)
}

func TestStrictQuotes(t *testing.T) {
	path := save(t, t.TempDir(), "in.csv", "id,address\n1,\"a\n2,b\"\n")
	wantError(t, readError(t, Spec{Location: path}), "format csv-strict")
	equal(t, read(t, Spec{Location: path, Format: "csv-strict"}), grid{{"id", "address"}, {"1", "a\n2,b"}})
}

func TestCellsOfSeveralLinesAreRead(t *testing.T) {
	for _, test := range []struct{ before, cell, after string }{
		{"address\n", "江苏省南京市\n鼓楼区中山路1号\n翠湖小区3栋501室\n张三 138-0000-0000", "\n"},
		{"address\n", "南京市中山路1号\n苏果超市旁", ""},
		{"address\r\n", "南京市中山路1号\n南京市北京路2号", "\r\n"},
		{"address\r\n", "a\nb\nc\nd\ne\nf\ng", ""},
		{"address\n", "南京市中山路1号\r\n南京市北京路2号", "\n"},
		{"\"address\"\n", "南京市中山路1号\n南京市北京路2号", "\n"},
		{"id,address\r\n1,", "a\n2,b", "\r\n"},
		{"id,address\nA-1,", "中山路1号\n3栋,501室", "\n"},
	} {
		content := test.before + `"` + test.cell + `"` + test.after
		got := read(t, Spec{Location: save(t, t.TempDir(), "in.csv", content), Expect: address})
		if len(got) != 2 || got[1][len(got[1])-1] != test.cell {
			t.Errorf("%q was read as %q", content, got)
		}
	}
}

func TestStrayQuotesLoseNoRow(t *testing.T) {
	for _, lines := range [][]string{
		{"南京市鼓楼区", "北京市朝阳区"},
		{"中山路1号", "北京路二号"},
		{"梧桐雅苑3-2-501", "", "晴川里1栋201"},
		{"鼓楼区紫藤公馆", "晴川里", "玄武区锦澜花园"},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			for _, last := range []string{"", end} {
				content := "address" + end + `"` + strings.Join(lines, end) + `"` + last
				wantError(t, readError(t, Spec{Location: save(t, t.TempDir(), "in.csv", content)}), "line 2 opens a quote")
			}
		}
	}
}

func TestNamedEncoding(t *testing.T) {
	content, err := simplifiedchinese.GB18030.NewEncoder().String("地址\n𠮷祥路\n")
	must(t, err)
	equal(t, read(t, Spec{Location: save(t, t.TempDir(), "in.csv", content), Encoding: "GB18030"}), grid{{"地址"}, {"𠮷祥路"}})
	wantError(t, readError(t, Spec{Location: save(t, t.TempDir(), "in.csv", "a\n中山路\n"), Encoding: "gbk"}), "line 2: the text is not gbk")
	wantError(t, readError(t, Spec{Location: save(t, t.TempDir(), "in.csv", "a\n"), Encoding: "nope"}), "unknown encoding")
}

func TestRenameAndNames(t *testing.T) {
	path := save(t, t.TempDir(), "in.csv", "title\n编号, Addr \n1,a\n")
	equal(t, read(t, Spec{Location: path, Rename: map[string]string{"addr": "address"}}), grid{{"编号", "address"}, {"1", "a"}})
	wantError(t, readError(t, Spec{Location: path, Rename: map[string]string{"x": "address"}}), `the columns are "编号", " Addr "`)
	wantError(t, readError(t, Spec{Location: path, Rename: map[string]string{"addr": "编号"}}), "both named")
	path = save(t, t.TempDir(), "in.csv", "1;a\n2;b\n")
	equal(t, read(t, Spec{Location: path, Names: []string{"id", "address"}}), grid{{"id", "address"}, {"1", "a"}, {"2", "b"}})
}

func TestHeaderlessRowsAreNeverLeftUncut(t *testing.T) {
	folder := t.TempDir()
	equal(t, read(t, Spec{Location: save(t, folder, "short.csv", "1;a\n"), Names: []string{"id", "address", "note"}})[1], []string{"1", "a", ""})
	wantError(t, readError(t, Spec{Location: save(t, folder, "wide.csv", "1;a;x\n"), Names: small[0]}), "line 1 has 3 cells")
	wantError(t, readError(t, Spec{Location: save(t, folder, "000000_0", "1\x01a\n"), Names: small[0]}), "name the format hive")
	save(t, folder, "spark/part-00000", "1,a\n")
	wantError(t, readError(t, Spec{Location: folder + "/spark", Names: small[0]}), "name the format csv or tsv")
}

func TestValidUTF8AgreesWithTheStandardLibrary(t *testing.T) {
	good := []string{"a", "12345", "中", "山路", "（", "é", "𠮷", "\u0800", "\ud7ff", "\ufffd"}
	bad := []string{"", "\x80", "\xe4", "\xe4\xb8", "\xe0\x80\x80", "\xed\xa0\x80", "\xc0\x80", "\xc4\x80\x80", "\xf1\x80\x80", "\xff"}
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom(good), 0, 30).Draw(t, "pieces")
		for at := range len(pieces) + 1 {
			for _, fault := range bad {
				text := []byte(strings.Join(pieces[:at], "") + fault + strings.Join(pieces[at:], ""))
				equal(t, ValidUTF8(text), utf8.Valid(text))
			}
		}
	})
}

func FuzzValidUTF8(f *testing.F) {
	f.Add([]byte("南京市中山路1号 café 𠮷\xe4\xb8"))
	f.Fuzz(func(t *testing.T, text []byte) { equal(t, ValidUTF8(text), utf8.Valid(text)) })
}

// FuzzRecord holds the parser to encoding/csv wherever that accepts the text.
func FuzzRecord(f *testing.F) {
	for _, seed := range []string{"a,b", `"a""b","c` + "\n" + `d",`, `"a"b,"`, "\"a\"\r"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text += "\n"
		r := record{separator: ',', eol: '\n'}
		r.parse([]byte(text), false)
		equal(t, r.lines, strings.Count(text[:r.size], "\n"))
		want, err := csv.NewReader(strings.NewReader(text)).Read()
		if err == nil && text[0] != '\n' && !strings.Contains(text, "\r") && len(want) <= maxColumns &&
			!slices.EqualFunc(r.cells, want, func(a []byte, b string) bool { return string(a) == b }) {
			t.Fatalf("got %q, want %q", r.cells, want)
		}
	})
}

// FuzzText checks that whatever is read is a rectangle of valid text, in order.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"sep=;\nid;address\n1;\"a\n", "t\r\rid,address\r1,2", "a\x01\\N\n", `{"a":[1,"\n"],"b":"\u00e9"}`, "[{\"a\":\n1},{}]", `a,"b\"c"`} {
		f.Add(seed)
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		checkArray(t, folder, content)
		path := save(t, folder, "in", content)
		for _, format := range []string{"csv", "tsv", "txt", "hive", "jsonl"} {
			g, lines, err := tryRead(t, Spec{Location: path, Format: format, Expect: address})
			if err != nil {
				continue
			}
			equal(t, slices.IsSorted(lines), true)
			for _, row := range g {
				equal(t, len(row), len(g[0]))
				equal(t, utf8.ValidString(strings.Join(row, " ")), true)
			}
		}
	})
}
