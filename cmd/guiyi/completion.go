package main

import (
	"io"
	"os"
	"slices"

	"github.com/alecthomas/kong"
	"github.com/spf13/cobra"
)

// Kong has no completion, so cobra is given a copy of the grammar. It writes
// the shells' scripts, and answers the hidden command that they call.

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"One of bash, zsh, fish and powershell."`
}

func (*completionCommand) Help() string {
	return `Put the line for your shell in its start-up file. Bash also needs the package bash-completion, and zsh its compinit.

    source <(guiyi completion bash)
    source <(guiyi completion zsh)
    guiyi completion fish | source
    guiyi completion powershell | Out-String | Invoke-Expression`
}

func (c *completionCommand) Run() error {
	root := &cobra.Command{Use: "guiyi"}
	switch c.Shell {
	case "bash":
		return root.GenBashCompletionV2(os.Stdout, true)
	case "zsh":
		return root.GenZshCompletion(os.Stdout)
	case "fish":
		return root.GenFishCompletion(os.Stdout, true)
	default:
		return root.GenPowerShellCompletionWithDesc(os.Stdout)
	}
}

func isCompletionRequest(name string) bool {
	return name == cobra.ShellCompRequestCmd || name == cobra.ShellCompNoDescRequestCmd
}

func complete(args []string) int {
	root := completable(newParser(new(cli), "").Model.Node)
	root.SetHelpCommand(&cobra.Command{Hidden: true}) // --help is offered instead
	root.SetErr(io.Discard)                           // PowerShell would show what cobra says of each answer
	root.SetArgs(args)
	if root.Execute() != nil {
		return exitFailure
	}
	return 0
}

func completable(node *kong.Node) *cobra.Command {
	c := &cobra.Command{Use: node.Name, Short: node.Help, Hidden: node.Hidden, Run: func(*cobra.Command, []string) {}}
	for _, child := range node.Children {
		c.AddCommand(completable(child))
	}
	flags := c.PersistentFlags()
	for _, flag := range node.Flags {
		short := ""
		if flag.Short != 0 {
			short = string(flag.Short)
		}
		switch {
		case flag.IsBool():
			flags.BoolP(flag.Name, short, false, flag.Help)
		case flag.IsCumulative():
			flags.StringArrayP(flag.Name, short, nil, flag.Help)
		default:
			flags.StringP(flag.Name, short, "", flag.Help)
		}
		if flag.Tag.Negatable != "" {
			flags.Bool("no-"+flag.Name, false, "The opposite of --"+flag.Name+".")
		}
		flags.Lookup(flag.Name).Hidden = flag.Hidden
		_ = c.RegisterFlagCompletionFunc(flag.Name, choices(flag.Value)) // the flag exists, and has none yet
	}
	c.ValidArgsFunction = func(c *cobra.Command, before []string, word string) ([]string, cobra.ShellCompDirective) {
		if len(before) >= len(node.Positional) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return choices(node.Positional[len(before)])(c, before, word)
	}
	return c
}

// choices goes by a value's placeholder, which an argument has only for this purpose.
func choices(value *kong.Value) cobra.CompletionFunc {
	only := func(words ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	switch kind := value.Tag.PlaceHolder; {
	case value.Enum != "":
		return only(value.EnumSlice()...)
	case kind == "FORMAT":
		return only("csv", "tsv", "txt", "jsonl", "hive", "parquet", "xlsx")
	case kind == "ENCODING":
		return only("utf-8", "gb18030", "big5", "utf-16le")
	case value.Name == "delimiter":
		return only("auto", "tab", "0x01")
	case kind == "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case slices.Contains([]string{"TABLE", "FILE", "STORE", "EVENTS"}, kind):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	default:
		return cobra.NoFileCompletions
	}
}
