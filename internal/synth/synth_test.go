package synth

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// addresses returns each row's address by ID, and fails on a repeat of either.
func addresses(t *testing.T, l Library) map[string]string {
	t.Helper()
	byID, seen := map[string]string{}, map[string]bool{}
	for row := range l.Rows() {
		id, address := row[0], row[len(row)-1]
		if len(row) != len(l.Columns()) || byID[id] != "" || seen[address] {
			t.Fatalf("short or repeated row %q", row)
		}
		byID[id], seen[address] = address, true
	}
	return byID
}

func TestTruthIsInTheLibrary(t *testing.T) {
	for _, size := range []int{1, 50_000} {
		for _, l := range []Library{Estates(1, size), Villages(1, size)} {
			byID := addresses(t, l)
			if len(byID) < size || len(byID) > size+3000 {
				t.Errorf("%T has %d rows, want about %d", l, len(byID), size)
			}
			for _, q := range l.Queries(5000) {
				if unlinkable := q.Kind == Absent || q.Kind == EstateAbsent || q.Kind == Ambiguous; unlinkable == (byID[q.GoldID] != "") {
					t.Fatalf("wrong truth in %+v", q)
				}
				for _, id := range q.CoarserIDs {
					if byID[id] == "" || !strings.HasPrefix(byID[q.GoldID], byID[id]) {
						t.Fatalf("%s is not above the answer to %+v", id, q)
					}
				}
			}
		}
	}
}

func TestCleanQueriesSpellTheirRow(t *testing.T) {
	l := Estates(2, 20_000)
	byID := addresses(t, l)
	plain := strings.NewReplacer("幢", "栋", "号楼", "栋", "#", "栋", "室", "", "户", "")
	for _, q := range l.Queries(5000) {
		if q.Kind == Clean && !strings.HasPrefix(plain.Replace(q.Address), plain.Replace(byID[q.GoldID])) {
			t.Fatalf("%s is not in %s", q.Address, byID[q.GoldID])
		}
	}
}

func TestKindsKeepTheirShares(t *testing.T) {
	const n = 20_000
	counts := map[Kind]int{}
	for _, q := range Estates(3, 50_000).Queries(n) {
		counts[q.Kind]++
	}
	total := 0
	for _, dirt := range mix {
		total += dirt.share
		if want := dirt.share * n / 100; counts[dirt.kind] < want*3/4 || counts[dirt.kind] > want*5/4 {
			t.Errorf("%s: %d queries, want about %d", dirt.kind, counts[dirt.kind], want)
		}
	}
	if total != 100 {
		t.Errorf("shares add up to %d", total)
	}
}

func TestSeedDecidesEverything(t *testing.T) {
	for _, build := range []func(uint64, int) Library{func(seed uint64, rows int) Library { return Estates(seed, rows) }, Villages} {
		a, b, other := build(7, 2000), build(7, 2000), build(8, 2000)
		if !reflect.DeepEqual(slices.Collect(a.Rows()), slices.Collect(b.Rows())) || !reflect.DeepEqual(a.Queries(50), b.Queries(100)[:50]) {
			t.Errorf("%T differs under one seed", a)
		}
		if reflect.DeepEqual(a.Queries(50), other.Queries(50)) {
			t.Errorf("%T ignores its seed", a)
		}
	}
	if texts := FreeText(7, 100); !slices.Equal(texts, FreeText(7, 100)) || slices.Contains(texts, "") {
		t.Errorf("free text is unstable or empty: %q", texts)
	}
}

func TestSyllablesComeInPairs(t *testing.T) {
	for _, pair := range firstSyllables {
		if utf8.RuneCountInString(pair) != 2 {
			t.Errorf("%s is not a character and its homophone", pair)
		}
	}
}

func TestChinese(t *testing.T) {
	for n, want := range map[int]string{1: "一", 10: "十", 14: "十四", 20: "二十", 87: "八十七"} {
		if got := chinese(n); got != want {
			t.Errorf("chinese(%d) = %s, want %s", n, got, want)
		}
	}
}
