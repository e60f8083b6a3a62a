package ids_test

import (
	"fmt"

	"github.com/guiyi/guiyi/identity/ids"
)

func ExampleType_Clean() {
	for _, raw := range []string{"+86 138-5173-6420", "138****6420", "13800138000"} {
		clean, reason := ids.Mobile.Clean(nil, raw)
		fmt.Printf("%q %s\n", clean, reason)
	}
	// Output:
	// "13851736420" valid
	// "" masked
	// "" placeholder
}
