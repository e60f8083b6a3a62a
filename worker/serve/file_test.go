package serve

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"
)

func (s *Server) heldFiles() []*upload {
	s.uploads.mutex.Lock()
	defer s.uploads.mutex.Unlock()
	return slices.Collect(maps.Values(s.uploads.byID))
}

func saveBytes(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestFilePage(t *testing.T) {
	const longID, formula = "320106199003152413", "=1+1"
	text, err := simplifiedchinese.GBK.NewEncoder().String("三月客户名单,,\r\n证件号,收货地址,备注\r\n" + longID + "," + exampleAddress + "," + formula +
		"\r\n007,南京梧桐雅苑99栋,\r\n,,\r\n008,没有这个地方,<b>加急</b>\r\n009,上海市闸北区澄溪路455弄6号302室,\r\n")
	check(t, err)
	s := start(t, consoleConfig())
	for _, language := range []string{"en-US", "zh-CN"} {
		p := s.browse(t, "file", language)
		p.Upload("[type=file]", saveBytes(t, "old.xls", "x"))
		p.Wait("[role=alert]", ".xlsx")
		p.Screenshot("file-refused-" + language)
		p.Upload("[type=file]", saveBytes(t, "客户.CSV", text))
		p.Wait("[role=alert]", "GBK")
		p.Screenshot("file-not-utf8-" + language)
		p.Choose("#encoding", "gb18030")
		p.Wait("td.chosen", exampleAddress)
		p.Wait("td", "<b>加急</b>")
		p.Screenshot("file-preview-" + language)
		p.Click("#start")
		equal(t, "linked", p.Text("[data-status=linked] .number"), "2")
		p.Screenshot("file-done-" + language)

		book, err := excelize.OpenFile(p.Download("#download"))
		check(t, err)
		lines, err := book.GetRows("Sheet1")
		check(t, err)
		equal(t, "rows", len(lines), 5)
		equal(t, "first row", strings.Join(lines[1][:4], " "), strings.Join([]string{longID, exampleAddress, formula, exampleID}, " "))
		for _, cell := range []string{"A2", "C2", "A3"} {
			kind, err := book.GetCellType("Sheet1", cell)
			check(t, err)
			equal(t, cell, kind, excelize.CellTypeInlineString)
		}
		check(t, book.Close())

		folder := s.heldFiles()[0].folder
		p.Click("#leave")
		eventually(t, "the file to be deleted", func() bool { return unusedFor(folder, time.Hour) })
	}
}

func TestFaultsAreWordedInChinese(t *testing.T) {
	p := start(t, consoleConfig()).browse(t, "file", "zh-CN")
	p.Upload("[type=file]", saveBytes(t, "locked.xlsx", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"))
	p.Wait("[role=alert]", "设有密码")
	p.Click("#leave")
	p.Upload("[type=file]", saveBytes(t, "ragged.csv", "id,address\n1,a\n2,b\n3,c,d\n"))
	p.Wait("[role=alert]", "第 4 行有 3 个单元格")
	p.Eval("location.hash = 'try'")
	p.Wait("#answer .empty", "")
	p.Eval("(text => (text.value = '路'.repeat(6000), text.dispatchEvent(new Event('input'))))(document.querySelector('#text'))")
	p.Wait("[role=alert]", "最多 16384 字节")
}

func TestFilePageTakesADropAndASheet(t *testing.T) {
	s := start(t, consoleConfig())
	p := s.browse(t, "file", "en-US")
	p.Wait(".drop", "")
	p.Eval(`(dataTransfer => (dataTransfer.items.add(new File(['深青梧\n云岫银行\n'], 'names.csv')), dispatchEvent(new DragEvent('drop', {dataTransfer}))))(new DataTransfer())`)
	p.Wait(".notice.warn", "headings")
	p.Screenshot("file-no-header")
	p.Click("#no-header")
	p.Wait("td", "深青梧")
	p.Click("[data-kind=org]")
	p.Click("#start")
	equal(t, "linked", p.Text("[data-status=linked] .number"), "2")
	p.Click("#leave")

	p.Upload("[type=file]", saveBytes(t, "tabs.txt", "编号\t地址\r\n1\t"+exampleAddress+"\r\n"))
	equal(t, "chosen", p.Text("td.chosen"), exampleAddress)
	p.Choose("#encoding", "big5")
	p.Wait("[role=alert]", "not in the chosen text encoding")
	p.Click("#leave")

	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "book.xlsx")
	_, err := book.NewSheet("订单")
	check(t, err)
	check(t, book.SetSheetRow("订单", "A1", &[]string{"城市", "小区"}))
	check(t, book.SetSheetRow("订单", "A2", &[]string{"南京", "梧桐雅苑3-2-501"}))
	check(t, book.SaveAs(path))
	p.Upload("[type=file]", path)
	p.Wait("td", "梧桐雅苑3-2-501")
	p.Choose("#sheet", "Sheet1")
	p.Wait("[role=alert]", "This sheet is empty")
	p.Screenshot("file-empty-sheet")
	p.Choose("#sheet", "订单")
	p.Click("[value=城市]")
	p.Click("[value=小区]")
	p.Choose("#format", "csv")
	p.Click("#start")
	result, err := os.ReadFile(p.Download("#download"))
	check(t, err)
	contains(t, string(result), "南京,梧桐雅苑3-2-501,"+exampleID)

	p.Eval("void setTimeout(() => location.reload(), 50)")
	eventually(t, "leaving to delete the file", func() bool { return len(s.heldFiles()) == 0 })
}

// linkUpload gives the server a CSV file, links its address, and returns its route and how it ended.
func (d *doors) linkUpload(t testing.TB, text, format string) (path string, status fileStatus) {
	t.Helper()
	var file struct{ ID string }
	check(t, json.Unmarshal([]byte(d.expect(t, http.StatusCreated, "/v1/files?format=csv", text)), &file))
	path = "/v1/files/" + file.ID
	d.expect(t, http.StatusConflict, path+"/result", "")
	d.expect(t, http.StatusNoContent, path+"/link", fmt.Sprintf(`{"kind":"address","columns":["address"],"format":%q}`, format))
	eventually(t, "linking", func() bool {
		check(t, json.Unmarshal([]byte(d.expect(t, http.StatusOK, path, "")), &status))
		return status.State != fileRunning
	})
	return path, status
}

func TestFileGivesWhatTheCommandDoes(t *testing.T) {
	const orders = "../../examples/orders.csv"
	s, output := start(t, consoleConfig()), filepath.Join(t.TempDir(), "linked.csv")
	runGuiyi(t, "link", orders, "--library", exampleLibrary, "--output", output)
	want, err := os.ReadFile(output)
	check(t, err)
	text, err := os.ReadFile(orders)
	check(t, err)
	path, _ := s.linkUpload(t, string(text), "csv")
	equal(t, "result", s.expect(t, http.StatusOK, path+"/result", ""), string(want))

	path, _ = s.linkUpload(t, string(want), "csv")
	contains(t, s.expect(t, http.StatusOK, path+"/result", ""), ",new_std_id,")

	_, status := s.linkUpload(t, "id,address\n"+strings.Repeat("1,南京\n", 50_000)+"2,\xc4\xcf\n", "xlsx")
	equal(t, "state", status.State, fileFailed)
	contains(t, status.Problem, "line 50002")
	equal(t, "the server's path in "+status.Problem, strings.Contains(status.Problem, uploadFolder), false)
}

func TestFilesAreBoundedPrivateAndDeleted(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	config := consoleConfig()
	config.MaxFileBytes = 1000
	s := start(t, config)
	s.expect(t, http.StatusBadRequest, "/v1/files?format=../x", "a")
	s.expect(t, http.StatusRequestEntityTooLarge, "/v1/files?format=csv", strings.Repeat("a", 1001))
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	part, err := archive.Create("xl/sharedStrings.xml")
	check(t, err)
	_, err = part.Write(make([]byte, 100_000))
	check(t, err)
	check(t, archive.Close())
	s.expect(t, http.StatusRequestEntityTooLarge, "/v1/files?format=xlsx", packed.String())
	s.expect(t, http.StatusRequestEntityTooLarge, "/v1/files?format=csv", packed.String())
	packed.Reset()
	zipped := gzip.NewWriter(&packed)
	_, err = zipped.Write([]byte("id,address\n" + strings.Repeat("\n", 100_000)))
	check(t, errors.Join(err, zipped.Close()))
	s.expect(t, http.StatusRequestEntityTooLarge, "/v1/files?format=csv", packed.String())
	for range maxUploads {
		s.expect(t, http.StatusCreated, "/v1/files?format=csv", "a")
	}
	s.expect(t, http.StatusServiceUnavailable, "/v1/files?format=csv", "a")

	idle, orphan := s.heldFiles()[0], filepath.Join(temporary, uploadFolder+"left")
	info, err := os.Stat(idle.folder)
	check(t, err)
	equal(t, "mode", info.Mode().Perm(), 0o700)
	check(t, os.Mkdir(orphan, 0o700))
	check(t, os.Chtimes(orphan, time.Time{}, time.Now().Add(-3*uploadLife)))
	check(t, os.Chtimes(idle.folder, time.Time{}, time.Now().Add(-uploadLife-time.Minute)))
	s.uploads.sweep()
	s.expect(t, http.StatusNotFound, "/v1/files/"+idle.id, "")
	equal(t, "files", len(s.heldFiles()), maxUploads-1)

	check(t, s.stop())
	left, err := os.ReadDir(temporary)
	check(t, err)
	equal(t, "left behind", len(left), 0)
}

func BenchmarkFile(b *testing.B) {
	const lines = 100_000
	s, text := start(b, consoleConfig()), "id,address\n"+strings.Repeat("1,"+exampleAddress+"\n", lines)
	for _, format := range []string{"csv", "xlsx"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				path, _ := s.linkUpload(b, text, format)
				s.expect(b, http.StatusOK, path+"/result", "")
				s.uploads.remove(filepath.Base(path))
			}
			b.ReportMetric(float64(b.N*lines)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
