package address

// Level is a step of the address hierarchy. A greater Level is finer.
type Level uint8

// The levels, from coarse to fine.
const (
	NoLevel Level = iota
	Province
	City
	County
	Town
	Community
	Road
	RoadNo
	AOI // an estate, village, campus, tower or shop
	SubAOI
	Building
	Unit
	Room
)

var levelNames = [...]string{
	"", "province", "city", "county", "town", "community", "road", "road_no",
	"aoi", "sub_aoi", "building", "unit", "room",
}

// String returns the level's column name, such as "road_no".
func (l Level) String() string { return levelNames[l] }

// Fields holds one value for each Level. The value at NoLevel is always empty.
type Fields [Room + 1]string

// levelSet is a set of Levels.
type levelSet uint16

func (s *levelSet) add(l Level)     { *s |= 1 << l }
func (s levelSet) has(l Level) bool { return s&(1<<l) != 0 }

// reaches reports whether the set has l or a finer level.
func (s levelSet) reaches(l Level) bool { return s>>l != 0 }
