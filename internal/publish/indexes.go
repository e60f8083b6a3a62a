package publish

import (
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

// index is one of the user's indexes.
type index struct {
	Name       string
	Unique     string // UNIQUE or empty
	Definition string // what follows USING
	Twin       string // tells apart indexes that are otherwise the same
	Constraint string // PRIMARY KEY, UNIQUE or empty
	Comment    string
}

// on names the index's copy on another table.
func (i index) on(table relation) relation {
	return table.plus("_" + digest(i.Unique, i.Definition, i.Twin))
}

// keyIndex names the index that guiyi gives a table whose key has none.
func keyIndex(table relation) relation {
	return relation{table.schema, "guiyi_" + digest(table.name) + "_key"}
}

func (s *session) indexesOf(table relation) []index {
	if !ask[bool](s, "SELECT relhasindex FROM pg_class WHERE oid = to_regclass($1)", table.String()) {
		return nil // without planning the query below
	}
	return list(s, pgx.RowToStructByPos[index], `
		SELECT relname::text, CASE WHEN indisunique THEN 'UNIQUE' ELSE '' END, definition,
			(row_number() OVER (PARTITION BY indisunique, definition ORDER BY relname))::text,
			CASE contype WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' ELSE '' END, coalesce(obj_description(indexrelid, 'pg_class'), '')
		FROM pg_index JOIN pg_class c ON c.oid = indexrelid
			LEFT JOIN pg_constraint ON conindid = indexrelid AND conrelid = indrelid AND contype IN ('p', 'u'),
			substring(pg_get_indexdef(indexrelid) FROM '^(?:[^"]|"[^"]*")*? USING (.*)$') definition
		WHERE indrelid = to_regclass($1) AND relname <> $2 ORDER BY 1`, table.String(), keyIndex(table).name)
}

// keyIndexes returns the table's indexes that find rows by key, or only those that prove it unique.
func (s *session) keyIndexes(table relation, unique bool) []string {
	return s.texts(`
		SELECT relname::text FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
		WHERE indrelid = to_regclass($1) AND attname = $2 AND indisvalid AND indpred IS NULL AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree')
			AND (NOT $3 OR indisunique AND indnkeyatts = 1)`, table.String(), s.Key, unique)
}

func (s *session) hasUniqueKey(table relation) bool { return len(s.keyIndexes(table, true)) > 0 }

// indexLike gives source the indexes that it needs to take the model's place,
// and no others, and says whether it has them. The key is indexed in any case.
func (s *session) indexLike(source, model relation) (alike bool) {
	var wanted []index
	if alike = s.exists(model) && slices.Equal(s.columnsOf(source), s.columnsOf(model)) && s.isSwappable(model); alike {
		wanted = s.indexesOf(model)
	}
	for _, had := range s.indexesOf(source) {
		if !slices.ContainsFunc(wanted, func(i index) bool { return i.on(source).name == had.Name }) {
			s.exec("DROP INDEX " + relation{source.schema, had.Name}.String())
		}
	}
	for _, i := range wanted {
		if s.exists(i.on(source)) {
			continue
		}
		s.build("CREATE " + i.Unique + " INDEX " + quote(i.on(source).name) + " ON " + source.String() + " USING " + i.Definition)
		if codeOf(s.err) == codeUniqueViolation {
			s.err = refusef("the new rows have duplicates that the table's index %s forbids: remove them from the input, or drop the index", quote(i.Name))
		}
	}
	s.indexKey(source, true)
	return alike
}

// indexKey prefers a unique index, which tells the change report for free that rows pair off by key.
func (s *session) indexKey(table relation, mayBeUnique bool) {
	if s.Key == "" || typeOf(s.columnsOf(table), s.Key) == "" || len(s.keyIndexes(table, false)) > 0 || !s.owns(table) {
		return
	}
	s.exec("DROP INDEX IF EXISTS " + keyIndex(table).String()) // on an earlier key
	create := func(unique string) string {
		return s.try(func() {
			s.build(fmt.Sprintf("CREATE %s INDEX %s ON %s (%s)", unique, quote(keyIndex(table).name), table, quote(s.Key)))
		}, codeUniqueViolation, codeNoOperatorClass, codeTooLarge, codeNotAllowed)
	}
	if !mayBeUnique || create("UNIQUE") == codeUniqueViolation {
		create("")
	}
}

func (s *session) build(index string) {
	s.with(func() { s.exec(index) }, "maintenance_work_mem", s.atLeast("maintenance_work_mem", 256))
}

// atLeast returns a setting of memory, raised to so many megabytes.
func (s *session) atLeast(setting string, megabytes int) string {
	return ask[string](s, "SELECT greatest(pg_size_bytes(current_setting($1)) >> 10, $2::bigint << 10) || 'kB'", setting, megabytes)
}
