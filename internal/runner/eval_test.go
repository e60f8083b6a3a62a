package runner

import "testing"

func TestJudge(t *testing.T) {
	holds := containment(func(outer, inner string) bool { return outer == "7" && inner == "70" })
	for _, test := range []struct {
		id, truth string
		want      verdict
	}{
		{"7", "7", right},
		{"7", "6| 7 |8", right},
		{"", "", right},
		{"", " | ", right},
		{"7", "7.0", right},
		{"7", "70|7", right},
		{"7", "6|70", coarser},
		{"7", "70.0", coarser},
		{"70", "7", wrong},
		{"7", "", wrong},
		{"7", "17|71", wrong},
		{"", "7", missed},
		{"", "7|", missed},
		{"", "NULL", right},
		{"", "N/A", right},
		{"", "无", right},
		{"7", "6，7", right},
		{"7", "6;70", coarser},
		{"7,1", "6|7,1", right},
	} {
		if got, err := holds.judge(test.id, test.truth); err != nil || got != test.want {
			t.Errorf("%q against %q is %s, want %s", test.id, test.truth, verdictNames[got], verdictNames[test.want])
		}
	}
}
