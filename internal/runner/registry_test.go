package runner

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func FuzzAppendNames(f *testing.F) {
	for _, list := range []string{"甲|乙、丙", `["甲", "乙"]`, "['甲', None]", "{甲,NULL}", "Lan Co., Ltd.; 乙"} {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, list string) {
		names := appendNames(nil, list)
		if slices.ContainsFunc(names, func(name string) bool {
			return name == "" || name != strings.TrimSpace(name) || !json.Valid([]byte(list)) && !strings.Contains(list, name)
		}) {
			t.Errorf("%q gives %q", list, names)
		}
	})
}
