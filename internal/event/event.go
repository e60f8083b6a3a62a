// Package event reads the fields of JSON events, by path or by expression.
package event

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/expr-lang/expr/vm"

	"github.com/guiyi/guiyi/internal/jsonscan"
	"github.com/guiyi/guiyi/internal/table"
)

// The errors of Read. They quote nothing.
var (
	errNotUTF8   = errors.New("the event is not UTF-8")
	errNotObject = fmt.Errorf("the event is not one whole JSON object, at most %d levels deep", jsonscan.MaxDepth)
)

// Reader holds one event at a time. Ask it for every Field before the first Read.
// The zero Reader is ready. It is for one goroutine.
type Reader struct {
	root   jsonscan.Path
	fields []*Field
	named  map[string]*Field
	count  uint64
}

// Field is a value of the Reader's current event.
type Field struct {
	reader *Reader
	path   *jsonscan.Path // nil for an expression

	program *vm.Program
	machine vm.VM
	count   uint64 // the event that value and err belong to
	value   any
	err     error
}

// Read checks an event and makes it the current one. Fields share its memory.
func (r *Reader) Read(event []byte) error {
	r.count++
	if !table.ValidUTF8(event) {
		return errNotUTF8
	}
	if !r.root.Scan(strings.TrimPrefix(unsafe.String(unsafe.SliceData(event), len(event)), "\uFEFF")) {
		return errNotObject
	}
	return nil
}

// Whole returns the field that is the event itself.
func (r *Reader) Whole() *Field { return &Field{reader: r, path: &r.root} }

// Define compiles a field that Field and later expressions can use by its name.
func (r *Reader) Define(name, expression string) error {
	field, err := r.Compile(expression)
	if err != nil {
		return err
	}
	if r.named == nil {
		r.named = map[string]*Field{}
	}
	r.named[name] = field
	return nil
}

// Field returns the defined field of that name, or else the one at that path, such as request.user.
func (r *Reader) Field(name string) *Field {
	if field, ok := r.named[name]; ok {
		return field
	}
	at := &r.root
	for step := range strings.SplitSeq(name, ".") {
		at = at.Child(step)
	}
	return &Field{reader: r, path: at}
}

// NeverSeen reports whether the field is a path that no event has had.
func (f *Field) NeverSeen() bool { return f.path != nil && f.path != &f.reader.root && !f.path.Seen }

// JSON returns the field's value, or nothing if the event lacks it.
func (f *Field) JSON() (string, error) {
	if f.path != nil {
		return f.path.Raw, nil
	}
	value, err := f.evaluate()
	if err != nil {
		return "", err
	}
	return encode(value)
}

// Holds evaluates a condition. A missing value is false.
func (f *Field) Holds() (bool, error) {
	value, err := f.evaluate()
	holds, ok := value.(bool)
	if err == nil && !ok && value != nil {
		err = fmt.Errorf("it gives a %T, not true or false", value)
	}
	return holds, err
}

func (f *Field) evaluate() (any, error) {
	if f.path != nil {
		return decode(f.path.Raw), nil
	}
	if f.count != f.reader.count {
		f.count = f.reader.count
		f.value, f.err = f.machine.Run(f.program, nil)
		f.err = withoutSnippet(f.err)
	}
	return f.value, f.err
}
