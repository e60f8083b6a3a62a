package serve

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/internal/synth"
	"github.com/guiyi/guiyi/worker/serve/rpc"
)

// dirtyData returns a library with two extra columns, and addresses of every kind for it.
func dirtyData(t testing.TB) (library string, addresses []string) {
	t.Helper()
	estates := synth.Estates(1, 5000)
	notes := []string{"", "plain", `a "quoted" \ note`, "tab\tand\nline\x01", "😀 </script>", strings.Repeat("long", 50)}
	var table [][]string
	for row := range estates.Rows() {
		table = append(table, slices.Concat(row, []string{notes[len(table)%len(notes)], notes[len(table)%4]}))
	}
	for _, query := range estates.Queries(2000) {
		addresses = append(addresses, query.Address)
	}
	addresses = slices.Concat(addresses, synth.FreeText(1, 200),
		[]string{"", " ", "hello", "𠮷𠮷路1号", addresses[0] + "\t\"前台\\\"\n", strings.Repeat("长", 1001)})
	return saveCSV(t, "library.csv", slices.Concat(estates.Columns(), []string{"note", "备注"}), table), addresses
}

func TestEveryDoorAgreesWithTheLinkCommand(t *testing.T) {
	library, addresses := dirtyData(t)
	carrying := libraryJob(library)
	carrying.Addresses[0].Carry, carrying.Addresses[0].MinScore = []string{"note", "备注"}, new(0.9)
	for name, c := range map[string]struct {
		job   *runner.Job
		flags []string
	}{
		"library":    {libraryJob(library), []string{"-l", library}},
		"carrying":   {carrying, []string{"-l", library, "--carry", "note,备注", "--min-score", "0.9"}},
		"no library": {libraryJob(""), nil},
	} {
		t.Run(name, func(t *testing.T) {
			want := linkedByCommand(t, addresses, c.flags...)
			for door, call := range start(t, testConfig(c.job)).callers(t) {
				t.Run(door, func(t *testing.T) {
					// The compact protocol writes the size of a list another way from 15 up.
					for _, size := range []int{len(addresses), 0, 1, 14, 15} {
						got, err := call(addresses[:size]...)
						check(t, err)
						sameRecords(t, got, want[:size])
					}
				})
			}
		})
	}
}

func TestJobOfSeveralAddresses(t *testing.T) {
	columns := []string{"市", "详细地址", "室", "work"}
	table := [][]string{{"南京市", "梧桐雅苑3栋2单元", "501", "青檀路18号"}, {"南京", "梧桐雅苑1栋", "", "北京市朝阳区"}}
	library, err := filepath.Abs(exampleLibrary)
	check(t, err)
	path := filepath.Join(t.TempDir(), "job.yaml")
	check(t, os.WriteFile(path, []byte("input: "+saveCSV(t, "input.csv", columns, table)+`
address:
  - {column: [市, 详细地址, 室], prefix: home_, carry: lon, library: `+library+`}
  - {column: work, prefix: work_, library: `+library+"}\n"), 0o600))
	want := commandRecords(t, len(columns), "run", path)
	equal(t, "home", want[0]["home_std_id"], exampleID)
	job, err := runner.LoadJob(path, nil)
	check(t, err)
	s := start(t, testConfig(job))

	got, err := decodeRecords([]byte(s.expect(t, http.StatusOK, "/v1/link", `{"rows":[
		{"work":"青檀路18号","市":"南京市","详细地址":"梧桐雅苑3栋2单元","室":501},
		{"id":7,"市":"南京","详细地址":"梧桐雅苑1栋","WORK":"北京市朝阳区"}]}`)))
	check(t, err)
	sameRecords(t, got, want)

	client := s.thriftClient(t, true)
	response, err := client.LinkTable(t.Context(), &rpc.TableRequest{Columns: columns, Rows: table})
	check(t, err)
	sameRecords(t, tableRecords(response.Columns, response.Rows), want)
	_, err = client.LinkTable(t.Context(), &rpc.TableRequest{Columns: columns[:3]})
	refusedWith(t, err, rpc.Fault_BAD_REQUEST, `no column "work"`)
	_, err = client.LinkTable(t.Context(), &rpc.TableRequest{Columns: columns, Rows: [][]string{table[0], {"南京"}}})
	refusedWith(t, err, rpc.Fault_BAD_REQUEST, "rows[1] has 1 cells")

	_, err = client.Link(t.Context(), &rpc.LinkRequest{Addresses: []string{exampleAddress}})
	refusedWith(t, err, rpc.Fault_BAD_REQUEST, `["home_" "work_"]`)
	home, err := client.Link(t.Context(), &rpc.LinkRequest{Addresses: []string{exampleAddress}, Prefix: new("home_")})
	check(t, err)
	equal(t, "std_id", home.Rows[0].GetStdID(), exampleID)
	equal(t, "carried", home.Rows[0].Carried["home_lon"], want[0]["home_lon"])
	contains(t, s.expect(t, http.StatusOK, "/v1/explain", `{"address":"青檀路18号","prefix":"work_"}`), `"work_std_id":"NJ01"`)
	contains(t, s.expect(t, http.StatusBadRequest, "/v1/explain", `{"address":"青檀路18号"}`), "set prefix")
}

func TestNullAddressHasNullResults(t *testing.T) {
	s := start(t, testConfig(libraryJob(exampleLibrary)))
	body := s.expect(t, http.StatusOK, "/v1/link", `{"rows":[{"address":null},{}]}`)
	equal(t, "nulls", strings.Count(body, ":null"), 2*structFields[addressKind])
	equal(t, "counted", s.hasMetric(t, `guiyi_addresses_total{status="null"} 2`), true)
}

func TestExplain(t *testing.T) {
	s := start(t, testConfig(libraryJob(exampleLibrary)))
	want := linkedByCommand(t, []string{exampleAddress}, "-l", exampleLibrary)
	printed, _ := runGuiyi(t, "explain", "-l", exampleLibrary, exampleAddress)

	var overHTTP explanation
	body := s.expect(t, http.StatusOK, "/v1/explain", `{"address":"`+exampleAddress+`"}`, "Content-Type", "application/x-www-form-urlencoded")
	check(t, json.Unmarshal([]byte(body), &overHTTP))
	result, err := decodeRecord(overHTTP.Result)
	check(t, err)
	explanations := []*rpc.Explanation{{Normalised: overHTTP.Normalised, Parts: overHTTP.Parts, Candidates: overHTTP.Candidates, Verdict: overHTTP.Verdict, Result_: result}}
	for _, compact := range []bool{false, true} {
		overThrift, err := s.thriftClient(t, compact).Explain(t.Context(), &rpc.ExplainRequest{Address: exampleAddress})
		check(t, err)
		explanations = append(explanations, overThrift)
	}
	for _, e := range explanations {
		equal(t, "the doors agree", e.Equals(explanations[0]), true)
		sameRecords(t, []record{e.Result_}, want)
		equal(t, "winner", e.Candidates[0].ID, exampleID)
		for _, text := range []string{e.Normalised, e.Verdict, e.Parts[0].Text, e.Candidates[0].Reasons[0].Text} {
			contains(t, string(printed), text)
		}
	}
	contains(t, s.expect(t, http.StatusOK, "/v1/explain", `{"address":""}`), `"candidates":[]`)
	contains(t, s.expect(t, http.StatusUnprocessableEntity, "/v1/explain", `{}`), "address")
	contains(t, s.expect(t, http.StatusBadRequest, "/v1/explain", "{\"address\":\"\xc4\xcf\xbe\xa9\"}"), "not UTF-8")
}

func TestOpenAPIDescribesTheAnswers(t *testing.T) {
	job := libraryJob(exampleLibrary)
	job.Addresses[0].Carry = []string{"lon"}
	s := start(t, testConfig(job))
	for _, path := range specPaths {
		text := s.expect(t, http.StatusOK, path, "")
		contains(t, text, "/v1/link")
		contains(t, text, "/v1/explain")
	}
	var spec struct {
		Components struct {
			Schemas map[string]struct{ Required []string }
		}
	}
	check(t, json.Unmarshal([]byte(s.expect(t, http.StatusOK, "/openapi.json", "")), &spec))
	body, columns := s.expect(t, http.StatusOK, "/v1/link", linkBody(exampleAddress)), spec.Components.Schemas["ResultRow"].Required
	equal(t, "columns", len(columns), strings.Count(body, `":`)-1)
	for _, name := range columns {
		contains(t, body, strconv.Quote(name)+":")
	}
	s.expect(t, http.StatusNotFound, "/docs", "") // huma's page loads scripts from another site
}

func TestMetrics(t *testing.T) {
	s := start(t, testConfig(libraryJob(exampleLibrary)))
	linksExample(t, s.callers(t))
	s.expect(t, http.StatusBadRequest, "/v1/link", "{")
	for _, line := range []string{
		`guiyi_requests_total{code="200",door="http",method="link"} 1`,
		`guiyi_requests_total{code="400",door="http",method="link"} 1`,
		`guiyi_requests_total{code="200",door="thrift",method="linkTable"} 2`,
		`guiyi_request_duration_seconds_count{door="thrift",method="link"} 2`,
		`guiyi_addresses_total{status="linked"} 5`,
		`guiyi_library_loads_total{result="ok"} 1`,
		`guiyi_batches_in_hand 0`,
	} {
		eventually(t, line, func() bool { return s.hasMetric(t, line) })
	}
}
