package identity_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/internal/snapshot/snapshottest"
	"github.com/guiyi/guiyi/rows"
)

// FuzzOpen wants each graph that opens to answer, and to merge into one that opens.
func FuzzOpen(f *testing.F) {
	job := textJob("card", "phone", "name+city", "?city")
	nodeIn(&job, "card").Limit, nodeIn(&job, "phone").Columns, nodeIn(&job, "phone").MaxGap = 1, 2, time.Minute
	lines := []string{
		"key=1 time=5 existing_id=G0000000003 card=a phone=p", "key=2 time=9 card=b phone=p phone=q", "key=3 time=900 phone=q name=n city=c",
		"name=n city=c", "name=m city=c", "key=6 phone=r", "key=7 card=d", "key=8 card=e name=secret",
	}
	g := mergeInto(f, identity.New(), job, lines...).Graph
	g = decideOn(f, g, identity.Link, "key=6", "card=d").Graph
	g = decideOn(f, g, identity.Unlink, "key=3", "card=b").Graph
	g = decideOn(f, g, identity.Forget, "name=secret", "").Graph
	job.Run = "second"
	var whole bytes.Buffer
	_, err := mergeInto(f, g, job, lines[:7]...).WriteTo(&whole)
	expect(f, "error", err, nil)

	snapshottest.Fuzz(f, whole.Bytes(), func(t *testing.T, data []byte) {
		g, err := identity.Open(data)
		if err != nil {
			expect(t, err.Error(), strings.Contains(err.Error(), "damaged"), true)
			return
		}
		question(g, job.Config, cleanedRows(job.Config, lines))
		if result, err := tryMerge(g, job, lines...); err == nil {
			outcomeOf(t, result, nil).Diff(g)
		}
		if result, err := g.Rollback(job.Name, job.Run); err == nil {
			outcomeOf(t, result, nil)
		}
	})
}

// question reads a graph in every way. Its names may have changed, so errors are answers too.
func question(g *identity.Graph, config identity.Config, cleaned *rows.Batch) {
	drawer := g.NewDrawer()
	for row := range g.Rows() {
		_, _ = g.Show(g.Record(row).OneID)
		_, _ = g.Why(drawer.Reference(uint32(row)), "card=a")
		drawer.Draw([]uint32{uint32(row)})
	}
	for id := range g.Identities() {
		_, _ = g.Resolve(id.Current)
	}
	_, _ = g.Group(identity.Query{Terms: []string{"phone", "city"}, ByIdentity: true})
	if lookup, err := g.NewLookup(config); err == nil {
		var results rows.Batch
		results.Reset(2)
		for row := range cleaned.Len() {
			lookup.Attach(cleaned, &results, row)
		}
	}
}
