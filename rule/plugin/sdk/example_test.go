package sdk_test

import (
	"strings"

	"github.com/guiyi/guiyi/rule/plugin/sdk"
)

// This is the main function of a plugin that links the names in its options,
// and with less certainty those that add 公司 to one.
func ExampleServe() {
	sdk.Serve(sdk.Plugin{Rule: sdk.Each(func(item sdk.Item) sdk.Answer {
		if id, ok := item.Options[item.Name]; ok {
			return sdk.Get(id)
		}
		if id, ok := item.Options[strings.TrimSuffix(item.Name, "公司")]; ok {
			return sdk.GetScored(id, 0.8)
		}
		return sdk.Pass()
	})})
}
