package rows_test

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/guiyi/guiyi/rows"
)

// stored is what the first release packed, which every later one must open.
const stored = "\x02\x04\x0c\x02\x05\x00" + "a\tb\t" + "\t" + "1\t" + "\t"

func TestStoredBatchUnpacks(t *testing.T) {
	var want, got rows.Batch
	want.Reset(2)
	want.AppendValues("a\tb", "", "1")
	want.MarkLiteral()
	want.Append("")
	if err := got.Unpack([]byte(stored)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if packed := want.Pack(nil); string(packed) != stored {
		t.Errorf("packed as %q", packed)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add([]byte(stored))
	f.Fuzz(func(t *testing.T, packed []byte) {
		var batch, again rows.Batch
		if batch.Unpack(packed) != nil {
			if batch.Len() > 0 {
				t.Fatal("damaged bytes left rows")
			}
			return
		}
		var cells []byte
		for i := range batch.Len() * batch.Width() {
			cells = append(append(cells, batch.Cell(i/batch.Width(), i%batch.Width())...), '\t')
		}
		if err := again.Unpack(batch.Pack(nil)); err != nil || !bytes.Equal(again.Bytes(), cells) {
			t.Fatalf("%q came back as %q, %v", cells, again.Bytes(), err)
		}
	})
}
