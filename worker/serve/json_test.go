package serve

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

// escapeAll writes the characters past ASCII as Python's json.dumps does.
func escapeAll(text string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

func TestTextSurvivesJSON(t *testing.T) {
	writer := newRowWriter([]linker.Column{{Name: "address"}})
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOf(rapid.StringN(1, -1, -1)).Draw(t, "texts")
		var batch rows.Batch
		batch.Reset(1)
		batch.AppendValues(texts...)
		ours := writer.appendRows(nil, &batch)
		if !json.Valid(ours) {
			t.Fatalf("wrote %s", ours)
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, ours, "", "\t"); err != nil {
			t.Fatal(err)
		}
		for _, body := range []string{string(ours), "\ufeff" + indented.String(), linkBody(texts...), escapeAll(linkBody(texts...))} {
			if refused := readRows([]byte(body), []string{"address"}, len(texts), &batch); refused != nil {
				t.Fatalf("%s: %v", body, refused)
			}
			var got []string
			for row := range batch.Len() {
				got = append(got, batch.Cell(row, 0))
			}
			if !slices.Equal(got, texts) {
				t.Fatalf("%s: got %q", body, got)
			}
		}
	})
}

// FuzzReadRows holds the reader to encoding/json.
func FuzzReadRows(f *testing.F) {
	for _, seed := range []string{
		`{"rows":[{"address":"南京"},{"address":null},{},{"ADDRESS":-1.5e3}]}`,
		` { "x" : [1, {"y":"]\"}"}] , "rows" : [ { "id" : true , "\u0061ddress" : "\u5357\ud83d\ude00\ud800\n\/" } ] } `,
		`{"rows":[{"address":"\udc00\u0041\ud83d"}]}`, `{"rows":[{"address":"\x"}]}`, `{"rows":[{"address":"\u12`,
		`{"rows":[{"address":nul}]}`, `{"rows":[{"address":01}]}`, `{"rows":[{},]}`, `{"rows":[]}x`, "{\"rows\":[]}\x00",
		`{"rows":[],"rows":[]}`, `{"rows":null}`, `{"a":[},"rows":[]}`, "{\"rows\":[{\"address\":\"a\tb\"}]}", ``,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var batch rows.Batch
		refused := readRows([]byte(body), []string{"address"}, len(body), &batch)
		body = strings.TrimPrefix(body, "\ufeff")
		if !json.Valid([]byte(body)) && refused == nil && len(body) < 10_000 { // the standard library limits depth
			t.Fatal("accepted what is not JSON")
		}
		var request map[string]json.RawMessage
		var want []map[string]any
		if refused != nil || !utf8.ValidString(body) || json.Unmarshal([]byte(body), &request) != nil {
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(request["rows"]))
		decoder.UseNumber()
		check(t, decoder.Decode(&want))
		equal(t, "rows", batch.Len(), len(want))
		for row, object := range want {
			text, isNull := "", true
			for key, value := range object {
				if rows.SameName(key, "address") && value != nil {
					text, isNull = fmt.Sprint(value), false
				}
			}
			equal(t, "text", batch.Cell(row, 0), text)
			equal(t, "NULL", batch.IsNull(row, 0), isNull)
		}
	})
}
