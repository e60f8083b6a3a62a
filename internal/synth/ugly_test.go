package synth

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestLongTextsAreShortEnoughToLink(t *testing.T) {
	for _, q := range Estates(1, 2000).QueriesOf(100, LongNotes, ManyAddresses) {
		if n := utf8.RuneCountInString(q.Address); n < longText || n > 1000 || q.Kind != LongNotes && q.Kind != ManyAddresses {
			t.Fatalf("%d characters of the kind %s", n, q.Kind)
		}
	}
}

func TestNamesakesDifferOnlyInPlace(t *testing.T) {
	l, estates := Namesakes(1, 300), 0
	byID := addresses(t, l)
	for id, address := range byID {
		if !strings.Contains(address, "阳光花园") {
			t.Fatalf("%s has another name", address)
		}
		if !strings.Contains(id, "-") {
			estates++
		}
	}
	if estates != 300 {
		t.Errorf("%d estates, want 300", estates)
	}
	for _, q := range l.QueriesOf(300, Clean, NameAlone, NameInCity) {
		if (q.Kind == Clean) != (byID[q.GoldID] != "") || (q.Kind == NameAlone) != strings.HasPrefix(q.Address, "阳光花园") {
			t.Fatalf("wrong text or truth in %+v", q)
		}
	}
}

func TestUglyNamesAreNotRegistered(t *testing.T) {
	r, registered := Companies(1, 2000), map[string]bool{}
	for row := range r.Rows() {
		registered[row[1]] = true
	}
	for _, name := range slices.Concat(r.AbsentNames(300), r.MisspeltNames(300), r.CommonWords(300)) {
		if registered[name.Text] {
			t.Errorf("%s is in the registry", name.Text)
		}
	}
}

func TestEachRowOfAChainJoinsTheNext(t *testing.T) {
	rows := slices.Collect(OnePerson(50, true))
	for i, row := range rows[1:] {
		if (row[2] == rows[i][2]) == (row[3] == rows[i][3]) {
			t.Fatalf("%q and %q do not share exactly one ID", rows[i], row)
		}
	}
}
