package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/guiyi/guiyi/internal/runner"
)

// libraryFlags name the tables that an index is made from.
type libraryFlags struct {
	Library         string            `short:"l" placeholder:"TABLE" help:"The standard addresses: a table, or a snapshot from \"guiyi index\"."`
	LibraryColumns  map[string]string `mapsep:"," placeholder:"THEIRS=OURS,..." help:"Map the library's headers to id, address, aliases and province ... room."`
	LibraryWhere    string            `placeholder:"CONDITION" help:"Use only the library rows that meet this condition."`
	LibraryFormat   string            `placeholder:"FORMAT" help:"The library's format, where its name does not say."`
	LibraryEncoding string            `placeholder:"ENCODING" help:"The text encoding of the library, aliases and divisions."`
	Aliases         string            `placeholder:"TABLE" help:"Other names for library rows, in the columns alias and id."`
	Divisions       string            `placeholder:"TABLE" help:"More divisions or names for them, in the columns code, name, parent and aliases."`
	Words           string            `placeholder:"FILE" help:"More suffixes and noise words, in lines such as \"noise: 整套 电联\"."`
	Review          string            `placeholder:"STORE" help:"The reviewers' decisions: a file such as review.json, or a Postgres table. A run leaves its misses there."`
	Problems        string            `placeholder:"TABLE" help:"Write every duplicate, unusable row and orphaned alias here."`
}

func (f *libraryFlags) library() runner.Library {
	text := func(location string) runner.Table {
		if location == "" {
			return runner.Table{}
		}
		return runner.Table{Location: location, Encoding: f.LibraryEncoding}
	}
	return runner.Library{
		Places: runner.Table{
			Location: f.Library, Rename: f.LibraryColumns, Where: f.LibraryWhere,
			Format: f.LibraryFormat, Encoding: f.LibraryEncoding,
		},
		Aliases:   text(f.Aliases),
		Divisions: text(f.Divisions),
		Words:     f.Words,
		Review:    f.Review,
		Problems:  runner.Table{Location: f.Problems},
	}
}

// soleLibraryFlags are for commands that read no other table, so that the
// library is what --encoding means.
type soleLibraryFlags struct {
	libraryFlags
	Encoding string `placeholder:"ENCODING" help:"The same as --library-encoding or --registry-encoding."`
}

func (f soleLibraryFlags) sections(registry registryFlags) sections {
	if f.Library != "" || registry.Registry == "" {
		f.LibraryEncoding = cmp.Or(f.LibraryEncoding, f.Encoding)
	}
	registry.RegistryEncoding = cmp.Or(registry.RegistryEncoding, f.Encoding)
	return sections{library: f.library(), registry: registry.table()}
}

// matchingFlags are also keys of a job file's address and org sections.
type matchingFlags struct {
	Region     string   `placeholder:"NAME" help:"Where addresses or organisations lie that do not say, such as 南京市."`
	MinScore   *float64 `placeholder:"X" help:"The lowest score that links, from 0 to 1 (default: ${min_score} for addresses, ${org_min_score} for organisations)."`
	Carry      []string `placeholder:"COLUMN" help:"More library or registry columns for the output, such as lon,lat."`
	Prefix     string   `placeholder:"TEXT" help:"Put this before the name of each result column."`
	Rules      string   `placeholder:"FILE" help:"Your own rules, in YAML: expressions, HTTP services and plugins."`
	OneAtATime bool     `help:"Send each row through the rules alone, instead of in batches."`
}

func (f *matchingFlags) rules() runner.Rules {
	return runner.Rules{RuleFile: f.Rules, OneAtATime: f.OneAtATime}
}

// linkingFlags say what to link against, for commands whose rows come from no table.
type linkingFlags struct {
	Job      string            `placeholder:"FILE" group:"library" help:"Take the libraries and the matching from this job file, instead of from flags."`
	Set      map[string]string `mapsep:"none" placeholder:"NAME=VALUE" group:"library" help:"Give a value to a variable in the job file. Repeat for more."`
	Library  soleLibraryFlags  `embed:"" group:"library"`
	Registry registryFlags     `embed:"" group:"registry"`
	Mentions mentionFlags      `embed:"" group:"matching"`
	Column   []string          `short:"c" placeholder:"NAME" group:"matching" help:"The column to link, or several to join (default: address, or name with --registry)."`
	Matching matchingFlags     `embed:"" group:"matching"`
}

func (f *linkingFlags) job() (*runner.Job, error) {
	s := f.Library.sections(f.Registry)
	s.matching, s.mentions, s.columns = f.Matching, f.Mentions, f.Column
	if f.Job == "" {
		if len(f.Set) > 0 {
			return nil, wrongCall("--set is for the variables of a job file: add --job")
		}
		return s.all()
	}
	if !reflect.DeepEqual(s, sections{}) {
		return nil, wrongCall("--job takes the place of the library and matching flags, and of their GUIYI_ variables: put those in the job file")
	}
	return runner.LoadJob(f.Job, f.Set)
}

// inputFlags name a table to link, and say how to read it.
type inputFlags struct {
	Input        string   `arg:"" optional:"" default:"-" placeholder:"TABLE" help:"The table to link (default: standard input)."`
	Column       []string `short:"c" placeholder:"NAME" help:"The column to link, or several to join (default: address or 地址; for a registry, name or 企业名称; or the only one)."`
	Columns      []string `placeholder:"NAME" help:"Name the columns of an input that has no header."`
	Where        string   `placeholder:"CONDITION" help:"Read only the rows that meet this: SQL for Postgres, or like 'city == \"南京\"' for a file."`
	Encoding     string   `placeholder:"ENCODING" help:"The input's text encoding, such as gb18030 (default: UTF-8)."`
	Format       string   `placeholder:"FORMAT" help:"The format of standard input and output (default: tsv)."`
	InputFormat  string   `placeholder:"FORMAT" help:"The input's format: csv, tsv, txt, jsonl, hive, parquet or xlsx."`
	OutputFormat string   `placeholder:"FORMAT" help:"The output's format."`
	Overwrite    bool     `help:"Allow replacing a Postgres table that guiyi did not make."`
}

// apply gives a job its input, and an output, which may be empty.
func (f *inputFlags) apply(job *runner.Job, output string) error {
	if f.Input == "-" && isTerminal(os.Stdin) {
		return wrongCall("no input: name a table, or pipe one in. For a single address or name, use guiyi explain")
	}
	job.Input = runner.Table{Location: f.Input, Format: f.InputFormat, Encoding: f.Encoding, Where: f.Where, Names: f.Columns}
	job.Output, job.Overwrite = runner.Table{Location: output, Format: f.OutputFormat}, f.Overwrite
	return applyFormat(f.Format, &job.Input, &job.Output)
}

// publishingFlags say how a Postgres output is replaced.
type publishingFlags struct {
	Partition map[string]string `mapsep:"none" env:"-" placeholder:"COLUMN=VALUE" help:"Replace only these rows of a Postgres output, such as dt=2027-01-01."`
	Force     bool              `env:"-" help:"Replace a Postgres output even if the library, the input or the link rate has fallen sharply."`
}

func (f *publishingFlags) apply(r *runner.Runner, job *runner.Job) {
	if r.Force = f.Force; len(f.Partition) > 0 {
		job.Partition = f.Partition
	}
}

// applyFormat gives --format to the standard streams or, where neither is in
// use, to the files and folders that have no extension.
func applyFormat(format string, tables ...*runner.Table) error {
	takes := func(t *runner.Table) bool { return t.Location == "-" }
	if !slices.ContainsFunc(tables, takes) {
		takes = func(t *runner.Table) bool {
			return t.IsPath() && (filepath.Ext(t.Location) == "" || strings.Contains(t.Location, "."+format))
		}
	}
	if format != "" && !slices.ContainsFunc(tables, takes) {
		return wrongCall("--format is for standard input and output: for a file, use --input-format or --output-format")
	}
	for _, t := range tables {
		if takes(t) {
			t.Format = cmp.Or(t.Format, format)
		}
	}
	return nil
}

// refuseEmptyTables catches --library "$UNSET", which would otherwise link
// every row against no library.
func refuseEmptyTables(command *kong.Context) error {
	for _, step := range command.Path {
		if flag := step.Flag; flag != nil && (flag.PlaceHolder == "TABLE" || flag.PlaceHolder == "STORE" || flag.Name == "job" || flag.Name == "rules") && flag.Target.IsZero() {
			return fmt.Errorf("--%s is empty: name a %s", flag.Name, strings.ToLower(flag.PlaceHolder))
		}
	}
	return nil
}
