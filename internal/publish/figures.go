package publish

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/rows"
)

// reportedPlaces is how many unlinked places a Report keeps.
const reportedPlaces = 20

const (
	keptPlaces    = 1000 // of each part of a run, so that a place common overall is rarely missed
	countedPlaces = 50 * keptPlaces
)

// Figures are the counts of a run, or of a part of one.
type Figures struct {
	Rows  int64         `json:"rows"`
	Links []LinkFigures `json:"links,omitempty"`
}

// LinkFigures are the counts of one [Link].
type LinkFigures struct {
	Name        string           `json:"name"`
	LibraryRows int64            `json:"library_rows,omitempty"`
	Linked      int64            `json:"linked"` // rows that have an ID
	ByStatus    map[string]int64 `json:"by_status,omitempty"`
	ByLevel     map[string]int64 `json:"by_level,omitempty"`
	Unlinked    []Place          `json:"unlinked,omitempty"` // most frequent first
}

// Place is something that rows name and the library lacks. Rows is a lower
// bound, since rare places are forgotten as the count goes on.
type Place struct {
	Name string `json:"name"`
	Rows int64  `json:"rows"`
	// Status and Examples are kept only for a [Link] that is reviewed.
	Status   string   `json:"status,omitempty"`
	Examples []string `json:"examples,omitempty"`
}

const keptExamples = 3

func (p *Place) addExample(text string) {
	if len(p.Examples) < keptExamples && !slices.Contains(p.Examples, text) {
		p.Examples = append(p.Examples, text)
	}
}

// Trim leaves the places that a Report keeps, with none of the rows' own text.
func (f *Figures) Trim() {
	for i := range f.Links {
		var kept []Place
		for _, place := range f.Links[i].Unlinked {
			if len(kept) < reportedPlaces && place.Status != address.Ambiguous.String() {
				kept = append(kept, Place{Name: place.Name, Rows: place.Rows})
			}
		}
		f.Links[i].Unlinked = kept
	}
}

// Add adds the figures of another part of the same run.
func (f *Figures) Add(part Figures) {
	f.Rows += part.Rows
	for i, from := range part.Links {
		if i == len(f.Links) {
			f.Links = append(f.Links, LinkFigures{Name: from.Name, LibraryRows: from.LibraryRows})
		}
		to := &f.Links[i]
		to.Linked += from.Linked
		to.ByStatus, to.ByLevel = sum(to.ByStatus, from.ByStatus), sum(to.ByLevel, from.ByLevel)
		places := placeCounts{}
		for _, place := range slices.Concat(to.Unlinked, from.Unlinked) {
			total := places.at(place.Name, place.Status)
			total.Rows += place.Rows
			for _, example := range place.Examples {
				total.addExample(example)
			}
		}
		to.Unlinked = mostFrequent(places, 4*keptPlaces)
	}
}

func sum(a, b map[string]int64) map[string]int64 {
	total := map[string]int64{}
	maps.Copy(total, a)
	for name, n := range b {
		total[name] += n
	}
	return total
}

type placeCounts map[string]*Place

func (c placeCounts) at(name, status string) *Place {
	place := c[name]
	if place == nil {
		place = &Place{Name: name, Status: strings.Clone(status)}
		c[name] = place
	}
	return place
}

func mostFrequent(counts placeCounts, limit int) []Place {
	places := make([]Place, 0, len(counts))
	for _, place := range counts {
		places = append(places, *place)
	}
	slices.SortFunc(places, func(a, b Place) int {
		if a.Rows != b.Rows {
			return cmp.Compare(b.Rows, a.Rows)
		}
		return strings.Compare(a.Name, b.Name)
	})
	return places[:min(limit, len(places))]
}

// Counter makes Figures from results as they pass, which saves Postgres a scan.
// It is for one goroutine.
type Counter struct {
	rows  int64
	links []linkCounter
}

type linkCounter struct {
	Link
	id, status, level, rest int
	region, text            []int
	linked                  int64
	statuses, levels        fewValues
	places                  placeCounts
}

// fewValues counts the words of a short list, faster than a map does.
type fewValues []Place

func (f *fewValues) count(value string) {
	for i := range *f {
		if (*f)[i].Name == value {
			(*f)[i].Rows++
			return
		}
	}
	*f = append(*f, Place{Name: strings.Clone(value), Rows: 1})
}

func (f fewValues) byName() map[string]int64 {
	counts := map[string]int64{}
	for _, value := range f {
		counts[cmp.Or(value.Name, "none")] = value.Rows
	}
	return counts
}

// NewCounter returns a counter for batches of results that have these columns.
func NewCounter(links []Link, results []string) *Counter {
	c := new(Counter)
	at := func(name string) int { return slices.Index(results, name) }
	for _, link := range links {
		l := linkCounter{Link: link, id: at(link.ID), status: at(link.Status), level: at(link.Level), rest: at(link.Rest), places: placeCounts{}}
		for _, name := range link.Region {
			l.region = append(l.region, at(name))
		}
		c.links = append(c.links, l)
	}
	return c
}

// KeepExamples has a link count its ambiguous places too, and keep a few texts of
// each place, from these columns of the input.
func (c *Counter) KeepExamples(link int, columns []int) { c.links[link].text = columns }

// CountWith counts a batch of results. Input has a row for each, or is nil if no link keeps examples.
func (c *Counter) CountWith(input, results *rows.Batch) {
	c.rows += int64(results.Len())
	for i := range c.links {
		for row := range results.Len() {
			c.links[i].count(input, results, row)
		}
	}
}

func (l *linkCounter) count(input, results *rows.Batch, row int) {
	cell := func(column int) string {
		if column < 0 {
			return ""
		}
		return results.Cell(row, column)
	}
	if cell(l.id) != "" {
		l.linked++
	}
	status := cell(l.status)
	l.statuses.count(status)
	l.levels.count(cell(l.level))
	if status != "unlinked" && status != "partial" && (status != "ambiguous" || l.text == nil) {
		return
	}
	var fields address.Fields
	for i, column := range l.region {
		fields[address.Province+address.Level(i)] = cell(column)
	}
	name, _ := address.MissedPlace(&fields, cell(l.rest))
	if name == "" {
		return
	}
	if l.text == nil {
		status = ""
	}
	place := l.places.at(name, status)
	// Trying at every row would slow a run in which one text repeats.
	if place.Rows++; l.text != nil && len(place.Examples) < keptExamples && place.Rows <= 10*keptExamples {
		place.addExample(example(input, row, l.text))
	}
	if len(l.places) > countedPlaces {
		kept := mostFrequent(l.places, 4*keptPlaces)
		clear(l.places)
		for i := range kept {
			l.places[kept[i].Name] = &kept[i]
		}
	}
}

// longNumber finds telephone and ID numbers, which a reviewer has no need of.
var longNumber = regexp.MustCompile(`\p{Nd}{7,}[Xx]?|1\d\d[ -]\d{4}[ -]\d{4}`)

func example(input *rows.Batch, row int, columns []int) string {
	var text strings.Builder
	for _, column := range columns {
		text.WriteString(input.Cell(row, column))
		text.WriteByte(' ')
	}
	if !hasManyDigits(text.String()) {
		return strings.TrimSpace(text.String())
	}
	return strings.TrimSpace(longNumber.ReplaceAllLiteralString(text.String(), " "))
}

// hasManyDigits saves most texts the regular expression.
func hasManyDigits(text string) bool {
	digits := 0
	for _, r := range text {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	return digits >= 7
}

// Figures returns what was counted.
func (c *Counter) Figures() Figures {
	f := Figures{Rows: c.rows}
	for _, l := range c.links {
		f.Links = append(f.Links, LinkFigures{
			Name: l.Name, LibraryRows: l.LibraryRows, Linked: l.linked,
			ByStatus: l.statuses.byName(), ByLevel: l.levels.byName(), Unlinked: mostFrequent(l.places, keptPlaces),
		})
	}
	return f
}
