package rows_test

import (
	"fmt"

	"github.com/guiyi/guiyi/rows"
)

func ExampleBatch() {
	var batch rows.Batch
	batch.Reset(2)
	batch.AppendValues("1", "南京市中山路1号")
	batch.AppendValues("2", "")

	address, _ := rows.FindColumn([]string{"id", " Address"}, "address")
	for row := range batch.Len() {
		fmt.Printf("%q %t\n", batch.Cell(row, address), batch.IsNull(row, address))
	}
	// Output:
	// "南京市中山路1号" false
	// "" true
}
