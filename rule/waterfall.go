package rule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Waterfall is a compiled list of rules. It is safe for concurrent use.
type Waterfall struct {
	stages      []stage
	expressions []*expression
	lengths     Lengths
	target      Target
	oneAtATime  bool
	builtins    Builtins
	idle        sync.Pool // of *runner
}

// stage is a compiled rule. It has an expression or a service, or else is built in.
type stage struct {
	*Spec
	tier       Tier
	when       *expression
	expression *expression
	service    Service
	builtin    int // its place in Kit.Rules
}

// New compiles the default rules and the user's, and connects their services.
// A fault in the user's file begins with its line.
func New(config Config) (*Waterfall, error) {
	user, base := cmp.Or(config.File, &File{}), &File{}
	if config.Default != "" && !user.Replace {
		var err error
		if base, err = Parse([]byte(config.Default)); err != nil {
			return nil, fmt.Errorf("default rules: %w", err)
		}
	}
	w := &Waterfall{
		target: config.Target, builtins: config.Builtins,
		oneAtATime: config.OneAtATime || cmp.Or(user.Mode, base.Mode) == modeOneAtATime,
		lengths: Lengths{
			Min:   cmp.Or(user.Lengths.Min, base.Lengths.Min, 2),
			Short: cmp.Or(user.Lengths.Short, base.Lengths.Short, 4),
			Max:   cmp.Or(user.Lengths.Max, base.Lengths.Max, 64),
		},
	}
	if l := w.lengths; l.Min < 0 || l.Min > l.Short+1 || l.Short > l.Max {
		return nil, user.lines.Place("lengths", fmt.Errorf("min, short and max must rise in this order, and are %d, %d and %d", l.Min, l.Short, l.Max))
	}
	if w.builtins == nil {
		w.builtins = func() Kit { return Kit{} }
	}
	kit := w.builtins()
	if err := w.arrange(base, user, kit); err != nil {
		return nil, err
	}
	if err := w.compile(base, user, config.Columns); err != nil {
		return nil, err
	}
	if err := w.connect(config); err != nil {
		return nil, err
	}
	w.idle.Put(w.newRunner(kit))
	return w, nil
}

// arrange puts the rules in order. A user's rule takes the place of a default one of its name.
func (w *Waterfall) arrange(base, user *File, kit Kit) error {
	for i := range base.Rules {
		if err := w.place(&base.Rules[i], kit); err != nil {
			return fmt.Errorf("default rules: %w", err)
		}
	}
	for i, name := range user.Disable {
		at, err := w.find(name)
		if err != nil {
			return user.lines.Place(fmt.Sprintf("disable[%d]", i), err)
		}
		w.stages = slices.Delete(w.stages, at, at+1)
	}
	for i := range user.Rules {
		if err := w.place(&user.Rules[i], kit); err != nil {
			return err
		}
	}
	slices.SortStableFunc(w.stages, func(a, b stage) int { return cmp.Compare(a.tier, b.tier) })
	if n := len(w.stages); n > 0 && w.stages[n-1].tier == Weak && w.stages[n-1].Builtin == "" {
		return w.stages[n-1].errorf("tier", "a weak rule only proposes, and no rule follows to decide: add one in the tier scores, or make this one strong")
	}
	return nil
}

func (w *Waterfall) place(spec *Spec, kit Kit) error {
	s, at := stage{Spec: spec, tier: Strong}, len(w.stages)
	if spec.Builtin != "" {
		if s.builtin = slices.IndexFunc(kit.Rules, func(b Builtin) bool { return b.Name == spec.Builtin }); s.builtin < 0 {
			return spec.errorf("builtin", "no built-in rule is named %.64q; there are %s", spec.Builtin, listNames(kit.Rules, func(b Builtin) string { return b.Name }))
		}
		s.tier = kit.Rules[s.builtin].Tier
	}
	if same, err := w.find(spec.Name); err == nil {
		s.tier, at = w.stages[same].tier, same
		w.stages = slices.Delete(w.stages, same, same+1)
	}
	if spec.Before != "" {
		var err error
		if at, err = w.find(spec.Before); err != nil {
			return spec.errorf("before", "%w", err)
		}
		if s.tier = w.stages[at].tier; spec.Tier != "" && spec.Tier != s.tier.String() {
			return spec.errorf("before", "%q is in the tier %s: leave out tier or before", spec.Before, s.tier)
		}
	}
	if spec.Tier != "" {
		s.tier = Tier(slices.Index(tierNames, spec.Tier))
	}
	w.stages = slices.Insert(w.stages, at, s)
	return nil
}

func (w *Waterfall) find(name string) (int, error) {
	at := slices.IndexFunc(w.stages, func(s stage) bool { return s.Name == name })
	if at < 0 {
		return 0, fmt.Errorf("no rule so far is named %.64q; there are %s", name, listNames(w.stages, func(s stage) string { return s.Name }))
	}
	return at, nil
}

func listNames[T any](list []T, name func(T) string) string {
	names := make([]string, len(list))
	for i, element := range list {
		names[i] = name(element)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func (w *Waterfall) compile(base, user *File, columns []string) (err error) {
	c := &compiler{columns: columns, conditions: map[string]string{}, compiled: map[string]*expression{}}
	maps.Copy(c.conditions, base.Conditions)
	maps.Copy(c.conditions, user.Conditions)
	for _, name := range slices.Sorted(maps.Keys(user.Conditions)) {
		if _, err := c.named(name); err != nil {
			return user.lines.Place("conditions."+name, fmt.Errorf("condition %q: %w", name, err))
		}
	}
	for i := range w.stages {
		s := &w.stages[i]
		if s.When != "" {
			if s.when, err = c.compile(s.When, reflect.Bool); err != nil {
				return s.errorf("when", "when: %w", err)
			}
		}
		if s.Expr != "" {
			if s.expression, err = c.compile(s.Expr, reflect.Struct); err != nil {
				return s.errorf("expr", "expr: %w", err)
			}
		}
	}
	w.expressions = c.all
	return nil
}

func (w *Waterfall) connect(config Config) error {
	for i := range w.stages {
		s := &w.stages[i]
		key, connect := "http", config.HTTP
		if s.Plugin != "" {
			key, connect = "plugin", config.Plugin
		} else if s.HTTP == "" {
			continue
		}
		err := errors.New(key + " rules cannot be used here")
		if connect != nil {
			s.service, err = connect(*s.Spec)
		}
		if err != nil {
			return s.errorf(key, "%w", err)
		}
	}
	return nil
}
