package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/internal/division"
)

// unit is a division as one edition lists it.
type unit struct {
	code, name string
	level      division.Level
	parent     *unit
	children   []*unit
	aliases    []string
	villages   []string // stems; they show where a town's land went
	heirs      []*unit  // the units of the next edition that hold its land
	now        []*unit  // the units of the newest edition that hold its land
}

// edition is the country at one date.
type edition struct {
	units  []*unit // parents first
	byCode map[string]*unit
}

var (
	municipalities = []string{"110000", "120000", "310000", "500000"}
	placeholder    = regexp.MustCompile(`^(县|市)$|市辖区|直辖|行政区划|行政单位|乡级单位|特殊(街道|乡镇)|直属乡镇|虚拟|虚镇`)
	office         = regexp.MustCompile(`(街道|地区|镇|乡|区|园|场)(办事处|办|管理委员会|管委会|人民政府)$`)
	bracketed      = regexp.MustCompile(`^(.*)（(.+(?:街道|镇))）$|^(.+)-(.+(?:街道|镇))$|^（(.+)）(.+)$`)
	afterZone      = regexp.MustCompile(`^.+(?:开发区|新区|经开区|管理区|园区|示范区)(?:东区)?(..+(?:街道|镇|乡))$`)
	remark         = regexp.MustCompile(`（[^（]*）$|\([^(]*\)$`)
	doubledEnding  = strings.NewReplacer("街道办事处", "街道", "办事处街道", "街道", "管理委员会街道", "街道", "社区公共服务站街道", "街道", "苏木乡", "苏木")
	committee      = regexp.MustCompile(`(社区|村|嘎查)*(居民委员会|村民委员会|居委会|村委会|委员会|委会|生活区)?$`)
)

// newEdition builds the tree from names by code, without the placeholder rows.
func newEdition(names map[string]string) *edition {
	e := &edition{byCode: map[string]*unit{}}
	for _, code := range sortedKeys(names) {
		u := &unit{code: code, level: levelOf(code)}
		u.name, u.aliases = cleanName(names[code])
		province := code[:2] + "0000"
		if code >= "710000" || u.level == division.City && slices.Contains(municipalities, province) || placeholder.MatchString(u.name) {
			continue
		}
		city := code[:4] + "00"
		if slices.Contains(municipalities, province) {
			city = code[:2] + "0100"
		}
		for _, above := range []string{code[:6], city, province} {
			if u.parent = e.byCode[above]; u.parent != nil {
				break
			}
		}
		if u.parent != nil {
			if u.name == u.parent.name {
				continue // 嘉峪关市 is listed as its own county, and 金门县 as its own town
			}
			if own, ok := strings.CutPrefix(u.name, u.parent.name); ok && ordinaryTown.MatchString(own) && division.ShortNames(own, u.level) != nil {
				u.name = own
			}
		}
		e.add(u)
		if slices.Contains(municipalities, code) {
			e.add(&unit{code: code[:2] + "0100", name: u.name, level: division.City, parent: u})
		}
	}
	return e
}

func (e *edition) add(u *unit) {
	e.units = append(e.units, u)
	if u.code != "" {
		e.byCode[u.code] = u
	}
	if u.parent != nil {
		u.parent.children = append(u.parent.children, u)
	}
}

// addOutlying adds Taiwan with its cities and districts, and Hong Kong and Macao,
// which are shaped like municipalities.
func (e *edition) addOutlying(regions outlying) {
	for _, region := range []struct{ code, name string }{{"710000", "台湾省"}, {"810000", "香港特别行政区"}, {"820000", "澳门特别行政区"}} {
		top := &unit{code: region.code, name: region.name, level: division.Province}
		e.add(top)
		var city *unit
		for _, area := range sortedKeys(regions[region.name]) {
			name := region.name
			if name == "台湾省" {
				name = area
			}
			if city == nil || city.name != name {
				city = &unit{name: name, level: division.City, parent: top}
				e.add(city)
			}
			for _, district := range regions[region.name][area] {
				name, _ := cleanName(district)
				e.add(&unit{name: name, level: division.County, parent: city})
			}
		}
	}
}

// stem is the name without its ending, which changes when a 镇 becomes a 街道 or a 县 a 区.
func (u *unit) stem() string {
	if short := division.ShortNames(u.name, u.level); short != nil {
		return short[0]
	}
	return u.name
}

// within returns the unit or its nearest ancestor that is no finer than level.
func (u *unit) within(level division.Level) *unit {
	for u.level > level {
		u = u.parent
	}
	return u
}

// descendants returns everything below the unit, nearer levels first.
func (u *unit) descendants() []*unit {
	all := slices.Clone(u.children)
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].children...)
	}
	return all
}

func levelOf(code string) division.Level {
	switch {
	case len(code) > 6:
		return division.Town
	case strings.HasSuffix(code, "0000"):
		return division.Province
	case strings.HasSuffix(code, "00"):
		return division.City
	}
	return division.County
}

// cleanName turns the name of an office into that of its area. Where the source joins
// a zone and a town, 科技城（东渚街道）, the town is the name and the zone an alias.
func cleanName(listed string) (name string, aliases []string) {
	name = doubledEnding.Replace(listed)
	if m := bracketed.FindStringSubmatch(name); m != nil {
		name, aliases = m[2]+m[4]+m[6], []string{m[1] + m[3] + m[5]}
	}
	if m := afterZone.FindStringSubmatch(name); m != nil {
		name, aliases = m[1], []string{name}
	}
	return office.ReplaceAllString(remark.ReplaceAllString(name, ""), "$1"), aliases
}

func villageStem(name string) string {
	return name[:committee.FindStringIndex(name)[0]]
}
