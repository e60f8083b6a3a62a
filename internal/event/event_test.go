package event

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/guiyi/guiyi/internal/jsonscan"
)

func TestExpressions(t *testing.T) {
	const sample = `{"type":"a","id":12345678901234567890123,"n":9007199254740993,"x":1.50,"@ts":"t","a.b":1,"用户":"张\u4e09",
		"req":{"h":{"x-user":"u"},"roles":[],"ids":[9007199254740993]},"msg":"{\"id\":9007199254740993}","ok":false}`
	for expression, want := range map[string]string{
		`id`: `12345678901234567890123`, `x`: `1.50`, `x * 2`: `3`, `string(id)`: `"12345678901234567890123"`,
		`n + 0`: `9007199254740993`, `req.ids[0]`: `9007199254740993`, `fromJSON(msg).id`: `9007199254740993`,
		`req.h["x-user"]`: `"u"`, `$env["@ts"]`: `"t"`, `$env["a.b"]`: `1`, `用户 + "!"`: `"张三!"`, `type == "a"`: `true`,
		`no.such.path`: ``, `no?.such ?? "none"`: `"none"`, `req?.ids?.[0] > 0`: `true`, `type.deeper`: ``,
		`ok == false || len(req.roles) == 0`: `true`, `let k = type; k + k`: `"aa"`, `map(req.ids, # - n)`: `[0]`,
		`user + twice`: `"uuu"`, `header["x-user"]`: `"u"`,
	} {
		var r Reader
		for _, field := range [][2]string{{"header", "req.h"}, {"user", `header["x-user"]`}, {"twice", "user + user"}, {"it", expression}} {
			if err := r.Define(field[0], field[1]); err != nil {
				t.Fatalf("%s: %v", field[1], err)
			}
		}
		if err := r.Read([]byte(sample)); err != nil {
			t.Fatal(err)
		}
		if got, err := r.Field("it").JSON(); got != want || err != nil {
			t.Errorf("%s gave %s, %v; want %s", expression, got, err, want)
		}
	}
}

func TestManyFields(t *testing.T) {
	var r Reader
	event, fields := map[string]int{"other": -1}, make([]*Field, 50)
	for i := range fields {
		event[fmt.Sprint("f", i)], fields[i] = i, r.Field(fmt.Sprint("f", i))
	}
	text, _ := json.Marshal(event)
	if err := r.Read(text); err != nil {
		t.Fatal(err)
	}
	for i, field := range fields {
		if got, _ := field.JSON(); got != fmt.Sprint(i) {
			t.Errorf("field %d is %s", i, got)
		}
	}
}

func TestFaultyExpressions(t *testing.T) {
	for _, expression := range []string{`a ==`, `lenn(a)`, `1 + "a"`} {
		if _, err := new(Reader).Compile(expression); err == nil {
			t.Errorf("%s compiled", expression)
		}
	}
}

// FuzzRead holds the scanner to encoding/json.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"a":{"b":1},"c":[1,{"a":2}]}`, `{"a":{"b":1},"a":{}}`, ` {"\u0061" : {"b" : "long enough \" to span words\\"}} `,
		`{"a":{"b":-0.1e+5}}`, `{"a":01}`, `{"a":1,}`, `{"a":"\u12"}`, "{\"a\":\"0123\t456789\"}", `{"a":[1,]}`, `[]`, `{}x`, `{"a":tru}`, ``, `{"a":"中文中文#]"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text := strings.TrimPrefix(string(data), "\uFEFF")
		if strings.Count(text, "[")+strings.Count(text, "{") > jsonscan.MaxDepth {
			t.Skip()
		}
		var r Reader
		field := r.Field("a.b")
		var outer, inner map[string]json.RawMessage
		valid := json.Unmarshal([]byte(text), &outer) == nil && outer != nil && utf8.Valid(data)
		if err := r.Read(data); valid != (err == nil) {
			t.Fatalf("valid is %v, but Read gave %v", valid, err)
		}
		_ = json.Unmarshal(outer["a"], &inner) // anything but an object has no b
		if got, _ := field.JSON(); valid && got != string(inner["b"]) {
			t.Fatalf("got %s, want %s", got, inner["b"])
		}
	})
}
