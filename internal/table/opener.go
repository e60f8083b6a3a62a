package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// opener opens the files of one table.
type opener struct {
	ctx      context.Context
	spec     Spec
	sheet    string
	siblings []part // the files after the first
	keys     *jsonKeys
}

func (o *opener) open(p part) (source, error) {
	in, l, err := o.openInput(p)
	if err != nil {
		return nil, err
	}
	src, err := o.decode(in, l)
	if err != nil {
		return nil, errors.Join(err, in.close())
	}
	return src, nil
}

func (o *opener) openInput(p part) (*input, layout, error) {
	in, err := openInput(o.ctx, p.path)
	if err != nil {
		return nil, layout{}, err
	}
	l, err := o.layout(p, signatureOf(in))
	if err != nil {
		return nil, l, errors.Join(err, in.close())
	}
	return in, l, nil
}

// layout trusts a named format, then a container's signature, then the extension.
func (o *opener) layout(p part, s signature) (layout, error) {
	if s.refusal != "" {
		return layout{}, errors.New(s.refusal)
	}
	if o.spec.Format == "" && s.format != "" {
		return s.layout, nil
	}
	l, err := layoutOf(p.path, o.spec.Format)
	l.gzip = l.gzip || s.gzip
	switch ext := extension(p.path); {
	case err != nil || l.format != "":
	case ext == ".xls" || ext == ".et":
		// What web systems export under these names is seldom a workbook.
		if l.format = formatTSV; s.markup {
			err = errors.New("the file is a web page or XML under a workbook's name: open it in a spreadsheet and save it as .xlsx")
		}
	case p.inFolder && (ext == "" || strings.HasPrefix(ext, ".c0")): // Spark counts a task's files from .c000
		l.format = formatHive
	case p.inFolder:
		err = fmt.Errorf("not a %s file: name its format, or choose the files with a glob such as *.csv", formatList)
	default:
		l.format = formatTSV
	}
	return l, err
}

// signature is what a file's first bytes say of its container.
type signature struct {
	start string
	soon  string // follows within a few bytes
	layout
	markup  bool
	refusal string
}

const unpackIt = ": unpack it, or compress it with gzip"

var signatures = []signature{
	{start: "\x1f\x8b\x08", layout: layout{gzip: true}},
	{start: "PK\x03\x04", layout: layout{format: formatXLSX}},
	{start: "PAR1\x15", layout: layout{format: formatParquet}},
	{start: "<", markup: true},
	{start: "MIME-", markup: true},
	{start: "\xd0\xcf\x11\xe0", refusal: "the file is an old binary workbook (.xls or .et), or has a password: save it as .xlsx with no password"},
	{start: "ORC", soon: "\x00", refusal: "the file is ORC: store the table as Parquet or as text"},
	{start: "Obj\x01\x04", refusal: "the file is Avro: store the table as Parquet or as text"},
	{start: "ARROW1\x00", refusal: "the file is Arrow or Feather: save it as Parquet"},
	{start: "\x28\xb5\x2f\xfd", refusal: "the file is compressed with zstd" + unpackIt},
	{start: "\xfd7zXZ", refusal: "the file is compressed with xz" + unpackIt},
	{start: "BZh", soon: "1AY&SY", refusal: "the file is compressed with bzip2" + unpackIt},
	{start: "7z\xbc\xaf", refusal: "the file is a 7z archive" + unpackIt},
	{start: "Rar!\x1a", refusal: "the file is a RAR archive" + unpackIt},
}

// signatureOf looks only at regular files, since a pipe's bytes cannot be put back.
func signatureOf(in *input) signature {
	if in.stream != nil {
		return signature{}
	}
	var first [32]byte
	at, _ := in.file.Seek(0, io.SeekCurrent) // standard input may be partly read
	n, _ := in.ReadAt(first[:], at)          // a fault shows again at the next read
	start := strings.TrimLeft(strings.TrimPrefix(string(first[:n]), bom), " \t\r\n")
	for _, s := range signatures {
		if strings.HasPrefix(start, s.start) && strings.Contains(start, s.soon) {
			return s
		}
	}
	return signature{}
}

func (o *opener) decode(in *input, l layout) (source, error) {
	if len(o.spec.Names) > 0 && (l.format == formatParquet || l.format == formatJSONL) {
		return nil, fmt.Errorf("%s has column names already: give columns as a mapping from those to ours", l.format)
	}
	switch l.format {
	case formatParquet:
		return openParquet(in, o.spec.expected())
	case formatXLSX:
		return openSheet(in, o.sheet, o.spec)
	case formatJSONL:
		return o.openJSON(in, l)
	default:
		return o.decodeText(in, l)
	}
}

func (o *opener) decodeText(in *input, l layout) (source, error) {
	t, err := openText(in, l.gzip, o.spec)
	if err != nil {
		return nil, err
	}
	switch l.format {
	case formatHive:
		return openHive(in, t, o.spec)
	case formatText:
		return openLines(in, t, o.spec)
	default:
		return openDelimited(in, t, l, o.spec)
	}
}
