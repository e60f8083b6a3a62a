package doors

import (
	"io"
	"os"
	"strconv"

	"github.com/xuri/excelize/v2"
)

func readSheet(file *os.File, emit func([]string) error) error {
	raw := excelize.Options{RawCellValue: true}
	book, err := excelize.OpenReader(file, raw)
	if err != nil {
		return err
	}
	defer book.Close()
	sheet, err := book.Rows(book.GetSheetName(0))
	if err != nil {
		return err
	}
	defer sheet.Close()
	for width := 0; sheet.Next(); {
		row, err := sheet.Columns(raw)
		if err != nil {
			return err
		}
		for width = max(width, len(row)); len(row) < width; {
			row = append(row, "")
		}
		if err := emit(row); err != nil {
			return err
		}
	}
	return sheet.Error()
}

func writeSheet(out io.Writer, table source) error {
	book := excelize.NewFile()
	defer book.Close()
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	var cells []any
	number := 0
	err = table(func(row []string) error {
		cells = cells[:0]
		for _, cell := range row {
			if cell == Null || cell == "" {
				cells = append(cells, nil)
			} else {
				cells = append(cells, cell)
			}
		}
		number++
		return sheet.SetRow("A"+strconv.Itoa(number), cells)
	})
	if err != nil {
		return err
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	return book.Write(out)
}
