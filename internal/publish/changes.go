package publish

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/internal/postgres"
)

const (
	// changesMark is the comment that tells our table from a user's of the same name.
	changesMark    = "The rows that guiyi's last run linked differently."
	changesColumns = `part text, link text, change text, key text, input text,
		old_id text, new_id text, old_name text, new_name text, old_status text, new_status text`
)

// compare fills the run's own table of changes.
func (s *session) compare() (all []Changes) {
	pending := s.pending()
	s.exec("CREATE TABLE " + pending.String() + " (" + changesColumns + ")")
	s.hide(pending)
	s.expire(pending)
	if !s.canRead() {
		return nil
	}
	c := comparison{Staging: s.Staging, published: s.model()}
	c.old = s.columnsOf(c.published)
	if !ask[bool](s, "SELECT EXISTS (SELECT FROM "+c.published.String()+" WHERE "+s.slice()+")") {
		return nil
	}
	c.keyed = s.Key != "" && typeOf(c.old, s.Key) != ""
	c.unique = c.keyed && typeOf(c.old, s.Key) == typeOf(s.Columns, s.Key) && s.hasUniqueKey(c.published) && s.hasUniqueKey(s.staged())
	for _, link := range s.Links {
		if typeOf(c.old, link.ID) == "" {
			continue
		}
		pairs, persistence := s.staged().plus("_pairs"), "UNLOGGED"
		if s.temporary {
			persistence = "TEMPORARY"
		}
		s.with(func() {
			s.joinAll("CREATE " + persistence + " TABLE " + pairs.String() + " AS " + c.pairs(link))
			s.exec("INSERT INTO " + pending.String() + " " + c.details(link, pairs))
		}, "jit", "off")
		s.drop(pairs)
		changes := Changes{Link: link.Name}
		s.scan(`
			SELECT count(*) FILTER (WHERE old_id IS NULL), count(*) FILTER (WHERE change = 'moved'), count(*) FILTER (WHERE new_id IS NULL)
			FROM `+pending.String()+` WHERE link = $1`, []any{link.Name}, &changes.NewlyLinked, &changes.Moved, &changes.NoLongerLinked)
		all = append(all, changes)
	}
	return all
}

// joinAll runs a join of whole tables that keeps few rows. Unlike INSERT, CREATE
// TABLE AS may use parallel workers. The new rows have no statistics, so the
// planner is left no choice that could go badly wrong.
func (s *session) joinAll(create string) {
	s.with(func() {
		// Workers share their hash table through /dev/shm, of which a container may have little.
		if s.try(func() { s.exec(create) }, codeDiskFull, codeOutOfMemory) != "" {
			s.with(func() { s.exec(create) }, "max_parallel_workers_per_gather", "0")
		}
	}, "enable_nestloop", "off", "enable_mergejoin", "off", "parallel_tuple_cost", "0", "work_mem", s.atLeast("work_mem", 128))
}

// comparison writes the queries that compare staged rows with published ones.
type comparison struct {
	Staging
	published     relation
	old           []Column
	keyed, unique bool // on both sides
}

// pairs selects where each changed row and its predecessor lie, and no more, so
// that the join of all rows stays narrow. Rows pair off by key. Those with no
// key of their own pair by what key they have and their text: rows of one text
// have one result, so any old one will do, and nothing is multiplied.
func (c comparison) pairs(link Link) string {
	key := quote(c.Key)
	if !c.unique {
		key += `::text COLLATE "C"`
	}
	side := func(table relation, match, where string) string {
		return fmt.Sprintf("SELECT %s AS match, %s::text AS id, ctid AS place, tableoid AS home FROM %s r WHERE %s", match, quote(link.ID), table, where)
	}
	join := func(match, where, distinct string) string {
		return fmt.Sprintf(`
			SELECT n.place AS new, o.place AS old, o.home FROM (%s) n JOIN (SELECT %s * FROM (%s AND %s) o) o USING (match)
			WHERE n.id IS DISTINCT FROM o.id`, side(c.staged(), match, where), distinct, side(c.published, match, where), c.slice())
	}
	var with string
	var joins []string
	text, unkeyed := link.Text, "true"
	if c.keyed {
		text, unkeyed = append(slices.Clone(text), c.Key), key+" IS NULL"
		keyed := "true"
		if !c.unique {
			with = fmt.Sprintf(`
				WITH shared AS MATERIALIZED (SELECT %[1]s AS shared_key FROM %[2]s GROUP BY 1 HAVING count(*) > 1
					UNION SELECT %[1]s FROM %[3]s WHERE %[4]s GROUP BY 1 HAVING count(*) > 1)`, key, c.staged(), c.published, c.slice())
			keyed = "NOT EXISTS (SELECT FROM shared WHERE shared_key = r." + key + ")"
		}
		joins = append(joins, join(key, keyed, ""))
	}
	if len(link.Text) > 0 && !slices.ContainsFunc(text, func(name string) bool { return typeOf(c.old, name) == "" }) {
		match := "ROW(" + joinEach(text, quote) + `)::text COLLATE "C"`
		if len(text) == 1 {
			match = "coalesce(" + quote(text[0]) + `::text, '') COLLATE "C"`
		}
		joins = append(joins, join(match, unkeyed, "DISTINCT ON (match)"))
		if with != "" {
			joins = append(joins, join(match, "EXISTS (SELECT FROM shared WHERE shared_key = r."+key+")", "DISTINCT ON (match)"))
		}
	}
	if len(joins) == 0 {
		return "SELECT NULL::tid AS new, NULL::tid AS old, NULL::oid AS home WHERE false"
	}
	return with + strings.Join(joins, " UNION ALL ")
}

// details selects the report's rows. OFFSET 0 keeps each side a fetch by place.
func (c comparison) details(link Link, pairs relation) string {
	cell := func(side string, columns []Column, name string) string {
		if typeOf(columns, name) == "" {
			return "NULL"
		}
		return side + "." + quote(name) + "::text"
	}
	cells := []string{
		"nullif(" + literal(c.Partition.Value) + ", '')", literal(link.Name),
		fmt.Sprintf("CASE WHEN o.%[1]s IS NULL THEN 'newly_linked' WHEN n.%[1]s IS NULL THEN 'no_longer_linked' ELSE 'moved' END", quote(link.ID)),
		cell("n", c.Columns, c.Key),
		"concat_ws(' ', " + joinEach(append(slices.Clone(link.Text), ""), func(name string) string { return cell("n", c.Columns, name) }) + ")",
	}
	for _, name := range []string{link.ID, link.Label, link.Status} {
		cells = append(cells, cell("o", c.old, name), cell("n", c.Columns, name))
	}
	return fmt.Sprintf(`
		SELECT %s FROM %s p,
			LATERAL (SELECT * FROM %s WHERE ctid = p.new OFFSET 0) n,
			LATERAL (SELECT * FROM %s WHERE ctid = p.old AND tableoid = p.home OFFSET 0) o`, strings.Join(cells, ", "), pairs, c.staged(), c.published)
}

// changesTable is named after the output, unless that name is too long or taken.
func (s *session) changesTable() relation {
	table := s.target().plus("_changes")
	if len(table.name) > postgres.MaxNameBytes || s.exists(table) && !strings.Contains(s.comment(table), changesMark) {
		return s.side("changes")
	}
	return table
}

// clearChanges removes the changes of the rows that are being replaced.
func (s *session) clearChanges(table relation) {
	if s.owns(table) {
		s.exec("DELETE FROM " + table.String() + " WHERE " + literal(s.Partition.Value) + " IN (part, '')")
	}
}

// publishChanges returns the table that now lists the run's changes, for those who can read the output.
func (s *session) publishChanges(table relation) string {
	if !s.exists(table) && !s.temporary {
		s.exec("CREATE TABLE " + table.String() + " (" + changesColumns + "); COMMENT ON TABLE " + table.String() + " IS " + literal(changesMark))
		s.exec("ALTER TABLE " + table.String() + " REPLICA IDENTITY FULL") // or a publication would forbid DELETE
		s.giveToOwner(table)
	}
	if !s.owns(table) {
		return ""
	}
	s.hide(table)
	if !ask[bool](s, "SELECT relrowsecurity FROM pg_class WHERE oid = to_regclass($1)", s.target().String()) {
		s.grant("SELECT", table, s.grantees(s.target(), "SELECT"))
	}
	if s.exists(s.pending()) {
		s.exec("INSERT INTO " + table.String() + " TABLE " + s.pending().String())
	}
	return table.String()
}
