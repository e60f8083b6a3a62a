package main

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/guiyi/guiyi/internal/division"
)

// zoneKinds gives each kind of zone the endings that people use for one another.
var zoneKinds = []struct {
	ending *regexp.Regexp
	forms  []string
}{
	{
		regexp.MustCompile(`(国家级?)?(火炬)?(高新区|高新?技术(产业)?(开发区|园区))$`),
		[]string{"高新区", "高新技术产业开发区", "高新技术开发区", "高新开发区", "高新技术产业园区", "高新园区"},
	},
	{
		regexp.MustCompile(`(国家级?|省级)?(经开区|(经济(技术)?)?开发区)$`),
		[]string{"经开区", "经济技术开发区", "经济开发区", "开发区"},
	},
	{regexp.MustCompile(`工业园区?$`), []string{"工业园区", "工业园"}},
	{regexp.MustCompile(`城乡一体化示范区$`), []string{"城乡一体化示范区", "示范区"}},
}

var zoneEnding = regexp.MustCompile(`..(开发区|高新区|经开区|园区?|管理区|示范区|实验区|名胜区|聚集区|食品区|保税区|新区|新城)$`)

func isZone(name string) bool { return zoneEnding.MatchString(name) }

// zoneAliases returns a zone's name with and without the division before it, in each
// ending of its kind: 高新区, 郑州高新区 and so on for 郑州高新技术产业开发区.
func zoneAliases(u *unit) []string {
	if !isZone(u.name) && u.level != division.Town {
		return nil
	}
	own, forms := u.name, []string{""}
	for _, kind := range zoneKinds {
		if at := kind.ending.FindStringIndex(own); at != nil {
			own, forms = own[:at[0]], kind.forms
			break
		}
	}
	if own == u.name && u.level == division.Town {
		return nil
	}
	place := ""
	for level := division.Province; level < u.level; level++ {
		above := u.within(level)
		for _, name := range []string{above.name, above.stem()} {
			if rest, ok := strings.CutPrefix(own, name); ok && utf8.RuneCountInString(rest) != 1 {
				own, place = rest, above.stem()
				break
			}
		}
	}
	var aliases []string
	for _, form := range forms {
		if short := own + form; utf8.RuneCountInString(short) > 2 {
			aliases = append(aliases, short, place+short)
		}
	}
	return aliases
}

// addAliases gives the current divisions and the zones their everyday names. One that a
// sibling bears as its name, or that ShortNames derives, is left out.
func (e *edition) addAliases(zones []*unit) error {
	err := e.eachFact("aliases.tsv", 2, func(u *unit, fields []string) error {
		u.aliases = append(u.aliases, strings.Fields(fields[0])...)
		return nil
	})
	for _, u := range slices.Concat(e.units, zones) {
		if u.level >= division.County {
			u.aliases = append(u.aliases, zoneAliases(u)...)
		}
		if u.aliases == nil {
			continue
		}
		taken := append(division.ShortNames(u.name, u.level), u.name)
		if u.parent != nil {
			for _, sibling := range u.parent.children {
				taken = append(taken, sibling.name)
			}
		}
		slices.Sort(u.aliases)
		u.aliases = slices.DeleteFunc(slices.Compact(u.aliases), func(alias string) bool { return slices.Contains(taken, alias) })
	}
	return err
}
