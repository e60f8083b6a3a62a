package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/go-ego/gse"
)

// segmentRate runs the yardstick on a TSV file, in a process of its own with one core.
func segmentRate(path string) (float64, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(self, yardstickChild, path)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOMAXPROCS=1"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("the gse yardstick: %w", err)
	}
	return strconv.ParseFloat(string(out), 64)
}

// printSegmentRate times only the splitting into words: not the dictionary, the input or any output.
func printSegmentRate(path string) error {
	// One buffer, so that the collector has no million slices to scan while gse is timed.
	var text []byte
	var ends []int
	column := -1
	err := tsvFile(path)(func(row []string) error {
		if column >= 0 {
			text = append(text, row[column]...)
			ends = append(ends, len(text))
		} else if column = slices.Index(row, "address"); column < 0 {
			return fmt.Errorf("no address column among %q", row)
		}
		return nil
	})
	if err != nil {
		return err
	}
	segmenter := gse.Segmenter{SkipLog: true}
	if err := segmenter.LoadDictEmbed("zh_s"); err != nil {
		return err
	}
	runtime.GC()
	began, start := time.Now(), 0
	for _, end := range ends {
		segmenter.Segment(text[start:end])
		start = end
	}
	fmt.Printf("%.0f", float64(len(ends))/time.Since(began).Seconds())
	return nil
}
