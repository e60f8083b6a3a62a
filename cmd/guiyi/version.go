package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/mod/module"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/store"
	"github.com/guiyi/guiyi/internal/fleet"
	"github.com/guiyi/guiyi/org"
)

type versionCommand struct{}

func (*versionCommand) Run() error {
	info, _ := debug.ReadBuildInfo()
	_, err := fmt.Printf(`%s
commit    %s
go        %s
platform  %s/%s
formats   library %d, registry %d, identity graph %d, store tables %d, fleet tables %d
`, nameAndVersion(), cmp.Or(commitOf(info), "not recorded"), runtime.Version(), runtime.GOOS, runtime.GOARCH,
		address.FormatVersion, org.FormatVersion, identity.FormatVersion, store.SchemaVersion(), fleet.SchemaVersion())
	return err
}

// nameAndVersion has what the go command recorded: a tag, or else a time and a commit.
func nameAndVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return "guiyi " + info.Main.Version
	}
	return "guiyi"
}

// commitOf is empty for a tag that go install fetched, and for a build outside Git.
func commitOf(info *debug.BuildInfo) string {
	if info == nil {
		return ""
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value
		}
	}
	commit, _ := module.PseudoVersionRev(info.Main.Version)
	return commit
}
