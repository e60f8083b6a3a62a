package table

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

type format string

const (
	formatCSV     format = "csv"
	formatTSV     format = "tsv"
	formatText    format = "txt"
	formatHive    format = "hive"
	formatJSONL   format = "jsonl"
	formatXLSX    format = "xlsx"
	formatParquet format = "parquet"

	formatList = "csv, tsv, txt, hive, jsonl, xlsx or parquet"
)

// layout is how a file's bytes are to be read or written.
type layout struct {
	format format // empty if nothing names one
	gzip   bool
	strict bool // quotes always follow RFC 4180
}

func parseLayout(name string) layout {
	var l layout
	name, l.gzip = strings.CutSuffix(strings.ToLower(name), ".gz")
	name, l.strict = strings.CutSuffix(name[strings.LastIndexByte(name, '.')+1:], "-strict")
	switch f := format(name); f {
	case formatCSV, formatTSV, formatText, formatHive, formatJSONL, formatXLSX, formatParquet:
		l.format = f
	case "text":
		l.format = formatText
	case "ndjson", "json":
		l.format = formatJSONL
	case "xlsm":
		l.format = formatXLSX
	}
	return l
}

// layoutOf lets a named format overrule the extension of path.
func layoutOf(path, named string) (layout, error) {
	l := parseLayout(extension(path))
	l.gzip = strings.EqualFold(filepath.Ext(path), ".gz")
	if named != "" {
		compressed := l.gzip
		if l = parseLayout(named); l.format == "" {
			return l, fmt.Errorf("unknown format %q: use %s", named, formatList)
		}
		l.gzip = l.gzip || compressed
	}
	if l.gzip && (l.format == formatXLSX || l.format == formatParquet) {
		return l, fmt.Errorf("%s is already compressed, and cannot be .gz", l.format)
	}
	return l, nil
}

// extension returns the lower-case extension of path, looking past a ".gz".
func extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// filePath splits a file's location into its path and, for a workbook, its sheet.
func (s Spec) filePath() (path, sheet string, err error) {
	if strings.Contains(s.Location, "://") || s.Location != s.String() {
		return "", "", errors.New("a table is a file, a folder, a glob, - or postgres://user@host/db#schema.table")
	}
	for i, c := range s.Location {
		if c != '#' {
			continue
		}
		if l, _ := layoutOf(s.Location[:i], s.Format); l.format == formatXLSX || extension(s.Location[:i]) == ".xls" {
			return s.Location[:i], s.Location[i+1:], nil
		}
	}
	return s.Location, "", nil
}
