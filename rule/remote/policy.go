package remote

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/guiyi/guiyi/rule"
)

// Policy limits the HTTP rules of files that someone other than the operator
// wrote. The zero Policy allows none.
type Policy struct {
	// Hosts may be called. Each is a name or an address, with or without :port.
	Hosts []string
	// Variables may be sent to those hosts as tokens.
	Variables []string
}

// check returns why a rule may not run, or nil.
func (p Policy) check(spec rule.Spec) error {
	address, err := url.Parse(spec.HTTP)
	if err != nil {
		return errors.New("http is not a URL")
	}
	host := address.Hostname()
	withPort := net.JoinHostPort(host, cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme]))
	if !slices.ContainsFunc(p.Hosts, func(allowed string) bool {
		return strings.EqualFold(allowed, host) || strings.EqualFold(allowed, withPort)
	}) {
		return fmt.Errorf("rules may not call %s: ask the operator to allow this host", withPort)
	}
	if spec.TokenEnv != "" && !slices.Contains(p.Variables, spec.TokenEnv) {
		return errors.New("rules may not read the variable that token_env names: ask the operator to allow it")
	}
	return nil
}

// Connect is [Connect] for the rules that the Policy allows.
func (p Policy) Connect(spec rule.Spec) (rule.Service, error) {
	if err := p.check(spec); err != nil {
		return nil, err
	}
	return Connect(spec)
}
