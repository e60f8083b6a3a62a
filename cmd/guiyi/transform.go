package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"

	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
	"github.com/guiyi/guiyi/worker/transform"
)

type transformCommand struct {
	Columns   []string     `placeholder:"NAME" group:"input" help:"The fields of each input line (default: id,address, or id,name with --registry)."`
	Fields    []string     `placeholder:"NAME" group:"input" help:"The fields of each output line: input columns, results, clean_NODE, or map for all results in one (default: id and the main results)."`
	Delimiter string       `default:"auto" placeholder:"NAME" group:"input" help:"What separates fields: tab or 0x01 (default: whichever the first rows use)."`
	Escape    bool         `negatable:"" env:"GUIYI_ESCAPE,hive_transform_escape_input" group:"input" help:"Backslash, tab, CR and LF travel escaped, as under hive.transform.escape.input."`
	CacheDir  string       `placeholder:"DIR" group:"library" help:"Where tasks on this host share their build of a Postgres library (default: the temporary folder)."`
	Linking   linkingFlags `embed:""`
}

func (*transformCommand) Help() string {
	return `Reads lines from standard input, and writes exactly one line for each, or with --extract for each mention. \N is NULL.

Example:

    ADD FILE /opt/guiyi/guiyi;
    ADD FILE /opt/guiyi/std.guiyi;
    SELECT TRANSFORM(id, regexp_replace(address, '[\\x00-\\x1f]', ' '))
      ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
      USING './guiyi transform --library std.guiyi'
      AS (id, std_id, std_address, link_level, link_status, link_score)
      ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
    FROM orders;`
}

// delimiters has the spellings of SQL and of shells, since a query passes through both.
var delimiters = map[string]transform.Delimiter{
	"auto": transform.Detect,
	"tab":  transform.Tab, `\t`: transform.Tab, "\t": transform.Tab,
	"0x01": transform.ControlA, `\001`: transform.ControlA, `\x01`: transform.ControlA, `\u0001`: transform.ControlA, "\x01": transform.ControlA,
}

func (c *transformCommand) Run(ctx context.Context, r *runner.Runner, global *cli) error {
	delimiter, known := delimiters[c.Delimiter]
	if !known {
		return wrongCall("--delimiter is tab, 0x01 or auto")
	}
	job, err := c.Linking.job()
	if err != nil {
		return err
	}
	c.fillDefaults(job)
	if c.Linking.Job != "" {
		job = job.WithoutReports() // every task would write the one table
		isMap := func(name string) bool { return rows.SameName(name, transform.MapField) }
		if err := job.Narrow(c.Fields, slices.ContainsFunc(c.Fields, isMap)); err != nil {
			return err
		}
	} else if c.Linking.Library.Library == "" && slices.Contains(c.Fields, "std_id") {
		return wrongCall("std_id needs a library: give --library or --job. To only parse addresses, choose other --fields")
	}
	if err := job.RequireReviews(ctx); err != nil {
		return err
	}
	job.Input = runner.Table{Location: "-"} // so that no library may be read from there
	script := transform.Script{Columns: c.Columns, Fields: c.Fields, Delimiter: delimiter, Escaped: c.Escape, Reports: os.Stderr}
	if global.Quiet {
		script.Reports = io.Discard
	}
	r.Progress, r.CacheDir = false, cmp.Or(c.CacheDir, os.TempDir())
	return script.Run(ctx, r, job, os.Stdin, os.Stdout)
}

// fillDefaults chooses the columns and fields that were not named.
func (c *transformCommand) fillDefaults(job *runner.Job) {
	columns, fields := []string{"address"}, []string{"std_id", "std_address", "link_level", "link_status", "link_score"}
	if len(job.Addresses) == 0 && len(job.Orgs) > 0 {
		o := &job.Orgs[0]
		columns, fields = (&runner.Job{Orgs: job.Orgs}).LinkedColumns(), nil
		for _, column := range linker.OrgColumns(o.Prefix, o.Carry, o.Extract) {
			fields = append(fields, column.Name)
		}
	}
	if len(c.Columns) == 0 {
		c.Columns = append([]string{"id"}, columns...)
	}
	if len(c.Fields) == 0 {
		c.Fields = append([]string{"id"}, fields...)
	}
}
