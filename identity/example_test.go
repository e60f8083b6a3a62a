package identity_test

import (
	"fmt"
	"log"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/ids"
	"github.com/guiyi/guiyi/rows"
)

func Example() {
	job := identity.Job{Name: "customers", Config: identity.Config{
		Nodes:      []identity.Node{{Name: "phone", Type: ids.Mobile, Columns: 1}},
		Strategies: []identity.Strategy{{Name: "same-phone", Match: []identity.Value{{Node: "phone"}}}},
	}}
	load, err := identity.New().Begin(job)
	if err != nil {
		log.Fatal(err)
	}

	var cleaned rows.Batch
	cleaned.Reset(job.Width())
	cells := make([]string, job.Width())
	for _, customer := range [][2]string{{"ann", "+86 138 5173 6420"}, {"anne", "13851736420"}, {"bob", "13800138000"}} {
		phone, _ := ids.Mobile.Clean(nil, customer[1]) // a placeholder comes out empty
		cells[identity.KeyColumn], cells[identity.FirstNodeColumn] = customer[0], string(phone)
		cleaned.AppendValues(cells...)
	}
	load.Add(0, &cleaned)
	result, err := load.Merge()
	if err != nil {
		log.Fatal(err)
	}

	var found rows.Batch
	found.Reset(2) // one_id and suspect_id
	for row := range cleaned.Len() {
		result.AppendIDs(&found, row)
		fmt.Printf("%s %q\n", cleaned.Cell(row, identity.KeyColumn), found.Cell(row, 0))
	}
	why, err := result.Graph().Why("key=ann", "key=anne")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(why)
	// Output:
	// ann "G0000000001"
	// anne "G0000000001"
	// bob ""
	// One person: G0000000001
	//   customers/ann (G0000000001)
	//     same-phone phone=13851736420
	//   customers/anne (G0000000001)
}
