package publish

import (
	"slices"
	"time"
)

// isSwappable reports whether all that hangs on a table can be moved to another.
// It lists what can, so anything unforeseen means that rows are copied instead.
func (s *session) isSwappable(table relation) bool {
	return !s.temporary && table.schema == s.Schema && ask[bool](s, `
		SELECT relkind IN ('r', 'p') AND relpersistence = 'p' AND pg_has_role(relowner, 'USAGE') AND reltablespace = 0 AND reloftype = 0
			AND NOT relrowsecurity AND NOT relforcerowsecurity AND NOT relhastriggers AND relreplident = 'd'
			AND (relam = 0 OR relam = (SELECT oid FROM pg_am WHERE amname = 'heap'))
			AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid AND inhparent IS DISTINCT FROM to_regclass($3))
			AND NOT EXISTS (SELECT FROM pg_publication_tables WHERE schemaname = $2 AND tablename = relname)
			AND NOT EXISTS (SELECT FROM pg_seclabel WHERE objoid = c.oid)
			AND NOT EXISTS (SELECT FROM aclexplode(relacl) WHERE grantor <> relowner)
			AND NOT EXISTS (SELECT FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = c.oid AND attnum > 0
				AND (coalesce(attstattarget, -1) >= 0 OR attoptions IS NOT NULL OR attcollation <> typcollation OR attstorage <> typstorage
					OR to_jsonb(pg_attribute)->>'attcompression' <> '' OR EXISTS (SELECT FROM aclexplode(attacl) WHERE grantor <> relowner)))
			AND NOT EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_type'::regclass AND deptype <> 'i'
				AND refobjid IN (reltype, (SELECT typarray FROM pg_type WHERE oid = reltype)))
			AND NOT EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND deptype <> 'i' AND NOT CASE classid
				WHEN 'pg_class'::regclass THEN EXISTS (SELECT FROM pg_inherits WHERE inhrelid = objid AND inhparent = c.oid)
					OR EXISTS (SELECT FROM pg_index JOIN pg_class i ON i.oid = indexrelid
						WHERE indexrelid = objid AND indisvalid AND NOT indisclustered AND i.reltablespace = 0)
				WHEN 'pg_constraint'::regclass THEN EXISTS (SELECT FROM pg_constraint k
					WHERE k.oid = objid AND contype IN ('p', 'u', 'n') AND NOT condeferrable AND obj_description(k.oid, 'pg_constraint') IS NULL)
				WHEN 'pg_rewrite'::regclass THEN EXISTS (SELECT FROM pg_rewrite r JOIN pg_class v ON v.oid = ev_class
					WHERE r.oid = objid AND rulename = '_RETURN' AND v.relkind = 'v' AND v.relpersistence = 'p' AND pg_has_role(v.relowner, 'USAGE'))
				ELSE false END)
		FROM pg_class c WHERE c.oid = to_regclass($1)`, table.String(), table.schema, s.target().String())
}

// swap renames the new rows into the table's place, or changes nothing that readers see and returns false.
func (s *session) swap(rows newRows, table relation, keep bool) (done bool) {
	source, patience := rows.table, rows.patience()
	if rows.visible == sinceCommit || !s.isOwnTable(table) || !s.indexLike(source, table) {
		return false
	}
	// Whatever the server refuses here, copying either manages or reports.
	s.try(func() {
		s.execAll(s.texts(`
			SELECT format('ALTER TABLE %s %s', $2::text, string_agg(format('ALTER %I SET NOT NULL', attname), ', ')) FROM pg_attribute
			WHERE attrelid = to_regclass($1) AND attnum > 0 AND attnotnull HAVING count(*) > 0`, table.String(), source.String()))
		if s.Partition.Column != "" {
			s.constrain(source)
		}
		if rows.visible != always && !s.outwaitSnapshots(patience) {
			return
		}
		s.politely(patience, func() {
			// In the order in which readers lock: views, the table, its partition.
			s.execAll(s.viewsOf(table))
			s.exec("LOCK ONLY " + s.target().String() + ", ONLY " + table.String())
			if done = s.indexLike(source, table); done { // it may have changed until now
				s.exchange(source, table, keep)
			}
			done = done && s.err == nil
		})
	})
	return done
}

// adopt gives the new rows' table the name of an output that does not exist yet, or changes nothing and returns false.
func (s *session) adopt(rows newRows) (done bool) {
	source, target := rows.table, s.target()
	// Publications and event triggers go by the name that a table is made with.
	if s.Partition.Column != "" || s.temporary || rows.visible == sinceCommit || s.exists(target) ||
		ask[bool](s, "SELECT EXISTS (SELECT FROM pg_publication) OR EXISTS (SELECT FROM pg_event_trigger)") {
		return false
	}
	rename := func() {
		s.exec("ALTER TABLE " + source.String() + " RESET (autovacuum_enabled); ALTER TABLE " + source.String() + " RENAME TO " + quote(target.name) +
			"; ALTER INDEX IF EXISTS " + keyIndex(source).String() + " RENAME TO " + quote(keyIndex(target).name) +
			"; COMMENT ON TABLE " + target.String() + " IS " + literal(ownMark))
	}
	if s.alone != nil { // it was made in this transaction, and still has the default privileges
		rename()
		return true
	}
	s.indexLike(source, target) // it may have those of a table that has been dropped since
	if rows.visible != always && !s.outwaitSnapshots(rows.patience()) {
		return false
	}
	// Whatever the server refuses here, the longer way either manages or reports.
	s.try(func() {
		done = s.politely(rows.patience(), func() {
			s.exec("CREATE TABLE " + target.String() + " ()") // to learn the default privileges
			s.copyOwner(target, source)
			s.copyGrants(target, source)
			s.drop(target)
			rename()
		})
	})
	return done
}

// outwaitSnapshots waits for the transactions that have a snapshot now. A rename
// shows at once, also to one that is too old to see all of the shards.
func (s *session) outwaitSnapshots(patience time.Duration) bool {
	holders := func() []string {
		s.exec("SELECT pg_stat_clear_snapshot()")
		// Autovacuum is the one with no user.
		return s.texts(`
			SELECT virtualxid FROM pg_stat_activity JOIN pg_locks USING (pid)
			WHERE datname = current_database() AND usesysid IS NOT NULL AND backend_xmin IS NOT NULL AND pid <> pg_backend_pid()
				AND locktype = 'virtualxid' AND granted`)
	}
	old := holders()
	for deadline := time.Now().Add(patience); len(old) > 0 && time.Now().Before(deadline); {
		s.sleep(20 * time.Millisecond)
		now := holders()
		old = slices.DeleteFunc(old, func(id string) bool { return !slices.Contains(now, id) })
	}
	return len(old) == 0
}

// viewsOf returns the statements that bind a table's views to whatever has its name.
func (s *session) viewsOf(table relation) []string {
	return s.texts(`
		SELECT format('CREATE OR REPLACE VIEW %s %s AS %s', v.oid::regclass, 'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(v.oid))
		FROM pg_class v WHERE v.oid IN (SELECT ev_class FROM pg_depend JOIN pg_rewrite r ON r.oid = objid
			WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = to_regclass($1))
		ORDER BY v.oid DESC`, table.String())
}

// exchange does the swap, with the table locked. It reads no rows.
func (s *session) exchange(source, table relation, keep bool) {
	views, indexes, old := s.viewsOf(table), s.indexesOf(table), s.side("old")
	s.copyOwner(table, source)
	s.copyGrants(table, source)
	s.copyDescription(table, source)
	if s.Partition.Column != "" {
		s.exec("ALTER TABLE " + s.target().String() + " DETACH PARTITION " + table.String())
	}
	s.exec("ALTER TABLE " + table.String() + " RENAME TO " + quote(old.name))
	s.exec("ALTER TABLE " + source.String() + " RENAME TO " + quote(table.name))
	s.execAll(views)
	if keep {
		for _, i := range indexes {
			if i.Constraint != "" {
				s.exec("ALTER TABLE " + old.String() + " DROP CONSTRAINT " + quote(i.Name))
			} else {
				s.exec("DROP INDEX " + relation{old.schema, i.Name}.String())
			}
		}
		s.exec("DROP INDEX IF EXISTS " + keyIndex(table).String())
		s.exec("ALTER TABLE " + old.String() + " RENAME TO " + quote(s.previous().name))
		s.retire()
	} else {
		s.drop(old)
	}
	s.exec("ALTER INDEX IF EXISTS " + keyIndex(source).String() + " RENAME TO " + quote(keyIndex(table).name))
	for _, i := range indexes {
		s.exec("ALTER INDEX " + i.on(source).String() + " RENAME TO " + quote(i.Name))
		s.exec("COMMENT ON INDEX " + relation{table.schema, i.Name}.String() + " IS " + literal(i.Comment))
		if i.Constraint != "" {
			s.exec("ALTER TABLE " + table.String() + " ADD " + i.Constraint + " USING INDEX " + quote(i.Name))
		}
	}
	if by := s.Partition.Column; by != "" {
		s.attach(table)
		s.exec("ALTER TABLE " + table.String() + " DROP CONSTRAINT " + partitionCheck + ", ALTER " + quote(by) + " DROP DEFAULT")
	}
}

// copyDescription copies comments and storage options, and lifts any NOT NULL that the table has lost.
func (s *session) copyDescription(from, to relation) {
	s.execAll(s.texts(`
		SELECT format('COMMENT ON TABLE %s IS %L', $2::text, obj_description(to_regclass($1), 'pg_class'))
		UNION ALL SELECT format('COMMENT ON COLUMN %s.%I IS %L', $2::text, attname, col_description(f.attrelid, f.attnum))
				|| CASE WHEN t.attnotnull > f.attnotnull THEN format('; ALTER TABLE %s ALTER %I DROP NOT NULL', $2::text, attname) ELSE '' END
			FROM pg_attribute f JOIN pg_attribute t USING (attname)
			WHERE f.attrelid = to_regclass($1) AND t.attrelid = to_regclass($2) AND f.attnum > 0 AND NOT f.attisdropped`, from.String(), to.String()))
	const options = " FROM pg_class c, pg_options_to_table(reloptions) WHERE c.oid = to_regclass($1)"
	s.execAll(s.texts("SELECT format('ALTER TABLE %s RESET (%I)', $1::text, option_name)"+options, to.String()))
	s.execAll(s.texts("SELECT format('ALTER TABLE %s SET (%I = %L)', $2::text, option_name, option_value)"+options, from.String(), to.String()))
}
