package linker_test

import (
	"fmt"
	"log"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

func Example() {
	// A real program would map a snapshot from "guiyi index" instead.
	builder := address.NewBuilder([]string{"grid"})
	builder.Add(&address.Row{ID: "B3", Address: "江苏省南京市玄武区青石路18号翠湖花园3栋", Extra: []string{"G-07"}})
	snapshot, _, err := builder.Build()
	if err != nil {
		log.Fatal(err)
	}
	index, err := address.Open(snapshot)
	if err != nil {
		log.Fatal(err)
	}

	l, err := linker.New(linker.Config{
		Input: []string{"city", "detail"},
		Addresses: []linker.Address{{
			Columns: []string{"city", "detail"},
			Index:   index,
			Options: address.Options{MinScore: address.DefaultMinScore},
			Carry:   []string{"grid"},
		}},
	})
	if err != nil {
		log.Fatal(err)
	}

	var input, results rows.Batch
	input.Reset(2)
	input.Append("南京")
	input.Append("翠湖花园三号楼")
	l.Link(&input, &results)

	for i, column := range l.Columns() {
		switch column.Name {
		case "std_id", "std_county", "link_level", "link_status", "grid":
			fmt.Println(column.Name, results.Cell(0, i))
		}
	}
	// Output:
	// std_id B3
	// std_county 玄武区
	// link_level building
	// link_status linked
	// grid G-07
}
