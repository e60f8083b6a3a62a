package doors

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/guiyi/guiyi/worker/serve/rpc"
)

// thriftProtocol is the binary protocol, by generated code. It calls the feature's own method, or else linkTable.
type thriftProtocol struct{ feature Feature }

func (thriftProtocol) flag() string { return "--thrift" }

func framed(transport thrift.TTransport) thrift.TProtocol {
	return thrift.NewTBinaryProtocolConf(thrift.NewTFramedTransportConf(transport, nil), nil)
}

func (p thriftProtocol) method() string {
	switch p.feature {
	case Addresses, Parsing:
		return "link"
	case Organisations:
		return "linkOrgs"
	}
	return "linkTable"
}

// column returns the cells of one column.
func (t Table) column(name string) (cells []string) {
	position := slices.Index(t.Columns, name)
	for _, row := range t.Rows {
		cells = append(cells, row[position])
	}
	return cells
}

func (p thriftProtocol) encode(ctx context.Context, batch Table) ([]byte, error) {
	var args thrift.TStruct
	switch p.method() {
	case "link":
		args = &rpc.GuiyiLinkArgs{Request: &rpc.LinkRequest{Addresses: batch.column("address")}}
	case "linkOrgs":
		args = &rpc.GuiyiLinkOrgsArgs{Request: &rpc.OrgRequest{Names: batch.column("name")}}
	default:
		args = &rpc.GuiyiLinkTableArgs{Request: &rpc.TableRequest{Columns: batch.Columns, Rows: batch.Rows}}
	}
	frame := thrift.NewTMemoryBuffer()
	err := new(thrift.TStandardClient).Send(ctx, framed(frame), 0, p.method(), args)
	return frame.Bytes(), err
}

func (thriftProtocol) call(ctx context.Context, address string, requests [][]byte, reply func(int) io.Writer) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	for n, request := range requests {
		if _, err := conn.Write(request); err != nil {
			return err
		}
		var size uint32
		if err := binary.Read(io.TeeReader(conn, reply(n)), binary.BigEndian, &size); err != nil {
			return err
		}
		if _, err := io.CopyN(reply(n), conn, int64(size)); err != nil {
			return err
		}
	}
	return nil
}

func (p thriftProtocol) decode(ctx context.Context, reply []byte) (Table, error) {
	receive := func(result thrift.TStruct) error {
		return new(thrift.TStandardClient).Recv(ctx, framed(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(reply)}), 0, p.method(), result)
	}
	refused := func(err error, refusal *rpc.Refused) error { return cmp.Or(err, errors.New(refusal.String())) }
	columns := Job{Feature: p.feature}.resultColumns()
	switch p.method() {
	case "link":
		var result rpc.GuiyiLinkResult
		if err := receive(&result); result.Success == nil || err != nil {
			return Table{}, refused(err, result.Refused)
		}
		return fromStructs(columns, result.Success.Rows)
	case "linkOrgs":
		var result rpc.GuiyiLinkOrgsResult
		if err := receive(&result); result.Success == nil || err != nil {
			return Table{}, refused(err, result.Refused)
		}
		return fromStructs(columns, result.Success.Rows)
	}
	var result rpc.GuiyiLinkTableResult
	if err := receive(&result); result.Success == nil || err != nil {
		return Table{}, refused(err, result.Refused)
	}
	return Table{result.Success.Columns, result.Success.Rows}, nil
}

// fromStructs and toStructs go by way of JSON, whose keys in the generated code are the result columns.
func fromStructs[Row any](columns []string, structs []*Row) (Table, error) {
	var objects []map[string]any
	text, err := json.Marshal(structs)
	if err == nil {
		err = json.Unmarshal(text, &objects)
	}
	t := Table{Columns: columns}
	for _, object := range objects {
		row := make([]string, len(columns))
		for i, name := range columns {
			if value, set := object[name]; set {
				row[i] = fmt.Sprint(value)
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t, err
}

func toStructs[Row any](t Table) ([]*Row, error) {
	var body struct{ Rows []*Row }
	text, err := appendBody(nil, t.each)
	if err == nil {
		err = json.Unmarshal(text, &body)
	}
	return body.Rows, err
}

// thriftEcho answers from results that it has made beforehand.
type thriftEcho struct {
	rpc.Guiyi
	results   *cycle
	addresses []*rpc.LinkedAddress
	orgs      []*rpc.LinkedOrg
	cells     [][]string
}

func (thriftProtocol) echo(listener net.Listener, results *cycle) (err error) {
	e := &thriftEcho{results: results}
	if e.addresses, err = toStructs[rpc.LinkedAddress](results.Table); err != nil {
		return err
	}
	if e.orgs, err = toStructs[rpc.LinkedOrg](results.Table); err != nil {
		return err
	}
	for _, row := range results.Rows {
		e.cells = append(e.cells, replaced(nil, row, Null, ""))
	}
	for processor := rpc.NewGuiyiProcessor(e); ; {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		wire := framed(thrift.NewTSocketFromConnConf(conn, nil))
		for open := true; open; {
			open, _ = processor.Process(context.Background(), wire, wire) // the caller sees what went wrong
		}
		conn.Close()
	}
}

func take[Row any](results *cycle, from []Row, n int) []Row {
	taken := make([]Row, n)
	for i := range taken {
		taken[i] = from[results.nextIndex()]
	}
	return taken
}

func (e *thriftEcho) Link(_ context.Context, r *rpc.LinkRequest) (*rpc.LinkResponse, error) {
	return &rpc.LinkResponse{Rows: take(e.results, e.addresses, len(r.Addresses))}, nil
}

func (e *thriftEcho) LinkOrgs(_ context.Context, r *rpc.OrgRequest) (*rpc.OrgResponse, error) {
	return &rpc.OrgResponse{Rows: take(e.results, e.orgs, len(r.Names))}, nil
}

func (e *thriftEcho) LinkTable(_ context.Context, r *rpc.TableRequest) (*rpc.TableResponse, error) {
	return &rpc.TableResponse{Columns: e.results.Columns, Rows: take(e.results, e.cells, len(r.Rows))}, nil
}
