package serve

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/store"
	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/internal/testengine"
	"github.com/guiyi/guiyi/worker/serve/rpc"
)

const (
	liPhone   = "13851736420"
	wangPhone = "13951027748"
	newPhone  = "13705169284"

	peopleRows = `id,phone,email,device,city,role,address,old_id
1,13851736420,li@mail.cn,d1,南京,老板,,
2,138 5173 6420,,,苏州,会计,,
3,13951027748,wang@mail.cn,d1,南京,会计,,
4,,zhao@mail.cn,,南京,老板,,
`
	peopleJob = `name: people
input: people.csv
output: out.csv
key: id
identity:
  store: %q
  existing_id: old_id
  nodes:
    phone: {type: mobile}
    email: {type: email}
    device: {type: text}
    city: {type: text}
    role: {type: text}
  strategies:
    - {name: same-phone, match: [phone]}
    - {name: same-email, match: [email]}
    - {name: same-device, match: [device], verdict: suspect}
`
)

// people is a job with an identity store, which has been run once.
type people struct {
	*runner.Job
	folder string
}

func newPeople(t testing.TB, location, moreKeys string) people {
	t.Helper()
	folder := t.TempDir()
	path := filepath.Join(folder, "job.yaml")
	check(t, os.WriteFile(path, []byte(fmt.Sprintf(peopleJob, location)+moreKeys), 0o600))
	job, err := runner.LoadJob(path, nil)
	check(t, err)
	p := people{job, folder}
	p.run(t, peopleRows)
	return p
}

func (p people) run(t testing.TB, table string) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(p.folder, "people.csv"), []byte(table), 0o600))
	runGuiyi(t, "run", filepath.Join(p.folder, "job.yaml"))
}

func ask[Answer any](t testing.TB, d *doors, name, body string) (answer Answer) {
	t.Helper()
	check(t, json.Unmarshal([]byte(d.expect(t, http.StatusOK, identityPath+name, body)), &answer))
	return answer
}

func (p rowPage) keys() string {
	return strings.Join(each(p.Rows, func(r identity.Record) string { return r.Key }), " ")
}

// oneID is what /v1/link gives a row that has only this phone.
func (d *doors) oneID(t testing.TB, phone string) string {
	t.Helper()
	records, err := decodeRecords([]byte(d.expect(t, http.StatusOK, "/v1/link", fmt.Sprintf(`{"rows":[{"phone":%q}]}`, phone))))
	check(t, err)
	return records[0]["one_id"]
}

func TestRowsGetTheirOneID(t *testing.T) {
	p := newPeople(t, "oneid", "")
	s := start(t, testConfig(p.Job))
	before := ask[rowPage](t, &s.doors, "show", `{"reference":"key=1"}`)
	li := record{"one_id": before.Rows[0].OneID, "suspect_id": before.Rows[0].SuspectID}
	want := []record{li, {}, {"suspect_id": li["suspect_id"]}} // the last is two people who share a device

	records, err := decodeRecords([]byte(s.expect(t, http.StatusOK, "/v1/link",
		`{"rows":[{"phone":13851736420},{"phone":"13705169284"},{"phone":"13851736420","email":"wang@mail.cn"}]}`)))
	check(t, err)
	sameRecords(t, records, want)
	equal(t, "counted", s.hasMetric(t, `guiyi_identity_rows_total{result="not_found"} 2`), true)
	for _, compact := range []bool{false, true} {
		client := s.thriftClient(t, compact)
		response, err := client.LinkTable(t.Context(), &rpc.TableRequest{
			Columns: []string{"phone", "email", "device", "city", "role"},
			Rows:    [][]string{{"+86 " + liPhone, "", "", "", ""}, {newPhone, "", "", "", ""}, {liPhone, "wang@mail.cn", "", "", ""}},
		})
		check(t, err)
		sameRecords(t, tableRecords(response.Columns, response.Rows), want)
		_, err = client.Link(t.Context(), &rpc.LinkRequest{Addresses: []string{exampleAddress}})
		refusedWith(t, err, rpc.Fault_BAD_REQUEST, "no address section")
	}
	contains(t, s.expect(t, http.StatusBadRequest, "/v1/explain", `{"address":"南京"}`), "no address section")
	version, err := store.Version(t.Context(), p.Identity.Store)
	check(t, err)
	equal(t, "the store's version", version, before.Version)

	spec := s.expect(t, http.StatusOK, "/openapi.json", "")
	contains(t, spec, `"one_id"`)
	for name := range identityRequests {
		contains(t, spec, `"`+identityPath+name+`"`)
	}
}

func TestQuestions(t *testing.T) {
	p := newPeople(t, "oneid", "")
	config := testConfig(p.Job)
	config.MaxRows = 2
	d := &start(t, config).doors

	first := ask[rowPage](t, d, "find", `{"terms":["city=南京"],"limit":50}`)
	equal(t, "first page", fmt.Sprint(first.keys(), " of ", first.Total, first.NextOffset), "1 3 of 3 2")
	equal(t, "phone", first.Rows[0].Nodes[0].String(), "phone="+liPhone)
	last := ask[rowPage](t, d, "find", `{"terms":["city=南京"],"offset":2}`)
	equal(t, "last page", fmt.Sprint(last.keys(), " of ", last.Total, last.NextOffset), "4 of 3 0")
	contains(t, d.expect(t, http.StatusOK, identityPath+"find", `{"terms":["city=南京"],"offset":9000000000000000000,"limit":9000000000000000000}`), `"rows":[]`)
	equal(t, "by identity", ask[rowPage](t, d, "find", `{"terms":["city=苏州","role=老板"],"by":"identity"}`).keys(), "1 2")
	equal(t, "show", ask[rowPage](t, d, "show", `{"reference":"li@mail.cn"}`).keys(), "1 2")

	equal(t, "groups", fmt.Sprint(ask[groupPage](t, d, "group", `{"terms":["role","city=南京"]}`).Groups), "[{[老板] 2 [1 4]} {[会计] 1 [3]}]")
	equal(t, "members", fmt.Sprint(ask[groupPage](t, d, "group", `{"terms":["city"],"member_offset":1,"member_limit":1}`).Groups), "[{[南京] 3 [3]} {[苏州] 1 []}]")
	equal(t, "missing", ask[groupPage](t, d, "group", `{"terms":["device"]}`).Missing, 2)
	suspects := ask[groupPage](t, d, "suspects", `{}`)
	equal(t, "suspects", fmt.Sprint(suspects.Total, suspects.Groups[0].Members), fmt.Sprint(1, []string{first.Rows[0].OneID, first.Rows[1].OneID}))

	chain := ask[chainPage](t, d, "why", `{"a":"key=1","b":"key=2"}`)
	equal(t, "why", fmt.Sprint(chain.Same, chain.Steps[0].Values), "true [phone="+liPhone+"]")
	equal(t, "apart", ask[chainPage](t, d, "why", `{"a":"key=1","b":"key=4"}`).Same, false)

	contains(t, d.expect(t, http.StatusBadRequest, identityPath+"find", `{"terms":["town=南京"]}`), "the nodes are")
	d.expect(t, http.StatusNotFound, identityPath+"show", `{"reference":"phone=`+newPhone+`"}`)
	d.expect(t, http.StatusUnprocessableEntity, identityPath+"group", `{"terms":["city"],"offset":-1}`)
	contains(t, d.expect(t, http.StatusBadRequest, identityPath+"find", "{\"terms\":[\"city=\xc4\xcf\"]}"), "not UTF-8")
	contains(t, start(t, testConfig(libraryJob(exampleLibrary))).expect(t, http.StatusNotFound, identityPath+"show", `{}`), "no store")
}

func TestLongAnswers(t *testing.T) {
	p, table := newPeople(t, "oneid", ""), peopleRows
	for i := range 100 {
		table += fmt.Sprintf("c%d,%s,user%[1]d@mail.cn,,城%[3]d,客户,,\n", i, newPhone, i%4)
	}
	p.run(t, table)
	config := testConfig(p.Job)
	config.MaxRows = 6
	d := &start(t, config).doors
	page := ask[groupPage](t, d, "group", `{"terms":["city","role=客户"]}`)
	equal(t, "groups of 25 in room for 60", fmt.Sprint(len(page.Groups), page.NextOffset, page.Total), "2 2 4")
	worst := ask[quarantinePage](t, d, "quarantined", `{}`).Quarantined[0]
	equal(t, "quarantined", fmt.Sprint(worst.Strategy, worst.Values, worst.Rows), "same-phone[phone="+newPhone+"] 100")
}

func TestDecisionsShowAtOnce(t *testing.T) {
	library, err := filepath.Abs(exampleLibrary)
	check(t, err)
	for name, location := range map[string]func(*testing.T) string{
		"folder":   func(*testing.T) string { return "oneid" },
		"postgres": func(t *testing.T) string { return testengine.Postgres(t) + "#oneid" },
	} {
		t.Run(name, func(t *testing.T) {
			p := newPeople(t, location(t), fmt.Sprintf("address: {column: address, library: %q}\n", library))
			s := start(t, testConfig(p.Job))
			d, pair := &s.doors, `{"a":"key=3","b":"phone=`+liPhone+`"}`
			defer keepCalling(t, s)()

			equal(t, "link", ask[decided](t, d, "link", pair), decided{Changed: true, Merged: 1})
			equal(t, "linked", d.oneID(t, wangPhone), d.oneID(t, liPhone))
			equal(t, "link again", ask[decided](t, d, "link", pair), decided{})
			equal(t, "split", ask[decided](t, d, "unlink", pair).Split, 1)
			equal(t, "unlinked", ask[rowPage](t, d, "show", `{"reference":"key=3"}`).keys(), "3")
			ask[decided](t, d, "forget", `{"value":"phone=`+wangPhone+`"}`)
			equal(t, "forgotten", d.oneID(t, wangPhone), "")
			d.expect(t, http.StatusNotFound, identityPath+"link", `{"a":"key=99","b":"key=1"}`)
			equal(t, "the library was loaded once", s.hasMetric(t, `guiyi_library_loads_total{result="ok"} 1`), true)

			p.run(t, peopleRows)
			s.Reload()
			eventually(t, "a reload", func() bool { return s.hasMetric(t, `guiyi_library_loads_total{result="ok"} 2`) })
			equal(t, "forgotten after a replay", d.oneID(t, wangPhone), "")
			for _, text := range []string{s.log.String(), s.expect(t, http.StatusOK, "/metrics", "")} {
				if strings.Contains(text, liPhone) || strings.Contains(text, wangPhone) {
					t.Fatalf("a phone number is in %s", text)
				}
			}
		})
	}
}

// keepCalling fails the test if any request does, until stop is called.
func keepCalling(t *testing.T, s *running) (stop func()) {
	var calling sync.WaitGroup
	stopped := make(chan struct{})
	for path, body := range map[string]string{"/v1/link": `{"rows":[{"phone":"` + liPhone + `","address":"` + exampleAddress + `"}]}`, identityPath + "group": `{"terms":["phone"]}`} {
		calling.Go(func() {
			for {
				if status, text, err := s.do(http.MethodPost, path, strings.NewReader(body)); status != http.StatusOK {
					t.Errorf("%s: %d %s: %v", path, status, text, err)
					return
				}
				select {
				case <-stopped:
					return
				case <-time.After(time.Millisecond):
				}
			}
		})
	}
	return func() {
		close(stopped)
		calling.Wait()
	}
}

func TestANewStoreIsSwappedIn(t *testing.T) {
	p := newPeople(t, "oneid", "")
	config := testConfig(p.Job)
	config.Watch = 5 * time.Millisecond
	s := start(t, config)
	defer keepCalling(t, s)()
	li := s.oneID(t, liPhone)
	p.run(t, peopleRows+"5,"+newPhone+",li@mail.cn,,,,,\n")
	eventually(t, "the new row", func() bool { return s.oneID(t, newPhone) == li })

	check(t, os.Rename(p.Identity.Store, p.Identity.Store+".away"))
	eventually(t, "the alarm", func() bool { return s.hasMetric(t, "guiyi_store_stale 1") })
	equal(t, "the last store", s.oneID(t, newPhone), li)
	s.expect(t, http.StatusInternalServerError, identityPath+"link", identityRequests["link"])
	check(t, os.Rename(p.Identity.Store+".away", p.Identity.Store))
	eventually(t, "the all-clear", func() bool { return s.hasMetric(t, "guiyi_store_stale 0") && s.hasMetric(t, "guiyi_store_rows 5") })
}

var identityRequests = map[string]string{
	"find": `{"terms":["city=南京"]}`, "group": `{"terms":["city"]}`, "show": `{"reference":"key=1"}`, "why": `{"a":"key=1","b":"key=2"}`,
	"quarantined": `{}`, "suspects": `{}`,
	"link": `{"a":"key=1","b":"key=4"}`, "unlink": `{"a":"key=1","b":"key=2"}`, "forget": `{"value":"phone=` + liPhone + `"}`,
}

func TestTheStoreIsGuarded(t *testing.T) {
	t.Parallel()
	p := newPeople(t, "oneid", "")
	before, err := store.Version(t.Context(), p.Identity.Store)
	check(t, err)
	config := testConfig(p.Job)
	config.Timeout = time.Second
	open := start(t, config)
	config.Token, config.ReadOnly = secret, true
	locked := start(t, config)
	for name, body := range identityRequests {
		path := identityPath + name
		open.expect(t, http.StatusForbidden, path, body, "Origin", "https://other.example")
		open.expect(t, http.StatusForbidden, path, body, "Origin", "null")
		open.expect(t, http.StatusForbidden, path, body, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
		open.expect(t, http.StatusForbidden, path, body, "Host", "other.example", "Origin", "http://other.example")
		open.expect(t, http.StatusMethodNotAllowed, path, "")
		locked.expect(t, http.StatusUnauthorized, path, body, "Authorization", "Bearer wrong")
		if name == "link" || name == "unlink" || name == "forget" {
			contains(t, locked.expect(t, http.StatusForbidden, path, body), "--read-only")
		} else {
			locked.expect(t, http.StatusOK, path, body)
		}
	}

	writer, err := store.Begin(t.Context(), p.Identity.Store, nil)
	check(t, err)
	contains(t, open.expect(t, http.StatusServiceUnavailable, identityPath+"link", identityRequests["link"]), "another run")
	check(t, writer.Close())
	after, err := store.Version(t.Context(), p.Identity.Store)
	check(t, err)
	equal(t, "the store's version", after, before)
}
