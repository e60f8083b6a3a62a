package runner

import "testing"

func TestCouldBeAddress(t *testing.T) {
	for name, want := range map[string]bool{
		"addr": false, "_c0": false, "收货地址": false, "住址（必填）": false, "地址2": false, "收货信息": false,
		"南京市鼓楼区": true, "晴川里1栋201": true, "地址：中山路1号": true, "梧桐雅苑（东门）": true,
	} {
		if got := couldBeAddress(name); got != want {
			t.Errorf("couldBeAddress(%q) = %v", name, got)
		}
	}
}
