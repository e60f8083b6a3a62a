package table

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestJSONAsToolsSaveIt(t *testing.T) {
	const first, second = `{"id":1,"address":"a]}\\"}`, "{\r\n  \"id\": 2,\r\n  \"address\": \"\\\"b\"\r\n}"
	for name, content := range map[string]string{
		"array":           "[" + first + "," + second + "]",
		"indented array":  bom + "[\n  " + first + ",\n  " + second + "\n]\n",
		"under a key":     "{\r\n\"select \\\"x\\\"\": [\r\n" + first + ",\r\n" + second + "\r\n]}\r\n",
		"indented series": "{\n" + first[1:] + "\n" + second + "\n",
		"joined files":    bom + first + "\n" + bom + strings.ReplaceAll(second, "\r\n", ""),
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, read(t, Spec{Location: save(t, t.TempDir(), "in.json", content)}), grid{{"id", "address"}, {"1", `a]}\`}, {"2", `"b`}})
		})
	}
	equal(t, read(t, Spec{Location: save(t, t.TempDir(), "in.json", "[]"), Expect: address}), grid{{"address"}})
	equal(t, read(t, Spec{Location: save(t, t.TempDir(), "in.json", `{"a":[{"b":1}]}`)}), grid{{"a"}, {`[{"b":1}]`}})
}

func TestArrayOnOneLineMayBeLongerThanARow(t *testing.T) {
	const count = maxRowBytes>>16 + 1
	object := `{"a":"` + strings.Repeat("x", 1<<16) + `"}`
	equal(t, len(read(t, Spec{Location: save(t, t.TempDir(), "in.json", "["+strings.Repeat(object+",", count-1)+object+"]")})), 1+count)
}

func TestLongIntegerAmongFractionsKeepsItsDigits(t *testing.T) {
	folder := t.TempDir()
	out := filepath.Join(folder, "out.parquet")
	copyTable(t, save(t, folder, "in.jsonl", `{"n":110101199003071234}`+"\n"+`{"n":0.5}`), out)
	equal(t, read(t, Spec{Location: out}), grid{{"n"}, {"110101199003071234"}, {"0.5"}})
}

// checkArray holds the cutting of an array into rows to encoding/json.
func checkArray(t *testing.T, folder, content string) {
	t.Helper()
	var objects []map[string]json.RawMessage
	if !strings.HasPrefix(content, "[") || !utf8.ValidString(content) || json.Unmarshal([]byte(content), &objects) != nil {
		return
	}
	g, _, err := tryRead(t, Spec{Location: save(t, folder, "in.json", content)})
	if err == nil {
		equal(t, len(g)-1, len(objects))
	} else if !strings.Contains(content, "null") && !strings.Contains(err.Error(), "twice") && !strings.Contains(err.Error(), "limit") {
		t.Fatal(err)
	}
}
