package table

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/rows"
)

var small = grid{{"id", "address"}, {"1", "a"}}

func TestFolderAndGlobAreOneTable(t *testing.T) {
	folder := t.TempDir()
	save(t, folder, "a.csv", "id,address\n1,a\n")
	save(t, folder, "b.csv", "Address,id\nb,2\n")
	save(t, folder, "c.csv", "")
	save(t, folder, "c.csv.gz", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00")
	save(t, folder, "_SUCCESS", "x")
	save(t, folder, ".a.csv", "x")
	save(t, folder, "~$a.csv", "x")
	save(t, folder, "Thumbs.db", "x")
	want := grid{{"id", "address"}, {"1", "a"}, {"2", "b"}}
	equal(t, read(t, Spec{Location: folder}), want)
	equal(t, read(t, Spec{Location: filepath.Join(folder, "*.csv")}), want)

	save(t, folder, "d.csv", "id,address,phone\n3,c,1\n")
	wantError(t, readError(t, Spec{Location: folder}), `d.csv: its columns are ["id" "address" "phone"]`)
	wantError(t, readError(t, Spec{Location: filepath.Join(folder, "*.tsv")}), "no data files")
	save(t, folder, "_delta_log/0.json", "{}")
	wantError(t, readError(t, Spec{Location: folder}), "rows that were deleted")
}

func TestContainersAreKnownUnderAnyName(t *testing.T) {
	for written, name := range map[string]string{"a.xlsx": "b.xls", "b.xlsx": "B.CSV", "a.parquet": "000000_0", "b.parquet": "b.parquet.gz", "a.csv.gz": "b.csv"} {
		folder := t.TempDir()
		must(t, write(t, Spec{Location: filepath.Join(folder, written)}, small, CreateOptions{}))
		must(t, os.Rename(filepath.Join(folder, written), filepath.Join(folder, name)))
		equal(t, read(t, Spec{Location: filepath.Join(folder, name)}), small)
		equal(t, read(t, Spec{Location: folder}), small)
	}
}

func TestHiveFolderIsReplacedAsAWhole(t *testing.T) {
	parent := t.TempDir()
	out := Spec{Location: filepath.Join(parent, "out"), Format: "hive"}
	for i := range 300 {
		save(t, out.Location, fmt.Sprintf("part-%05d-x.c000", i), "0\x01old\n")
	}
	equal(t, len(read(t, Spec{Location: out.Location})), 301)
	save(t, out.Location, "_SUCCESS", "")
	before, err := os.Stat(out.Location)
	must(t, err)
	canExchange := exchange(t.TempDir(), t.TempDir()) == nil
	written := make(chan error)
	go func() { written <- write(t, out, small, CreateOptions{Overwrite: true}) }()
	for waiting := true; waiting; {
		select {
		case err = <-written:
			waiting = false
		default:
			_, newErr := os.Stat(filepath.Join(out.Location, hivePart))
			if _, oldErr := os.Stat(filepath.Join(out.Location, "part-00299-x.c000")); canExchange && newErr == nil && oldErr == nil {
				t.Error("old rows were seen after the new")
			}
		}
	}
	must(t, err)
	equal(t, names(t, out.Location), []string{"_SUCCESS", hivePart})
	equal(t, names(t, parent), []string{"out"})
	equal(t, isAt(before, out.Location), true)
}

func TestHiveFolder(t *testing.T) {
	folder := t.TempDir()
	save(t, folder, "dt=2027-01-01/000000_0", "1\x01a\"\\n\n2\x01\\N\n")
	save(t, folder, "dt=__HIVE_DEFAULT_PARTITION__/000000_0", "3\n")
	equal(t, read(t, Spec{Location: folder, Names: small[0]}),
		grid{{"id", "address", "dt"}, {"1", `a"\n`, "2027-01-01"}, {"2", null, "2027-01-01"}, {"3", null, null}})
	wantError(t, readError(t, Spec{Location: folder, Names: []string{"id"}}), "line 1 has 2 fields")

	out := Spec{Location: filepath.Join(folder, "dt=2027-01-01"), Format: "hive"}
	equal(t, read(t, out)[0], []string{"_c0", "_c1"})
	wantError(t, write(t, out, small, CreateOptions{}), "--overwrite")
	wantError(t, write(t, out, grid{{"a"}, {"x\ny"}}, CreateOptions{Overwrite: true}), `column "a": a value has a line break`)
	equal(t, names(t, out.Location), []string{"000000_0"})
	must(t, write(t, out, small, CreateOptions{Overwrite: true}))
	must(t, write(t, out, small, CreateOptions{}))
	equal(t, names(t, out.Location), []string{hivePart})
	equal(t, load(t, filepath.Join(out.Location, hivePart)), "1\x01a\n")

	save(t, out.Location, "notes.txt", "mine")
	wantError(t, write(t, out, small, CreateOptions{Overwrite: true}), "notes.txt")
}

func TestJSONPassesThrough(t *testing.T) {
	folder := t.TempDir()
	first := `{"id":110101199003071234567,"v":"1","n":1.50,"tags":["a\n",{"b":null}]}` + "\n" + strings.Repeat(`{"v":1,"n":null}`+"\n", 20_000)
	last := `{"v":"","late":true}` + "\n"
	save(t, folder, "in/a.jsonl", first)
	save(t, folder, "in/b.jsonl", "\n"+last)
	out := filepath.Join(folder, "out.jsonl")
	copyTable(t, filepath.Join(folder, "in"), out)
	equal(t, load(t, out), first+last)

	r, err := Open(t.Context(), Spec{Location: out})
	must(t, err)
	defer r.Close()
	equal(t, r.Columns(), []Column{
		{"id", Type{kind: kindDecimal}}, {"v", Text}, {"n", Float}, {"tags", Type{kind: kindJSON}}, {"late", Type{kind: kindBoolean}},
	})
}

func TestWhere(t *testing.T) {
	path := save(t, t.TempDir(), "in.csv", "id,城市,home type,age\n1,南京市,a,9\n2,上海市,b,30\n3,南京市,b,\n")
	for where, want := range map[string]string{
		`城市 == "南京市"`:                     "13",
		`city startsWith "上"`:             "2",
		`age > 18`:                        "2",
		`age < 18`:                        "1",
		`age == nil`:                      "3",
		`id == 2 or id == "3"`:            "23",
		`id in [1, 3] and id not in 2..3`: "1",
		`id % 2 == 1`:                     "13",
		`$env["home type"] == "b"`:        "23",
		`len(age) > 5`:                    "",
	} {
		t.Run(where, func(t *testing.T) {
			got := ""
			for _, row := range read(t, Spec{Location: path, Where: where, Rename: map[string]string{"城市": "city"}})[1:] {
				got += row[0]
			}
			equal(t, got, want)
		})
	}
	wantError(t, readError(t, Spec{Location: path, Where: `town == "x"`}), `no column "town"`)
	wantError(t, readError(t, Spec{Location: path, Where: `id = 1`}), "write an expression")
	wantError(t, readError(t, Spec{Location: path, Where: `城市 > 1`}), "line 2: where")
	wantError(t, readError(t, Spec{Location: path, Where: `id`}), "where")
}

func TestInputIsNeverReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "in", "a.csv", "id\n1\n")
	must(t, errors.Join(os.Symlink("in/a.csv", "soft.csv"), os.Link("in/a.csv", "hard.csv"), os.Symlink("in", "alias"), os.Symlink("in/new.csv", "dangling.csv")))
	for _, test := range []struct{ input, output, format string }{
		{"in/a.csv", "./in/../in/a.csv", ""},
		{"in/a.csv", "soft.csv", ""},
		{"soft.csv", "in/a.csv", ""},
		{"in", "hard.csv", ""},
		{"in", "alias/new.csv", ""},
		{"in", "dangling.csv", ""},
		{"in/*.csv", "alias/new.csv", ""},
		{"*/*.csv", "in/new.csv", ""},
		{"in", "in/sub", "hive"},
		{"in/a.csv", "alias", "hive"},
	} {
		err := write(t, Spec{Location: test.output, Format: test.format}, small, CreateOptions{Overwrite: true, Inputs: []Spec{{Location: test.input}}})
		wantError(t, err, "part of the input")
	}
	equal(t, names(t, "in"), []string{"a.csv"})
	must(t, write(t, Spec{Location: "in/out.tsv"}, small, CreateOptions{Inputs: []Spec{{Location: "in/*.csv"}, {Location: "in/a.csv"}}}))
}

func TestCancelKeepsEarlierOutput(t *testing.T) {
	for _, file := range []string{"out.csv", "out.tsv.gz", "out.xlsx", "out.parquet"} {
		folder := t.TempDir()
		path := save(t, folder, file, "earlier")
		ctx, cancel := context.WithCancel(t.Context())
		w, err := Create(ctx, Spec{Location: path}, TextColumns(small[0]...), CreateOptions{})
		must(t, err)
		must(t, w.Write(w.Encode(nil, small.batch(), nil)))
		cancel()
		equal(t, errors.Is(w.Commit(), context.Canceled), true)
		equal(t, load(t, path), "earlier")
		equal(t, names(t, folder), []string{file})
	}
}

func TestCutGzipIsAnError(t *testing.T) {
	spec := Spec{Location: filepath.Join(t.TempDir(), "in.csv.gz")}
	must(t, write(t, spec, small, CreateOptions{}))
	must(t, os.Truncate(spec.Location, int64(len(load(t, spec.Location))-6)))
	wantError(t, readError(t, spec), "cut short")
}

func TestStandardStreams(t *testing.T) {
	stdin, stdout := os.Stdin, os.Stdout
	t.Cleanup(func() { os.Stdin, os.Stdout = stdin, stdout })
	for _, format := range []string{"", "csv.gz", "jsonl", "xlsx", "parquet"} {
		var err error
		os.Stdin, os.Stdout, err = os.Pipe()
		must(t, err)
		spec := Spec{Location: "-", Format: format}
		must(t, errors.Join(write(t, spec, small, CreateOptions{}), os.Stdout.Close()))
		equal(t, read(t, spec), small)
		must(t, os.Stdin.Close())
	}
}

func TestCancelEndsAWaitForInput(t *testing.T) {
	stdin := os.Stdin
	t.Cleanup(func() { os.Stdin = stdin })
	quiet, w, err := os.Pipe()
	must(t, err)
	defer w.Close()
	os.Stdin = quiet
	_, err = w.WriteString("中山路\n")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := Open(ctx, Spec{Location: "-", Format: "txt"})
	must(t, err)
	err = eachBatch(r, func(*rows.Batch) error {
		go cancel()
		return nil
	})
	equal(t, errors.Is(err, context.Canceled), true)
}

func TestPasswordsStayOutOfMessages(t *testing.T) {
	nowhere := "host=" + t.TempDir()
	for _, location := range []string{
		"postgres://u:s3cret@/db?" + nowhere + "#t",
		"postgres://u:s3cret@/db?" + nowhere,
		"postgres://u:s3cret%zz@/db?" + nowhere + "#t",
		"postgres://u:a@s3cret@/db?" + nowhere + "#t",
		"postgres://u:1/s3cret@/db?" + nowhere + "#t",
		"postgres://u:1#s3cret@/db?" + nowhere + "#t",
		"postgres://u@/db?" + nowhere + "&password=s3cret#t",
		"postgres://u@/db?" + nowhere + "&password=a#s3cret#t",
		"postgres://u@/db?" + nowhere + "&sslmode=wrong&password=s3cret#t",
		"mysql://u:s3cret@/db",
		nowhere + " password=s3cret",
	} {
		spec := Spec{Location: location}
		for _, err := range []error{readError(t, spec), write(t, spec, small, CreateOptions{})} {
			if err == nil || strings.Contains(err.Error()+spec.String(), "s3cret") {
				t.Errorf("%s: got %v", location, err)
			}
		}
	}
}
