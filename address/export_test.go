package address

// LinkThoroughly is Link without the direct path for clean addresses.
func (m *Matcher) LinkThoroughly(text string) *Result {
	m.thorough = true
	defer func() { m.thorough = false }()
	return m.Link(text)
}
