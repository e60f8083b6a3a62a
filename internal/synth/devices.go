package synth

import (
	"fmt"
	"iter"
	"strconv"
)

// DeviceColumns names the cells of each row of Devices. The last is the truth.
var DeviceColumns = []string{"event_id", "phone", "install_id", "oaid", "imei", "person"}

// Devices invents n events of an app's log, in no useful order. People differ
// widely in how active they are. Some carry a second handset, reinstall the app
// or reset their OAID, and each identifier is often missing. With junk, some
// rows have a known placeholder, and some handsets have one of a few cloned
// IMEIs that no list knows.
func Devices(seed uint64, n int, junk bool) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		const eventsEach, clones = 4, 5
		d := newDice(seed, deviceStream)
		people := max(n/eventsEach, 1)
		for event := range n {
			// The lesser of two draws makes the first people the busiest.
			person := uint64(min(d.IntN(people), d.IntN(people)))
			handset := 2 * person
			if scramble(seed+person)%5 == 0 && d.chance(40) {
				handset++
			}
			install, oaid := 2*handset+d.bit(15), 2*handset+d.bit(5)
			serial := handset + clones
			if junk && scramble(seed^handset)%200 == 0 {
				serial = handset % clones
			}
			row := []string{
				strconv.Itoa(event + 1),
				d.maybe(50, d.maybe(5, "+86 ")+phoneNumber(person)),
				d.maybe(90, hex128(install, 1)),
				d.maybe(70, dashed(hex128(oaid, 2))),
				d.maybe(40, imei(serial)),
				strconv.FormatUint(person, 10),
			}
			if junk && d.chance(3) {
				row[1], row[3] = d.oneOf("null", "13800138000", "139****0001"), "00000000-0000-0000-0000-000000000000"
			}
			if !yield(row) {
				return
			}
		}
	}
}

// OnePerson invents n events of one person, in the columns of [Devices]. Every row has the same phone
// or, if chained, shares one identifier with the row before it and another with the row after.
func OnePerson(n int, chained bool) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for event := range uint64(n) {
			phone, install, oaid := phoneNumber(0), event%2, event%2
			if chained {
				phone, install, oaid = "", event/2, (event+1)/2
			}
			if !yield([]string{strconv.FormatUint(event+1, 10), phone, hex128(install, 1), dashed(hex128(oaid, 2)), "", "0"}) {
				return
			}
		}
	}
}

func (d dice) bit(percent int) uint64 {
	if d.chance(percent) {
		return 1
	}
	return 0
}

// scramble is one to one.
func scramble(x uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	for range 3 {
		x = (x ^ x>>32 + 1) * odd
	}
	return x
}

func hex128(number, kind uint64) string {
	return fmt.Sprintf("%016x%016x", scramble(number), scramble(number^kind<<60))
}

func dashed(hex string) string {
	return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:]
}

// spread is prime to ten, so multiplying by it keeps numbers distinct in their last digits.
const spread = 387_420_489

func phoneNumber(person uint64) string { return fmt.Sprintf("18%09d", (person+1)*spread%1e9) }

func imei(serial uint64) string {
	body := fmt.Sprintf("35%012d", (serial+1)*spread%1e12)
	sum := 0
	for i := range body {
		digit := int(body[i]-'0') << (i % 2)
		sum += digit/10 + digit%10
	}
	return body + strconv.Itoa((10-sum%10)%10)
}
