package publish

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

func (s *session) columnsOf(table relation) []Column {
	return list(s, pgx.RowToStructByPos[Column], `
		SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute
		WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, table.String())
}

// typeOf returns "" if there is no such column.
func typeOf(columns []Column, name string) string {
	if i := slices.IndexFunc(columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return columns[i].Type
	}
	return ""
}

func (c Column) definition() string { return quote(c.Name) + " " + c.Type }

func joinEach[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func names(columns []Column) string {
	return joinEach(columns, func(c Column) string { return quote(c.Name) })
}

func definitions(columns []Column) string { return joinEach(columns, Column.definition) }

// reshape returns the columns that the output will have, and the ALTER TABLE
// clauses that give them to it.
func (s *session) reshape(want []Column) (layout []Column, clauses []string) {
	if !s.exists(s.target()) {
		return addMissing(nil, nil, want)
	}
	old := s.columnsOf(s.target())
	if s.Partition.Column != "" {
		return s.widen(old, want)
	}
	// Postgres adds columns only at the end, so those after a new one are made
	// again, unless a view, index or grant needs one of the table's columns.
	needed := ask[bool](s, `
		SELECT EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = to_regclass($1) AND refobjsubid > 0
				AND objid IS DISTINCT FROM to_regclass($2))
			OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass($1) AND attacl IS NOT NULL)`,
		s.target().String(), keyIndex(s.target()).String())
	for _, column := range old {
		i := slices.IndexFunc(want, func(c Column) bool { return c.Name == column.Name })
		if i < 0 || i != len(layout) && !needed {
			clauses = append(clauses, "DROP COLUMN "+quote(column.Name))
			continue
		}
		if layout = append(layout, want[i]); want[i] != column {
			clauses = append(clauses, "ALTER COLUMN "+quote(column.Name)+" TYPE "+want[i].Type+" USING NULL")
		}
	}
	return addMissing(layout, clauses, want)
}

// widen only adds columns, since other partitions have values in the rest.
func (s *session) widen(old, want []Column) (layout []Column, clauses []string) {
	for _, column := range want {
		if was := typeOf(old, column.Name); was != "" && was != column.Type && column.Name != s.Partition.Column {
			s.fail(refusef("column %q is %s, but %s in the table's other partitions: alter the table, or write to another", column.Name, column.Type, was))
		}
	}
	return addMissing(old, nil, want)
}

func addMissing(layout []Column, clauses []string, want []Column) ([]Column, []string) {
	for _, column := range want {
		if typeOf(layout, column.Name) == "" {
			layout, clauses = append(layout, column), append(clauses, "ADD COLUMN "+column.definition())
		}
	}
	return layout, clauses
}

func (s *session) alterColumns(clauses []string) {
	if len(clauses) == 0 || s.err != nil {
		return
	}
	if s.exec("ALTER TABLE " + s.target().String() + " " + strings.Join(clauses, ", ")); s.err != nil {
		s.err = fmt.Errorf("the table's columns have to change: drop what depends on them, or write to another table: %w", s.err)
	}
}
