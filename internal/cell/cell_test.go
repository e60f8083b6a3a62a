package cell

import (
	"strings"
	"testing"
)

func TestPart(t *testing.T) {
	for text, want := range map[string]string{
		"NULL": "", "null\u3000": "", `\N`: "", "NaN": "", "#N/A": "", "无": "", "\u3000-": "", "NA": "", "0": "", "0.0": "", `=""`: "",
		"501.0": "501", "501.00": "501", "'0501": "0501", `="0501"`: "0501", "梧桐雅苑\u3000": "梧桐雅苑",
		"500": "500", "1.10": "1.10", "A.0": "A.0", "N": "N", "无锡": "无锡", "-1": "-1", "0号": "0号", `="`: `="`,
	} {
		if got := Part(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestID(t *testing.T) {
	for text, want := range map[string]string{
		"17.0": "17", "007": "007", "0": "0", "NA": "NA", "null": "", "1e+05": "100000", "3.20106003901E+11": "320106003901",
		"1E5": "1E5", "A+1": "A+1", "1.25E+1": "1.25E+1", `="320106000000001001"`: "320106000000001001",
	} {
		if got, err := ID(text); err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"3.20106E+11", "1.23E+17", "1,23E+17", "3.20106000000001001e+17"} {
		if got, err := ID(text); err == nil {
			t.Errorf("%q gives %q, though its digits are lost", text, got)
		}
	}
}

func TestIsDate(t *testing.T) {
	for text, want := range map[string]bool{
		"3月2日": true, "2015年1月": true, "2027/3/2": true, "2027-03-02 00:00:00": true, "2-Mar": true, "Jan-15": true,
		"3-2": false, "3-2-2001": false, "2001-1-2": false, "明月楼": false, "A-1201": false, "12/1/501": false,
	} {
		if IsDate(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func FuzzCell(f *testing.F) {
	for _, text := range []string{"梧桐雅苑", `="501.0"`, "'1", "1.5e+05", "NULL"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if part := Part(text); !strings.Contains(text, part) || part != strings.TrimSpace(part) {
			t.Errorf("the part %q is no trimmed piece of %q", part, text)
		}
		if id, _ := ID(text); !strings.Contains(text, id) && !isDigits(id) {
			t.Errorf("%q gives the ID %q", text, id)
		}
	})
}
