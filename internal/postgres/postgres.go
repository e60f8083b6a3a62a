// Package postgres is what every user of a database shares: URLs of the form
// postgres://user@host/db#schema.name, and messages that hold no password.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// MaxNameBytes is the length at which Postgres cuts a name short.
const MaxNameBytes = 63

// Spelling makes a transaction's cells spelled alike on every server.
const Spelling = `
	SET LOCAL client_encoding = 'UTF8';
	SET LOCAL DateStyle = 'ISO';
	SET LOCAL IntervalStyle = 'postgres';
	SET LOCAL bytea_output = 'hex';
	SET LOCAL extra_float_digits = 3`

// Connect opens the database that a location is in.
func Connect(ctx context.Context, location string) (*pgx.Conn, error) {
	config, _, err := Parse(location)
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, config)
}

// IsURL reports whether a location is in a database.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Parse returns how to connect, and the one or two parts of the name after #.
// Its errors quote nothing: any part of a malformed URL may be the password.
func Parse(location string) (*pgx.ConnConfig, pgx.Identifier, error) {
	errURL := errors.New("not a valid postgres:// URL: check its parts, and write any of @ / ? # % & in a password as %40 %2F %3F %23 %25 %26")
	address, table, _ := strings.Cut(location, "#")
	start, end := passwordSpan(location)
	if start < end && (end > len(address) || strings.ContainsAny(location[start:end], "/?@")) && !hasPlainHost(address) ||
		strings.Contains(table, "#") && strings.Contains(address, "password") {
		return nil, nil, errURL
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		if cause := errors.Unwrap(err); cause != nil && start == end && !strings.Contains(address, "password") {
			return nil, nil, cause
		}
		return nil, nil, errURL
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 30 * time.Second
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "guiyi"
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // leaves nothing behind in a pooled session
	name := parseIdentifier(table)
	if len(name) > 2 || name[0] == "" || name[len(name)-1] == "" {
		return nil, nil, errors.New("name the table after #, as in postgres://user@host/db#schema.table")
	}
	return config, name, nil
}

// hasPlainHost reports whether any @ after the host is in a parameter's value,
// as in ?user=me@example, rather than the end of a password.
func hasPlainHost(address string) bool {
	u, err := url.Parse(address)
	at := strings.LastIndexByte(address, '@')
	return err == nil && !strings.Contains(u.Path, "@") && len(u.Path) > 0 &&
		at > strings.IndexByte(address, '=') && strings.Contains(u.RawQuery, "=")
}

// parseIdentifier splits a name at dots that are outside double quotes.
func parseIdentifier(name string) pgx.Identifier {
	var parts pgx.Identifier
	start, quoted := 0, false
	for i, c := range name + "." {
		if c == '"' {
			quoted = !quoted
		}
		if c == '.' && !quoted || i == len(name) {
			part := name[start:i]
			if len(part) > 1 && part[0] == '"' && part[len(part)-1] == '"' {
				part = strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
			}
			parts, start = append(parts, part), i+1
		}
	}
	return parts
}

// Redact hides passwords by the look of the text, since a URL that does not
// parse is the one most likely to be quoted in a message.
func Redact(location string) string {
	start, end := passwordSpan(location)
	if strings.Contains(strings.ToLower(location), "password") {
		// The value runs to the table's name: an unescaped & or # may be part of it.
		if found := regexp.MustCompile(`(?is)password\s*=(.*?)(#[^#]*)?$`).FindStringSubmatchIndex(location); found != nil && start < end {
			start, end = min(start, found[2]), max(end, found[3]) // either may lie inside the other
		} else if found != nil {
			start, end = found[2], found[3]
		}
	}
	if start < end {
		return location[:start] + "xxxxx" + location[end:]
	}
	return location
}

// passwordSpan finds the password in scheme://user:password@host.
func passwordSpan(location string) (start, end int) {
	scheme, end := strings.Index(location, ":/"), strings.LastIndexByte(location, '@')
	if scheme < 0 || end < scheme {
		return 0, 0
	}
	colon := strings.IndexByte(location[scheme+1:end], ':')
	if colon < 0 {
		return 0, 0
	}
	return scheme + colon + 2, end
}

// Explain adds the server's detail or place, less the values in them.
func Explain(err error) error {
	server, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	const dependentObjects, notSupported = "2BP01", "0A000"
	if (server.Code == dependentObjects || server.Code == notSupported) && server.Detail != "" {
		return fmt.Errorf("%w: %s", err, server.Detail)
	}
	if place, _, _ := strings.Cut(server.Where, ":"); strings.HasPrefix(place, "COPY") {
		return fmt.Errorf("%s: %w", place, err)
	}
	return err
}

// Close rolls back what is not committed, also once the caller's context is done.
func Close(conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return conn.Close(ctx)
}
