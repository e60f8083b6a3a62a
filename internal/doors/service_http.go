package doors

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"

	"github.com/valyala/fastjson"
)

// httpProtocol is POST /v1/link.
type httpProtocol struct{}

func (httpProtocol) flag() string { return "--http" }

func (httpProtocol) encode(_ context.Context, batch Table) ([]byte, error) {
	return appendBody(nil, batch.each)
}

func appendBody(body []byte, table source) ([]byte, error) {
	var objects objectWriter
	body = append(body, `{"rows":[`...)
	err := table.split(objects.setColumns, func(row []string) error {
		body = append(objects.append(body, row), ',')
		return nil
	})
	return append(bytes.TrimSuffix(body, []byte(",")), "]}"...), err
}

func (httpProtocol) call(ctx context.Context, address string, requests [][]byte, reply func(int) io.Writer) error {
	client := http.Client{Transport: &http.Transport{DisableCompression: true}}
	defer client.CloseIdleConnections()
	for n, body := range requests {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/v1/link", bytes.NewReader(body))
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		if response.StatusCode == http.StatusOK {
			_, err = io.Copy(reply(n), response.Body)
		} else {
			problem, _ := io.ReadAll(response.Body)
			err = fmt.Errorf("%s: %s", response.Status, problem)
		}
		if response.Body.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (httpProtocol) decode(_ context.Context, reply []byte) (t Table, err error) {
	err = readBody(new(fastjson.Parser), reply, t.add)
	return t, err
}

func readBody(parser *fastjson.Parser, body []byte, emit func([]string) error) error {
	parsed, err := parser.ParseBytes(body)
	if err != nil {
		return err
	}
	objects := objectReader{emit: emit}
	for _, row := range parsed.GetArray("rows") {
		if err := objects.read(row); err != nil {
			return err
		}
	}
	return nil
}

func (httpProtocol) echo(listener net.Listener, results *cycle) error {
	var (
		turn    sync.Mutex
		parser  fastjson.Parser
		request bytes.Buffer
		reply   []byte
	)
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turn.Lock()
		defer turn.Unlock()
		request.Reset()
		_, err := request.ReadFrom(r.Body)
		if err == nil {
			reply, err = appendBody(reply[:0], func(emit func([]string) error) error {
				sent := source(func(emit func([]string) error) error { return readBody(&parser, request.Bytes(), emit) })
				return sent.split(func([]string) error { return emit(results.Columns) }, func([]string) error { return emit(results.next()) })
			})
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
		_, _ = w.Write(reply) // the caller sees a short reply
	}))
}
