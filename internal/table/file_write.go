package table

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
)

func createFile(ctx context.Context, spec Spec, columns []Column, options CreateOptions) (encoder, sink, error) {
	path, sheet, err := spec.filePath()
	if err != nil {
		return nil, nil, err
	}
	if spec.isStandard() {
		path = "-"
	}
	l, err := outputLayout(path, spec)
	if err != nil {
		return nil, nil, err
	}
	if err := refuseInputFile(path, options.Inputs); err != nil {
		return nil, nil, err
	}
	if !options.Overwrite {
		if err := refuseOtherSheets(path, sheet); err != nil {
			return nil, nil, err
		}
	}
	var out sink
	if l.format == formatHive && !isStream(path) {
		out, err = createHiveFolder(path, l.gzip, options.Overwrite)
	} else {
		out, err = createOutput(ctx, path)
	}
	if err != nil {
		return nil, nil, err
	}
	e, top, err := startFormat(out, l, columns, sheet, !isStream(path))
	if err != nil {
		out.abort()
	}
	return e, top, withoutPath(err)
}

func outputLayout(path string, spec Spec) (layout, error) {
	l, err := layoutOf(path, spec.Format)
	if ext := extension(path); err == nil && spec.Format == "" && !isStream(path) && (l.format == "" && ext != "" || ext == ".xlsm") {
		err = fmt.Errorf("cannot write %s files: end the name in .csv, .tsv, .jsonl, .xlsx or .parquet, or name a format", ext)
	}
	if spec.Encoding != "" && !strings.EqualFold(strings.ReplaceAll(spec.Encoding, "-", ""), "utf8") {
		err = fmt.Errorf("output is always UTF-8, not %s: an encoding is for inputs", spec.Encoding)
	}
	return l, err
}

// isStream reports whether path is written in place.
func isStream(path string) bool {
	target, descriptor := followLinks(path)
	info, err := os.Stat(target)
	return path == "-" || descriptor || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// startFormat writes what comes before the rows.
func startFormat(out sink, l layout, columns []Column, sheet string, isFile bool) (encoder, sink, error) {
	if l.format == formatJSONL || l.format == formatParquet {
		if err := uniqueNames(columns); err != nil {
			return nil, nil, err
		}
	}
	switch l.format {
	case formatParquet:
		w := newParquetWriter(out, columns)
		return w, layered{w, out}, nil
	case formatXLSX:
		w, err := newSheetWriter(out, columns, sheet)
		return pieceEncoder{sheetEncoder{columns}}, layered{w, out}, err
	default:
		e, header := textFormat(l.format, columns, isFile)
		if l.gzip {
			w, err := newGzipWriter(out, header)
			return pieceEncoder{e}, layered{w, out}, err
		}
		_, err := out.Write(header)
		return e, out, err
	}
}

// textFormat returns a text format's encoder, and what comes before its rows.
func textFormat(f format, columns []Column, isFile bool) (_ encoder, header []byte) {
	e := delimitedEncoder{'\t'}
	switch f {
	case formatHive:
		return newHiveEncoder(columns), nil
	case formatJSONL:
		return newJSONEncoder(columns), nil
	case formatCSV:
		if e.separator = ','; isFile {
			header = []byte(bom)
		}
	default:
	}
	header, _ = e.encode(header, headerRow(columns))
	return e, header
}

// layered is a sink whose bytes pass through a compressor or a container.
type layered struct {
	io.WriteCloser
	under sink
}

func (l layered) finish() error {
	if err := l.Close(); err != nil {
		return err
	}
	return finish(l.under)
}

func (l layered) commit() error { return l.under.commit() }

func (l layered) abort() { l.under.abort() }
