package publish

import (
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// expiryMark and a time make up the comment of a table that is kept only for a while.
	expiryMark = "guiyi keeps this table until "
	lifetime   = 30 * 24 * time.Hour

	granteeName = "CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END"
)

// grantees returns those who have a privilege on all of a table, or any if privilege is "%".
func (s *session) grantees(table relation, privilege string) []string {
	return s.texts(`
		SELECT DISTINCT `+granteeName+` FROM pg_class c, aclexplode(coalesce(relacl, acldefault('r', relowner)))
		WHERE c.oid = to_regclass($1) AND privilege_type LIKE $2`, table.String(), privilege)
}

func (s *session) grant(privilege string, table relation, grantees []string) {
	if len(grantees) > 0 {
		s.exec("GRANT " + privilege + " ON " + table.String() + " TO " + strings.Join(grantees, ", "))
	}
}

// revokeAll leaves a table to its owner, whatever the default privileges gave away.
func (s *session) revokeAll(table relation) {
	s.execAll(s.texts(`
		SELECT DISTINCT format('REVOKE ALL ON %s FROM %s CASCADE', $1::text, `+granteeName+`)
		FROM pg_class c, LATERAL (SELECT relacl UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped) a (acl), aclexplode(acl)
		WHERE c.oid = to_regclass($1) AND grantee <> relowner`, table.String()))
}

// hide closes a table that holds the output's data to all but its owner. Where
// the output has row security, that includes members of pg_read_all_data.
func (s *session) hide(table relation) {
	s.revokeAll(table)
	if ask[bool](s, `SELECT o.relrowsecurity AND NOT c.relrowsecurity FROM pg_class o, pg_class c WHERE o.oid = to_regclass($1) AND c.oid = to_regclass($2)`,
		s.target().String(), table.String()) {
		s.insist(func() { s.exec("ALTER TABLE " + table.String() + " ENABLE ROW LEVEL SECURITY") })
	}
}

// giveToOwner hands a lasting table to the output's owner where that is allowed,
// so that any role which may publish can use it.
func (s *session) giveToOwner(table relation) {
	s.try(func() { s.with(func() { s.copyOwner(s.target(), table) }, "lock_timeout", lockWait) })
}

func (s *session) copyOwner(from, to relation) {
	s.execAll(s.texts(`
		SELECT format('ALTER TABLE %s OWNER TO %s', $2::text, f.relowner::regrole) FROM pg_class f, pg_class t
		WHERE f.oid = to_regclass($1) AND t.oid = to_regclass($2) AND f.relowner <> t.relowner`, from.String(), to.String()))
}

func (s *session) copyGrants(from, to relation) {
	s.revokeAll(to)
	s.execAll(s.texts(`
		SELECT format('GRANT %s %s ON %s TO %s %s', privilege_type, columns, $2::text, `+granteeName+`, CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
		FROM pg_class c, LATERAL (SELECT relacl, '' UNION ALL SELECT attacl, format('(%I)', attname) FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped) a (acl, columns),
			aclexplode(acl)
		WHERE c.oid = to_regclass($1) AND grantee <> relowner`, from.String(), to.String()))
}

func (s *session) expire(table relation) {
	until := ask[time.Time](s, "SELECT now()").Add(lifetime).UTC().Format(time.RFC3339)
	s.exec("COMMENT ON TABLE " + table.String() + " IS " + literal(expiryMark+until))
}

// sweep drops the schema's expired tables, of any output, unless they are in use.
func (s *session) sweep() {
	type found struct {
		Name, Comment string
		Now           time.Time
	}
	for _, table := range list(s, pgx.RowToStructByPos[found], `
		SELECT relname::text, description, now() FROM pg_class c JOIN pg_description ON objoid = c.oid AND classoid = 'pg_class'::regclass AND objsubid = 0
		WHERE relnamespace = to_regnamespace($1) AND relkind = 'r' AND relname ~ '^guiyi_[0-9a-f]{12}_' AND pg_has_role(relowner, 'USAGE')`, quote(s.Schema)) {
		if until, err := time.Parse(time.RFC3339, strings.TrimPrefix(table.Comment, expiryMark)); err == nil && until.Before(table.Now) {
			expired := relation{s.Schema, table.Name}.String()
			s.try(func() { s.exec("LOCK " + expired + " NOWAIT; DROP TABLE " + expired) })
		}
	}
}
