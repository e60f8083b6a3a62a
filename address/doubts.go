package address

// This file holds the weights of the search. Points are log-odds, and a gain of
// 1 is about one distinctive character.

// doubt is a ground for refusing a candidate.
type doubt struct {
	points float32
	reason string
}

func (d doubt) times(factor float32) doubt { return doubt{d.points * factor, d.reason} }

const (
	ruledOut = 12
	// No amount of matching text makes a candidate surer than this.
	surest = 5

	numberGain = 1.5
	rowGain    = 0.3
	// A name that gains less is found all over a city: 南苑, 工业区宿舍.
	weakName = 2.1
	// One that gains this much is seldom the end of another place's name.
	strongName = 3.8

	shortenedLoss = 0.5 // 阳光 for 阳光小区
	leftOutLoss   = 0.5 // a phase or a unit that the text passes over
	impliedLoss   = 0.5 // the only estate at a road number
	splitLoss     = 2.0 // 5201 for house 5, room 201
)

// agreementGain is what a division in the text gains, by its level.
var agreementGain = [...]float32{Province: 0.1, City: 0.3, County: 0.5, Town: 0.5, Community: 0.5}

var (
	otherCity   = doubt{ruledOut, "the text names another city or province"}
	farTown     = doubt{4.5, "the text names a town of another city"}
	otherCounty = doubt{2.2, "the text names another county"}
	otherTown   = doubt{1.5, "the text names another town"}
	otherRoad   = doubt{2.2, "the text names another road"}
	otherRoadNo = doubt{2.2, "the text gives another road number"}
	otherNumber = doubt{ruledOut, "the text gives another number"}
	otherName   = doubt{2.5, "the text names another place"}
	unlocated   = doubt{3.4, "only the name agrees, and not where it is"}
	landmark    = doubt{ruledOut, "it is only a landmark"}

	otherEnding  = doubt{3.8, "the name has another ending"}
	addedEnding  = doubt{1.2, "the name has an added ending"}
	longerBefore = doubt{3.2, "the name is only the end of a longer one"}
	longerAfter  = doubt{2.2, "the name is only the start of a longer one"}

	otherEstate  = doubt{6.5, "another estate or part of one comes in between"}
	passedNumber = doubt{5.5, "a numbered part comes in between"}
	passedText   = doubt{1.2, "other text comes in between"}
	unexplained  = doubt{0.15, "the library does not have"} // for each character

	unstatedNumber = doubt{1.0, "the text leaves out a numbered part"}
	// These two only break ties, in favour of the description closer to the text.
	unstatedTown = doubt{0.04, "the text leaves out the town"}
	unstated     = doubt{0.05, "the text leaves out"}
)

// logOdds discounts the gain inside the site: most estates have a 3栋501.
func logOdds(gain, inBuilding, doubt float32) float32 {
	return min(0.9*gain-0.5*inBuilding, surest) - doubt
}
