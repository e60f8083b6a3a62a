package main

import (
	"context"
	"errors"
	"os"

	"github.com/alecthomas/kong"

	"github.com/guiyi/guiyi/identity"
	"github.com/guiyi/guiyi/identity/store"
	"github.com/guiyi/guiyi/internal/decide"
	"github.com/guiyi/guiyi/internal/lookup"
	"github.com/guiyi/guiyi/internal/table"
)

// decisionCommands that decide are named as their identity.Action is.
type decisionCommands struct {
	Link      pairCommand      `cmd:"" help:"Make two identities one, whatever the strategies say."`
	Unlink    pairCommand      `cmd:"" help:"Take A out of B's identity, and keep the two apart."`
	Forget    valuesCommand    `cmd:"" help:"Erase identifiers, now and from all later input."`
	Block     valuesCommand    `cmd:"" help:"Keep values from joining rows."`
	Allow     valuesCommand    `cmd:"" help:"Keep values out of quarantine."`
	Revoke    revokeCommand    `cmd:"" help:"Remove the decisions on A, or those between A and B. Nothing undoes forget."`
	Decisions decisionsCommand `cmd:"" help:"List the manual decisions."`
	Log       logCommand       `cmd:"" help:"List the runs, or what one of them did to identities."`
}

func selectedAction(command *kong.Context) identity.Action {
	return identity.Action(command.Selected().Name)
}

type decideFlags struct {
	DryRun bool `help:"Show what would change, and write nothing."`
}

// apply shows the summary as a dry run's result, or else as a report.
func (f decideFlags) apply(parent *identityCommand, global *cli, work func(decide.Target) (decide.Summary, error)) error {
	summary, err := work(decide.Target{Store: parent.Store, DryRun: f.DryRun, Log: os.Stderr})
	if _, isRefused := errors.AsType[*store.RequestError](err); isRefused {
		return blameCall(err)
	}
	if err != nil || f.DryRun {
		return show(summary.String(), err)
	}
	global.report(summary)
	return nil
}

type pairCommand struct {
	A     string      `arg:"" help:"An identifier, a row or an identity: NODE=VALUE, key=KEY, key=JOB/KEY or one_id=ID."`
	B     string      `arg:"" help:"Another."`
	Flags decideFlags `embed:""`
}

func (*pairCommand) Help() string {
	return `The decision is kept in the store, and holds through later runs.

Examples:

    guiyi identity link --store oneid key=1001 phone=13912345670
    guiyi identity unlink --store oneid key=1002 key=1001`
}

func (c *pairCommand) Run(ctx context.Context, command *kong.Context, parent *identityCommand, global *cli) error {
	return c.Flags.apply(parent, global, func(to decide.Target) (decide.Summary, error) {
		return to.Apply(ctx, identity.Request{Action: selectedAction(command), A: c.A, B: c.B})
	})
}

type revokeCommand struct {
	A     string      `arg:"" help:"What a decision is about: NODE=VALUE or key=JOB/KEY."`
	B     string      `arg:"" optional:"" help:"The other side of a link or an unlink."`
	Flags decideFlags `embed:""`
}

func (c *revokeCommand) Run(ctx context.Context, command *kong.Context, parent *identityCommand, global *cli) error {
	return (*pairCommand)(c).Run(ctx, command, parent, global)
}

type valuesCommand struct {
	Values   []string    `arg:"" optional:"" name:"node=value" sep:"none" help:"The values."`
	From     string      `env:"-" placeholder:"TABLE" help:"Take values from this table, which has the columns node and value."`
	Node     string      `env:"-" placeholder:"NAME" help:"The node of all the table's values. Their column is named value, or as the node is."`
	Format   string      `env:"-" placeholder:"FORMAT" help:"The table's format, where its name does not say."`
	Encoding string      `placeholder:"ENCODING" help:"The table's text encoding, such as gb18030 (default: UTF-8)."`
	Flags    decideFlags `embed:""`
}

func (*valuesCommand) Help() string {
	return `The decisions are kept in the store, all or none, and hold through later runs. No row need have a value yet.

Examples:

    guiyi identity block --store oneid --from 'postgres:///gov#blocklist'
    guiyi identity allow --store oneid phone=13912345670
    guiyi identity forget --store oneid --node phone --from leavers.txt`
}

func (c *valuesCommand) Run(ctx context.Context, command *kong.Context, parent *identityCommand, global *cli) error {
	if c.From == "" && (len(c.Values) == 0 || c.Node != "") {
		return wrongCall("give values as NODE=VALUE, or a table of them with --from, which --node is for")
	}
	list := decide.List{Spec: table.Spec{Location: c.From, Format: c.Format, Encoding: c.Encoding}, Node: c.Node}
	return c.Flags.apply(parent, global, func(to decide.Target) (decide.Summary, error) {
		return to.ApplyToValues(ctx, selectedAction(command), c.Values, list)
	})
}

type decisionsCommand struct {
	Answer answerFlags `embed:""`
}

func (c *decisionsCommand) Run(ctx context.Context, parent *identityCommand, global *cli) error {
	return c.Answer.write(ctx, parent, global, func(g *identity.Graph) (*lookup.Table, error) { return lookup.Decisions(g), nil })
}

type logCommand struct {
	Number int         `arg:"" optional:"" name:"run" help:"The run whose changes to list."`
	Answer answerFlags `embed:""`
}

func (c *logCommand) Run(ctx context.Context, parent *identityCommand) error {
	return lookup.WriteLog(ctx, parent.Store, c.Number,
		table.Spec{Location: c.Answer.Output, Format: c.Answer.Format}, table.CreateOptions{Overwrite: c.Answer.Overwrite})
}
