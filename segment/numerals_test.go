package segment_test

import (
	"strconv"
	"strings"
	"testing"
)

func TestNumerals(t *testing.T) {
	checkFolds(t, map[string]string{
		"十栋":      "10栋",
		"十二栋":     "12栋",
		"二十栋":     "20栋",
		"一百零八号":   "108号",
		"一百一十号":   "110号",
		"三〇二室":    "302室",
		"一二零三":    "1203",
		"叁栋贰单元":   "3栋2单元",
		"第三栋":     "3栋",
		"第12栋":    "12栋",
		"三元里":     "3元里",
		"百花路千灯镇":  "百花路千灯镇",
		"88三栋":    "88|3栋",
		"三501":    "3|501",
		"三 五":     "3|5",
		"3一2一501": "3|2|501",
		"三四期":     "3|4期",
		"1第2":     "1|2",
	})
}

// inWords writes a number below 10,000 as it is read out.
func inWords(n int) (words string) {
	digits, skipped := []rune("零一二三四五六七八九"), false
	for i, unit := 0, 1000; unit > 0; i, unit = i+1, unit/10 {
		digit := n / unit % 10
		if digit == 0 {
			skipped = words != ""
			continue
		}
		if skipped {
			words += "零"
		}
		words, skipped = words+string(digits[digit])+[]string{"千", "百", "十", ""}[i], false
	}
	if strings.HasPrefix(words, "一十") {
		return strings.TrimPrefix(words, "一")
	}
	return words
}

func TestEveryNumberInBothStyles(t *testing.T) {
	digits := []rune("〇一二三四五六七八九")
	for n := 1; n < 10_000; n++ {
		want := strconv.Itoa(n)
		byDigit := strings.Map(func(r rune) rune { return digits[r-'0'] }, want)
		checkFolds(t, map[string]string{"路" + inWords(n) + "号": "路" + want + "号", byDigit: want})
	}
}
