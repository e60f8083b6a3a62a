package main

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9/logging"

	"github.com/guiyi/guiyi/identity/export"
	"github.com/guiyi/guiyi/identity/store"
)

type exportCommand struct {
	Redis  string `placeholder:"URL" help:"Mirror the store in this database: redis://user:password@host:6379/0, rediss://... or unix:///path. Give a password through the variable."`
	Prefix string `env:"-" placeholder:"TEXT" help:"Put this before the name of every Redis key."`
	Neo4j  string `name:"neo4j" env:"GUIYI_NEO4J" placeholder:"DIR" help:"Write Neo4j's import files and a Cypher script into this folder."`
	Per    string `enum:"row,identity" default:"row" help:"Make a graph of each row, or of each identity."`
	OneID  bool   `name:"with-one-id" help:"Add a node one_id:<ID> to each graph."`

	redis *export.Redis
}

// Validate is called by kong.
func (c *exportCommand) Validate() (err error) {
	switch {
	case c.Redis != "":
		c.redis, err = export.ParseRedis(c.Redis, c.Prefix)
	case c.Neo4j == "":
		err = errors.New("say where to: --redis URL, --neo4j FOLDER, or both")
	case c.Prefix != "":
		err = errors.New("--prefix is for --redis")
	}
	return err
}

func (c *exportCommand) Run(ctx context.Context, flags *cli, group *identityCommand) (err error) {
	snapshot, err := store.Read(ctx, group.Store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, snapshot.Close()) }()
	options := export.Options{PerIdentity: c.Per == "identity", OneID: c.OneID}
	var summary export.Summary
	if c.Neo4j != "" {
		if summary, err = export.Neo4j(ctx, c.Neo4j, snapshot.Graph, options); err != nil {
			return err
		}
	}
	if c.redis != nil {
		logging.Disable() // the client would repeat the errors that it returns
		if summary, err = c.redis.Export(ctx, snapshot.Graph, options); err != nil {
			return err
		}
	}
	flags.report(summary)
	return nil
}
