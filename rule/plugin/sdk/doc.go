// Package sdk makes a Go program a guiyi plugin: a rule, an ID cleaner or both.
//
//	func main() {
//		sdk.Serve(sdk.Plugin{Rule: sdk.Each(func(item sdk.Item) sdk.Answer {
//			if item.Name == "沪市" {
//				return sdk.Reject()
//			}
//			return sdk.Pass()
//		})})
//	}
//
// A process gets one call at a time, so a plugin needs no locks. What it
// prints goes to guiyi's standard error.
package sdk
