package address_test

import (
	"testing"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/internal/synth"
)

func BenchmarkLink(b *testing.B) {
	run := func(b *testing.B, matcher *address.Matcher, texts []string) {
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			matcher.Link(texts[i%len(texts)])
		}
	}
	for _, s := range synthetics() {
		b.Run(s.name, func(b *testing.B) { run(b, newMatcher(b, s.index(b, s.shape), defaults), s.texts()) })
	}
	b.Run("no library", func(b *testing.B) { run(b, withoutLibrary(b, defaults), synth.FreeText(1, 5000)) })
}

func BenchmarkFeed(b *testing.B) {
	for _, s := range synthetics() {
		b.Run(s.name, func(b *testing.B) {
			matcher, texts := newMatcher(b, s.index(b, s.shape), defaults), s.texts()
			b.ReportAllocs()
			for b.Loop() {
				if matcher.Next() == nil {
					matcher.Feed(texts)
					matcher.Next()
				}
			}
		})
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, s := range synthetics() {
		b.Run(s.name, func(b *testing.B) {
			rows := s.rows()
			for i := range rows {
				s.shape.trim(&rows[i])
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := builderOf(rows).Build(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*len(rows))/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
