package yamlfile

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type section struct {
	Text  string            `yaml:"text"`
	Count int               `yaml:"count"`
	Share float64           `yaml:"share"`
	Names map[string]string `yaml:"names"`
	Parts []section         `yaml:"parts"`
}

func decode(file string) (got section, _ Lines, _ error) {
	text, err := Text([]byte(file), MaxBytes)
	if err != nil {
		return got, nil, err
	}
	lines, err := Format{Name: "test file", AllKeys: KeysOf[section]}.Decode(text, &got)
	return got, lines, err
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var ordinaryFiles = map[string]section{
	utf16("text: 南京\r\ncount: 1\r\n"):            {Text: "南京", Count: 1},
	"\ufeff---\r\n\u200btext:\u00a0a\r\n---\r\n": {Text: "a"},
	"text:\ta\u3000\t# note":                     {Text: "a"},
	"text: “a b”":                                {Text: "a b"},
	"text: “a” or “b”":                           {Text: "“a” or “b”"},
	"text: '“a”'":                                {Text: "“a”"},
	`text: D:\new\a.csv`:                         {Text: `D:\new\a.csv`},
	`text: "D:\\Users\u5357\""`:                  {Text: `D:\Users南"`},
	"text: !!str 007":                            {Text: "007"},
	"text: |\n  a\n  b\n":                        {Text: "a\nb\n"},
	"count: 010\nshare: 0.50":                    {Count: 10, Share: 0.5},
	"count: 1_000\nshare: 1.0":                   {Count: 1000, Share: 1},
	"count: -1\nshare: 5e-1":                     {Count: -1, Share: 0.5},
	"names: {007: 2027.10, no: on, 1e3: 2027_01, True: 0x1F, null: +86}": {
		Names: map[string]string{"007": "2027.10", "no": "on", "1e3": "2027_01", "True": "0x1F", "null": "+86"},
	},
	"parts:\n- &a {text: a, count: 1}\n- &b {text: b, share: 1}\n- count: 2\n  <<: [*a, *b]\n- *b": {
		Parts: []section{{Text: "a", Count: 1}, {Text: "b", Share: 1}, {Text: "a", Count: 2, Share: 1}, {Text: "b", Share: 1}},
	},
}

func TestOrdinaryFiles(t *testing.T) {
	for file, want := range ordinaryFiles {
		if got, _, err := decode(file); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v; want %+v", file, got, err, want)
		}
	}
}

// doubling writes a file in which each line holds the one before it twice.
func doubling(line string) string {
	file := "a0: &a0 {text: a}\n"
	for i := range 30 {
		file += fmt.Sprintf("a%d: &a%[1]d "+line+"\n", i+1, i)
	}
	return file
}

var faultyFiles = map[string]string{
	"text: \xb5\xd8":                    "not UTF-8",
	"\ufefftext: \xb5\xd8":              "not UTF-8",
	utf16("text: a")[2:]:                "not UTF-8",
	"text：a\ncount：1":                   "line 1: this line has a full-width colon",
	"text：a\ncount: 1":                  "line 1: this line has a full-width colon",
	"count: 1\ntext：a\nshare: 1":        "line 2: this line has a full-width colon",
	"names:\n  a：b":                     "line 2: this line has a full-width colon",
	"count: 1\ntext:a":                  "line 2: put a space after the colon",
	"names:\n\u3000text: b":             "line 2: this line has a full-width space",
	"count: 1\ntext:\u3000a":            "line 2: this line has a full-width space",
	"names:\n\ta: b":                    "line 2: YAML is indented with spaces",
	"```yaml\ntext: a\n```":             "line 1: this line is Markdown",
	`text: "D:\data\a.csv"`:             "line 1: a backslash in double quotes",
	`text: "C:\Users\a.csv"`:            "line 1: a backslash in double quotes",
	"count: 1\ntext: -":                 "line 2: put this value in quotes",
	"count: 1\ntext: *.csv":             "line 2: put this value in quotes",
	"count: 1\ntext: */5 * * * *":       "line 2: put this value in quotes",
	"count: 1\ntext: @daily":            "line 2: put this value in quotes",
	"text: ! (a > 1)":                   "line 1: YAML takes a value that begins with ! for a tag",
	"text: !x\ncount: 1":                "line 1: YAML takes a value that begins with ! for a tag",
	`text: "data\users.csv"`:            "line 1: a backslash in double quotes",
	"parts: !x":                         "line 1: YAML takes a value that begins with ! for a tag",
	"text: a\n1: b":                     `line 2: unknown key "1"; text, count`,
	"text: a\ntext: b":                  "line 2: this key is here twice",
	"text: a\n“text”: b":                "line 2: this key is here twice",
	"text: a\n---\ntext: b":             "holds 2",
	"parts: [a，b]":                      "line 1: this list has a full-width comma",
	"names: a":                          "line 1: this value should be a mapping",
	"names: {<<: a}":                    "line 1: << takes the alias of a mapping",
	"parts: &a [*a]":                    "inside its own anchor",
	doubling("[*a%d, *a%[2]d]"):         "over the limit of 1024 KiB",
	doubling("{<<: [*a%d, *a%[2]d]}"):   "over the limit of 1024 KiB",
	strings.Repeat("? ", 30000):         "nested more than 100 deep",
	"#" + strings.Repeat("-", MaxBytes): "over the limit of 64 KiB",
}

func TestFaultyFiles(t *testing.T) {
	for file, want := range faultyFiles {
		if _, _, err := decode(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", file, err, want)
		}
	}
}

func TestFaultIsPlacedAtTheNearestKey(t *testing.T) {
	_, lines, _ := decode("count: 1\nparts:\n- count: 1\n  text: a\n- names:\n    a: b")
	for path, want := range map[string]string{
		"parts[0].text": "line 4: x", "parts.text": "line 4: x", "parts[1].text": "line 5: x", "parts[1].names.a": "line 6: x", "text": "x",
	} {
		if got := lines.Place(path, errors.New("x")); got.Error() != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for file := range ordinaryFiles {
		f.Add(file)
	}
	for file := range faultyFiles {
		f.Add(file[:min(len(file), 100)])
	}
	f.Fuzz(func(t *testing.T, file string) {
		text, err := Text([]byte(file), MaxBytes/4)
		if err != nil {
			return
		}
		want, _, wantErr := decode(string(text))
		got, _, err := decode(utf16(strings.ReplaceAll(string(text), "\n", "\r\n")))
		if (err == nil) != (wantErr == nil) || err == nil && fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("saved by Notepad it is %+v, %v, and otherwise %+v, %v", got, err, want, wantErr)
		}
	})
}
