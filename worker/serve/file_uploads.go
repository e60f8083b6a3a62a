package serve

import (
	"archive/zip"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

const (
	maxUploads = 16
	// uploadLife is how long a file is kept after the last request about it.
	uploadLife   = 30 * time.Minute
	uploadFolder = "guiyi-upload-"
	// maxUnpacking is how many times the limit on a file it may hold, unpacked.
	maxUnpacking = 8
)

// upload is a user's file and its result, in a folder that only this user can open.
type upload struct {
	id, folder, format string
	life               context.Context
	end                context.CancelFunc
	linking            sync.WaitGroup

	mutex  sync.Mutex
	status fileStatus
}

func (u *upload) path() string { return filepath.Join(u.folder, "input."+u.format) }

func (u *upload) resultPath(format string) string { return filepath.Join(u.folder, "result."+format) }

// uploads are the files that the server has. A folder's time is that of its last use.
type uploads struct {
	mutex  sync.Mutex
	byID   map[string]*upload
	closed bool
}

func (all *uploads) add(format string) (*upload, *refusal) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if all.closed || len(all.byID) >= maxUploads {
		return nil, refusef(http.StatusServiceUnavailable, "the server is busy with other files: try again later")
	}
	folder, err := os.MkdirTemp("", uploadFolder)
	if err != nil {
		return nil, refusef(http.StatusInternalServerError, "the server cannot keep the file: set its TMPDIR to a folder that it can write")
	}
	u := &upload{id: rand.Text(), folder: folder, format: format, status: fileStatus{State: fileUploaded}}
	u.life, u.end = context.WithCancel(context.Background())
	if all.byID == nil {
		all.byID = map[string]*upload{}
	}
	all.byID[u.id] = u
	return u, nil
}

func (all *uploads) find(id string) (*upload, *refusal) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	u := all.byID[id]
	if u == nil || os.Chtimes(u.folder, time.Time{}, time.Now()) != nil {
		return nil, refusef(http.StatusNotFound, "the server no longer has the file: give it again")
	}
	return u, nil
}

// removeIf stops and deletes the uploads that meet a condition.
func (all *uploads) removeIf(condition func(*upload) bool) {
	var removed []*upload
	all.mutex.Lock()
	for id, u := range all.byID {
		if condition(u) {
			delete(all.byID, id)
			removed = append(removed, u)
		}
	}
	all.mutex.Unlock()
	for _, u := range removed {
		u.mutex.Lock() // so that no linking starts after the wait
		u.end()
		u.mutex.Unlock()
		u.linking.Wait()
		_ = os.RemoveAll(u.folder) // sweep tries again
	}
}

func (all *uploads) remove(id string) { all.removeIf(func(u *upload) bool { return u.id == id }) }

func unusedFor(folder string, age time.Duration) bool {
	info, err := os.Lstat(folder)
	return err != nil || time.Since(info.ModTime()) > age
}

// sweep deletes what has expired, and what a server that was killed has left.
func (all *uploads) sweep() {
	all.removeIf(func(u *upload) bool { return unusedFor(u.folder, uploadLife) })
	entries, _ := os.ReadDir(os.TempDir()) // add reports a folder that cannot be used
	for _, entry := range entries {
		if folder := filepath.Join(os.TempDir(), entry.Name()); strings.HasPrefix(entry.Name(), uploadFolder) && unusedFor(folder, 2*uploadLife) {
			_ = os.RemoveAll(folder) // it may be another user's
		}
	}
}

func (all *uploads) keepTidy(ctx context.Context) {
	for ctx.Err() == nil {
		all.sweep()
		select {
		case <-time.After(time.Minute):
		case <-ctx.Done():
		}
	}
}

func (all *uploads) close() {
	all.mutex.Lock()
	all.closed = true
	all.mutex.Unlock()
	all.removeIf(func(*upload) bool { return true })
}

func fileTooLarge(limit int64) *refusal {
	return refusef(http.StatusRequestEntityTooLarge, "a file may have %d bytes, and %d times that unpacked: split it, use guiyi link, or raise the server's --max-file-bytes", limit, maxUnpacking)
}

// save stores the file's bytes.
func (u *upload) save(body io.Reader, limit int64) *refusal {
	file, err := os.OpenFile(u.path(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return refusef(http.StatusInternalServerError, "%s", u.explain(err))
	}
	size, err := io.Copy(file, io.LimitReader(body, limit+1))
	switch err = errors.Join(err, file.Close()); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refusef(http.StatusRequestTimeout, "the file did not arrive within %d times the server's --timeout", fileTimeouts)
	case err != nil:
		return refusef(http.StatusInternalServerError, "storing the file: %s", u.explain(err))
	// A workbook or gzip is read as one, whatever its name.
	case size > limit || zipUnpacksBeyond(u.path(), maxUnpacking*uint64(limit)) || gzipUnpacksBeyond(u.path(), maxUnpacking*limit):
		return fileTooLarge(limit)
	}
	return nil
}

func zipUnpacksBeyond(path string, limit uint64) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false // reading it as a table names the fault
	}
	defer archive.Close()
	for _, part := range archive.File {
		if part.UncompressedSize64 > limit {
			return true
		}
		limit -= part.UncompressedSize64
	}
	return false
}

// gzipUnpacksBeyond unpacks the file, since gzip states no size to trust, and empty lines reach no count of rows.
func gzipUnpacksBeyond(path string, limit int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false // reading it as a table names the fault, as it does those below
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	_, err = io.CopyN(io.Discard, text, limit+1)
	return err == nil
}

// explain words a fault without the server's paths.
func (u *upload) explain(err error) string {
	return strings.NewReplacer(u.path()+": ", "", u.path()+"#", "", u.folder+string(filepath.Separator), "").Replace(err.Error())
}
