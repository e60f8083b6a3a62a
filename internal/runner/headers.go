package runner

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/rows"
)

// header is a column that guiyi knows: its own name, then the other names that
// can mean nothing else.
type header []string

var (
	idHeader      = header{"id", "std_id", "编号", "地址ID", "地址编号", "地址编码", "标准地址ID", "标准地址编号", "标准地址编码"}
	addressHeader = header{"address", "std_address", "full_address", "addr", "地址", "标准地址", "完整地址", "地址全称", "详细地址"}
	aliasesHeader = header{"aliases", "别名"}

	levelHeaders = [...]header{
		address.Province:  {"province", "省", "省份"},
		address.City:      {"city", "市", "城市", "地市"},
		address.County:    {"county", "district", "区", "县", "区县", "县区"},
		address.Town:      {"town", "街道", "乡镇", "街镇", "镇街", "乡镇街道"},
		address.Community: {"community", "社区", "村居", "村社区"},
		address.Road:      {"road", "道路", "路", "路名", "街路巷"},
		address.RoadNo:    {"road_no", "门牌号", "门牌", "路号"},
		address.AOI:       {"aoi", "小区", "小区名称", "兴趣面"},
		address.SubAOI:    {"sub_aoi", "分区", "子区", "子小区"},
		address.Building:  {"building", "楼栋", "楼幢", "楼号", "楼栋号", "栋", "幢"},
		address.Unit:      {"unit", "单元", "单元号"},
		address.Room:      {"room", "房号", "房间", "房间号", "室", "室号", "户室", "户室号"},
	}

	aliasNameHeader = header{"alias", "name", "别名"}

	divisionCodeHeader   = header{"code", "代码", "区划代码", "行政区划代码"}
	divisionNameHeader   = header{"name", "名称", "区划名称"}
	divisionParentHeader = header{"parent", "上级", "上级代码", "上级区划"}

	// inputHeader is where the address is when no column is named.
	inputHeader = header{"address", "地址"}
)

// absent is the position of a column that a table does not have.
const absent = -1

// find returns the header's position among a table's columns, or absent.
func (h header) find(names []string) (int, error) {
	joined := make([]string, len(names))
	for i, name := range names {
		joined[i] = joinWords(name)
	}
	found := absent
	for i, spelling := range h {
		if spelling = joinWords(spelling); !hasColumn(joined, spelling) {
			continue
		}
		position, err := rows.FindColumn(joined, spelling)
		switch {
		case err != nil:
			return absent, err
		case i == 0:
			return position, nil
		case found != absent:
			return absent, fmt.Errorf("columns %q and %q could both be the %s: rename one of them to %[3]s", names[found], names[position], h[0])
		}
		found = position
	}
	return found, nil
}

// findLoosely returns the one column that has one of the header's names in it, as
// forms and exports write them: t.city, city_name, 地址编码*, 门牌号（必填）, 区/县.
func (h header) findLoosely(names []string) int {
	found := absent
	for position, name := range names {
		name = strings.Trim(name[strings.LastIndexByte(name, '.')+1:], " *＊:：")
		if end := strings.IndexAny(name, "(（/"); end > 0 {
			name = name[:end]
		}
		name = strings.TrimPrefix(strings.ToLower(joinWords(name)), "所属")
		isIt := h.has(name) || h.has(strings.TrimSuffix(name, "名称")) || h.has(strings.TrimSuffix(name, "name")) || h.has(strings.Replace(name, "号码", "号", 1))
		if isIt && found != absent {
			return absent
		} else if isIt {
			found = position
		}
	}
	return found
}

func (h header) has(name string) bool {
	return slices.ContainsFunc(h, func(spelling string) bool { return rows.SameName(joinWords(name), joinWords(spelling)) })
}

// joinWords makes road_no, "Road No" and roadNo differ only in case.
func joinWords(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, name)
}

func hasColumn(names []string, want string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return rows.SameName(name, want) })
}

// headerFinder finds several headers in one table, and keeps the first fault.
type headerFinder struct {
	names []string
	found []int
	loose bool
	err   error
}

// loosenWithout makes the finder look loosely for all headers if the table has
// none of these. In a table that does, a column such as building_name is the user's own.
func (f *headerFinder) loosenWithout(headers ...header) {
	f.loose = f.loose || !slices.ContainsFunc(headers, func(h header) bool { return slices.ContainsFunc(f.names, h.has) })
}

func (f *headerFinder) optional(h header) int {
	position, err := h.find(f.names)
	if f.err == nil {
		f.err = err
	}
	if position == absent && f.loose {
		position = h.findLoosely(f.names)
	}
	if position != absent {
		f.found = append(f.found, position)
	}
	return position
}

func (f *headerFinder) required(h header) int {
	position := f.optional(h)
	if position == absent {
		f.missing(h[0] + " column")
	}
	return position
}

// every returns all the columns that have one of the header's names.
func (f *headerFinder) every(h header) (positions []int) {
	for position, name := range f.names {
		if h.has(name) || f.loose && h.findLoosely([]string{name}) != absent {
			positions = append(positions, position)
		}
	}
	return positions
}

func (f *headerFinder) missing(what string) {
	if f.err == nil {
		f.err = fmt.Errorf("there is no %s; the columns are %.2000s", what, strings.Join(f.names, ", "))
	}
}

// others returns the columns that no header has claimed.
func (f *headerFinder) others() (positions []int, names []string) {
	for position, name := range f.names {
		if !slices.Contains(f.found, position) {
			positions, names = append(positions, position), append(names, name)
		}
	}
	return positions, names
}

// couldBeName reports whether the header of a lone column is Chinese, and not a
// label such as 客户名称 or 工作单位.
func couldBeName(name string) bool {
	return !hasColumn(orgInputHeader, name) && couldBeValue(name, "名", "称", "单位", "客户", "供应商", "正文", "内容", "文本", "标题")
}

// couldBeAddress reports whether the header of a lone column is Chinese, and
// not a label such as 收货地址 or 住址（必填）.
func couldBeAddress(name string) bool {
	return couldBeValue(name, "址", "信息", "地点", "位置", "住所")
}

func couldBeValue(name string, labelEndings ...string) bool {
	label := name
	if bracket := strings.IndexAny(name, "(（"); bracket > 0 {
		label = name[:bracket]
	}
	label = strings.TrimRight(label, " *:：0123456789")
	isLabel := slices.ContainsFunc(labelEndings, func(end string) bool { return strings.HasSuffix(label, end) })
	return !isLabel && strings.ContainsFunc(name, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}
