package store_test

import (
	"context"
	"fmt"
	"log"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/store"
)

func ExampleRead() {
	stored, err := store.Read(context.Background(), "testdata/fleet1/folder")
	if err != nil {
		log.Fatal(err)
	}
	defer stored.Close()
	found, err := stored.Find(identity.Query{Terms: []string{"phone=+86 138 5173 0002"}})
	if err != nil {
		log.Println(err)
	}
	for _, row := range found {
		record := stored.Record(int(row))
		fmt.Println(record.Key, record.OneID)
	}
	// Output:
	// 2 U7
	// 3 U7
}
