package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/internal/runner"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/linker"
	"github.com/guiyi/guiyi/rows"
)

const (
	previewRows  = 6
	previewRunes = 200
	// maxFileRows bounds the result, which for short rows is many times the file.
	maxFileRows = 10_000_000
)

// FileReading says how to read a file. It is exported so that huma sees its fields where it is embedded.
type FileReading struct {
	Encoding string `json:"encoding,omitempty" doc:"Of a text file, such as gb18030. The default is UTF-8."`
	Sheet    string `json:"sheet,omitempty" doc:"Of a workbook. The default is the first visible one that is not empty."`
	NoHeader bool   `json:"no_header,omitempty" doc:"The first row is data. The columns are then column_1, column_2 and so on."`
}

type filePreview struct {
	Sheets  []string   `json:"sheets,omitempty"`
	Columns []string   `json:"columns" nullable:"false"`
	Rows    [][]string `json:"rows" nullable:"false" doc:"The first few, with long cells cut short."`
	Problem string     `json:"problem,omitempty" doc:"Why the file cannot be read in this way."`
}

type fileLinking struct {
	FileReading
	Kind    sectionKind `json:"kind" enum:"address,org"`
	Prefix  string      `json:"prefix,omitempty" doc:"Picks a section of that kind, if the job has several."`
	Columns []string    `json:"columns" minItems:"1" nullable:"false" doc:"The column to link. Several are joined into one address."`
	Format  string      `json:"format" enum:"xlsx,csv" doc:"Of the result."`
	Name    string      `json:"name,omitempty" maxLength:"255" doc:"What to list its misses under, if the server has a review."`
}

type fileState string

const (
	fileUploaded fileState = "uploaded"
	fileRunning  fileState = "linking"
	fileDone     fileState = "done"
	fileFailed   fileState = "failed"
)

type fileStatus struct {
	State    fileState        `json:"state" enum:"uploaded,linking,done,failed"`
	Progress float64          `json:"progress" doc:"From 0 to 1."`
	Rows     int64            `json:"rows" doc:"Input rows linked so far."`
	Statuses map[string]int64 `json:"statuses,omitempty" doc:"Their results by link_status or org_status, or null."`
	Seconds  float64          `json:"seconds" doc:"The time taken, once it has ended."`
	Format   string           `json:"format,omitempty"`
	Problem  string           `json:"problem,omitempty" doc:"Why it failed."`
}

func (u *upload) currentStatus() fileStatus {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	status := u.status
	status.Statuses = maps.Clone(status.Statuses)
	return status
}

func (u *upload) open(ctx context.Context, reading FileReading) (table.Reader, error) {
	t := runner.Table{Location: u.path()}
	if u.format != "xlsx" {
		t.Encoding = reading.Encoding
	} else if reading.Sheet != "" {
		t.Location += "#" + reading.Sheet
	}
	input, err := runner.OpenInput(ctx, t)
	if err != nil || !reading.NoHeader {
		return input, err
	}
	defer input.Close()
	for i := range input.Columns() {
		t.Names = append(t.Names, fmt.Sprint("column_", i+1))
	}
	return runner.OpenInput(ctx, t)
}

func (s *Server) previewFile(ctx context.Context, request *fileRequest[FileReading]) (*struct{ Body filePreview }, error) {
	u, refused := s.uploads.find(request.ID)
	if refused != nil {
		return nil, refused
	}
	leave, refused := s.batches.enter(ctx, unknownSize) // a workbook's strings are read whole
	if refused != nil {
		return nil, refused
	}
	defer leave()
	preview := filePreview{Columns: []string{}, Rows: [][]string{}}
	if u.format == "xlsx" {
		preview.Sheets, _ = table.SheetNames(u.path()) // reading meets the same fault
	}
	if err := preview.read(ctx, u, request.Body); err != nil && !errors.Is(err, io.EOF) {
		preview.Problem = u.explain(err)
	}
	return &struct{ Body filePreview }{preview}, nil
}

func (p *filePreview) read(ctx context.Context, u *upload, reading FileReading) error {
	input, err := u.open(ctx, reading)
	if err != nil {
		return err
	}
	defer input.Close()
	p.Columns = append(p.Columns, table.ColumnNames(input.Columns())...)
	var batch rows.Batch
	if err := input.Read(&batch); err != nil {
		return err
	}
	for row := range min(batch.Len(), previewRows) {
		cells := make([]string, batch.Width())
		for i := range cells {
			cells[i] = fmt.Sprintf("%.*s", previewRunes, batch.Cell(row, i))
		}
		p.Rows = append(p.Rows, cells)
	}
	return nil
}

func (s *Server) fileStatus(_ context.Context, file *fileID) (*struct{ Body fileStatus }, error) {
	u, refused := s.uploads.find(file.ID)
	if refused != nil {
		return nil, refused
	}
	return &struct{ Body fileStatus }{u.currentStatus()}, nil
}

func (s *Server) startFile(_ context.Context, request *fileRequest[fileLinking]) (*struct{}, error) {
	u, refused := s.uploads.find(request.ID)
	if refused != nil {
		return nil, refused
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.status.State == fileRunning || u.life.Err() != nil {
		return nil, refusef(http.StatusConflict, "the file is being linked or deleted")
	}
	u.status = fileStatus{State: fileRunning, Statuses: map[string]int64{}, Format: request.Body.Format}
	u.linking.Go(func() {
		start := time.Now()
		err := s.linkFile(u, request.Body)
		u.mutex.Lock()
		defer u.mutex.Unlock()
		u.status.State, u.status.Seconds = fileDone, time.Since(start).Seconds()
		if err != nil {
			u.status.State, u.status.Problem = fileFailed, u.explain(err)
		}
	})
	return nil, nil
}

// linkFile links a whole file with one edition. Files take turns, since each uses every core.
func (s *Server) linkFile(u *upload, request fileLinking) error {
	select {
	case s.linkingFile <- struct{}{}:
		defer func() { <-s.linkingFile }()
	case <-u.life.Done():
		return u.life.Err()
	}
	input, err := u.open(u.life, request.FileReading)
	if err != nil {
		return err
	}
	defer input.Close()
	e, refused := s.library.acquire(u.life)
	if refused != nil {
		return refused
	}
	defer e.release()
	config, err := request.configure(e, table.ColumnNames(input.Columns()))
	if err != nil {
		return err
	}
	job := &runner.Job{Name: cmp.Or(request.Name, "file"), Output: runner.Table{Location: u.resultPath(request.Format)}}
	if request.Kind == addressKind {
		chosen, _ := e.findSection(request.Kind, request.Prefix) // configure found it
		at := slices.IndexFunc(e.Addresses, func(a linker.Address) bool { return a.Prefix == chosen.prefix })
		if job.Addresses = []runner.Address{s.config.Job.Addresses[at]}; s.config.ReadOnly {
			job.Addresses[0].Review = ""
		}
	}
	r := runner.Runner{Threads: s.library.runner.Threads, Log: s.log.Writer()}
	return r.LinkLoaded(u.life, config, &watchedFile{Reader: input, upload: u, maxBytes: s.config.MaxFileBytes}, job, u.count)
}

// configure points one of the job's sections at a file's columns.
func (f *fileLinking) configure(e *edition, names []string) (linker.Config, error) {
	config := linker.Config{Input: names}
	chosen, refused := e.findSection(f.Kind, f.Prefix)
	if refused != nil {
		return config, refused
	}
	has := func(column string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return rows.SameName(name, column) })
	}
	// A file may be an earlier result, whose columns are kept.
	var again string
	for slices.ContainsFunc(chosen.columns, func(c linker.Column) bool { return has(again + c.Name) }) {
		again += "new_"
	}
	if f.Kind == addressKind {
		spec := chosen.config.Addresses[0]
		spec.Columns, spec.Prefix = f.Columns, again+spec.Prefix
		config.Addresses = []linker.Address{spec}
		return config, nil
	}
	if len(f.Columns) > 1 {
		return config, fmt.Errorf("a name is in one column: choose one of %s", strings.Join(f.Columns, ", "))
	}
	spec := e.Orgs[slices.IndexFunc(e.Orgs, func(o linker.Org) bool { return o.Prefix == chosen.prefix })]
	if spec.Column, spec.Prefix = f.Columns[0], again+spec.Prefix; spec.Extract || !has(spec.Context) {
		spec.Context = ""
	}
	config.Orgs = []linker.Org{spec}
	return config, nil
}

// watchedFile notes how far reading has come, and stops a file that unpacks beyond its limit.
type watchedFile struct {
	table.Reader
	upload          *upload
	rows            int
	bytes, maxBytes int64
}

func (f *watchedFile) Read(batch *rows.Batch) error {
	if err := f.Reader.Read(batch); err != nil {
		return err
	}
	if f.rows += batch.Len(); f.rows > maxFileRows {
		return fmt.Errorf("a file may have %d rows: split it, or use guiyi link", maxFileRows)
	}
	if f.bytes += int64(len(batch.Bytes())); f.bytes > maxUnpacking*f.maxBytes {
		return fileTooLarge(f.maxBytes)
	}
	if done, total := f.Progress(); total > 0 {
		f.upload.mutex.Lock()
		defer f.upload.mutex.Unlock()
		f.upload.status.Progress = float64(done) / float64(total)
	}
	return nil
}

func (u *upload) count(tally linker.Tally) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.status.Rows += tally.Rows
	for _, counts := range tally.Addresses {
		u.status.Statuses["null"] += counts.Null
		for status, n := range counts.ByStatus {
			u.status.Statuses[address.Status(status).String()] += n
		}
	}
	for _, counts := range tally.Orgs {
		u.status.Statuses["null"] += counts.Null
		for status, n := range counts.ByStatus {
			u.status.Statuses[linker.OrgStatus(status).String()] += n
		}
	}
}
