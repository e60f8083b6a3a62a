package jsonscan

// Path is a place in an object that someone wants, or that leads to one. The zero Path is the object itself.
type Path struct {
	// Raw is the JSON here in the object that was scanned last, or empty.
	Raw string
	// Seen reports whether any object has had this place.
	Seen bool

	name     string
	children []*Path
	byName   map[string]*Path
	lengths  uint64 // a bit for the length of each child's name, modulo 64
}

func (p *Path) find(name string) *Path {
	const quickerThanAMap = 8
	if len(p.children) > quickerThanAMap {
		return p.byName[name]
	}
	for _, child := range p.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

// Child returns the place of a key, which Scan looks for from now on.
func (p *Path) Child(name string) *Path {
	child := p.find(name)
	if child == nil {
		if p.byName == nil {
			p.byName = map[string]*Path{}
		}
		child = &Path{name: name}
		p.byName[name] = child
		p.children, p.lengths = append(p.children, child), p.lengths|1<<(len(name)%64)
	}
	return child
}

func (p *Path) forget() {
	p.Raw = ""
	for _, child := range p.children {
		child.forget()
	}
}

// Scan reports whether s is one JSON object, and notes what stands at each wanted place.
func (p *Path) Scan(s string) bool {
	p.forget()
	start := SkipSpace(s, 0)
	end := scanValue(s, start, p, 0)
	if end == Invalid || s[start] != '{' || SkipSpace(s, end) != len(s) {
		return false
	}
	p.Raw = s[start:end]
	return true
}
