package runner

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/edsrzf/mmap-go"

	"github.com/guiyi/guiyi/address"
	"github.com/guiyi/guiyi/internal/table"
	"github.com/guiyi/guiyi/org"
	"github.com/guiyi/guiyi/rule/plugin"
)

// loadedLibrary is a Library that is ready for linking.
type loadedLibrary struct {
	source   Library
	snapshot []byte
	index    *address.Index // nil for a registry
	registry *org.Index
	mapping  mmap.MMap // nil unless the library was a snapshot file
}

// resources are what a Runner holds until Close.
type resources struct {
	libraries []*loadedLibrary
	plugins   *plugin.Host // nil until a job needs it
}

// apart returns a Runner with the same settings, and resources of its own.
func (r *Runner) apart() Runner {
	apart := *r
	apart.resources = resources{}
	return apart
}

// Close ends the plugins and releases the libraries. Nothing that was made from them may be used after it.
func (r *Runner) Close() error {
	if r.plugins != nil {
		r.plugins.Close()
	}
	var errs []error
	for _, library := range r.libraries {
		errs = append(errs, library.close())
	}
	r.resources = resources{}
	return errors.Join(errs...)
}

func (l *loadedLibrary) close() error {
	if l.mapping == nil {
		return nil
	}
	return l.mapping.Unmap()
}

// load loads a library of the job, unless an earlier section shares it.
func (r *Runner) load(ctx context.Context, job *Job, source Library) (*loadedLibrary, error) {
	for _, library := range r.libraries {
		if reflect.DeepEqual(library.source, source) {
			return library, nil
		}
	}
	library := &loadedLibrary{source: source}
	library.source.Review = "" // decisions need no build, and so no cache
	fill := r.fill
	if r.CacheDir != "" && source.readsPostgres() {
		fill = r.fillShared
	}
	if err := fill(ctx, job, library); err != nil {
		return nil, errors.Join(err, library.close())
	}
	library.source = source
	if err := r.applyReview(ctx, library); err != nil {
		return nil, errors.Join(err, library.close())
	}
	r.libraries = append(r.libraries, library)
	return library, nil
}

func (r *Runner) fill(ctx context.Context, job *Job, l *loadedLibrary) (err error) {
	source := l.source
	release, err := table.AtOneMoment(ctx, (*table.Spec)(&source.Places), (*table.Spec)(&source.Aliases), (*table.Spec)(&source.Divisions))
	if err != nil {
		return err
	}
	defer release()
	places := source.Places
	if l.mapping, err = mapSnapshot(places, r.CopySnapshots); err != nil {
		return err
	}
	if source.isRegistry {
		snapshot := []byte(l.mapping)
		if snapshot == nil {
			if snapshot, err = r.compileRegistry(ctx, job, source); err != nil {
				return err
			}
		}
		return l.open(snapshot)
	}
	var builder *address.Builder
	var spoilt []address.Problem
	switch {
	case l.mapping != nil:
		if err := l.open(l.mapping); err != nil {
			return err
		}
		if reflect.DeepEqual(l.source, Library{Places: places}) {
			return nil // nothing to add to it
		}
		builder = l.index.Source()
	case places.given():
		if builder, spoilt, err = r.readPlaces(ctx, places); err != nil {
			return err
		}
	default:
		builder = address.NewBuilder(nil)
	}
	snapshot, err := r.build(ctx, job, source, builder, spoilt)
	if err != nil {
		return err
	}
	return l.open(snapshot)
}

func (l *loadedLibrary) open(snapshot []byte) (err error) {
	if l.snapshot = snapshot; l.source.isRegistry {
		l.registry, err = org.Open(snapshot)
	} else {
		l.index, err = address.Open(snapshot)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", l.source.Places, err)
	}
	return nil
}

// contents is what the indexes of libraries and of registries have in common.
type contents interface {
	Rows() int
	ExtraColumns() []string
}

func (l *loadedLibrary) contents() contents {
	if l.source.isRegistry {
		return l.registry
	}
	return l.index
}

// build adds the user's words, divisions and aliases to the places, and compiles them.
func (r *Runner) build(ctx context.Context, job *Job, source Library, builder *address.Builder, spoilt []address.Problem) ([]byte, error) {
	if source.Words != "" {
		if err := readWords(source.Words, builder); err != nil {
			return nil, err
		}
	}
	if source.Divisions.given() {
		if err := r.readDivisions(ctx, source.Divisions, builder); err != nil {
			return nil, err
		}
	}
	if !source.Places.given() {
		return builder.BuildDivisions()
	}
	if source.Aliases.given() {
		if err := r.readAliases(ctx, source.Aliases, builder); err != nil {
			return nil, err
		}
	}
	snapshot, report, err := builder.Build()
	if err != nil {
		err = fmt.Errorf("%s: %w", source.Places, err)
	}
	return snapshot, errors.Join(err, r.reportProblems(ctx, job, source, source.problems(append(spoilt, report.Problems...))))
}
