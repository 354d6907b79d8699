package recovery

import (
	"context"
	"errors"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// shardCount is a compromise: each shard reads all of the window's failures again.
const shardCount = 16

// createWorkTable stores plan's outcomes in work: in one statement or, if that runs out of memory, shard by shard. It returns the shards.
func createWorkTable(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan, work table.Name) (shards []query.Shard, err error) {
	if err := storeShard(ctx, session, plan, work, query.Shard{}); !errors.Is(err, warehouse.ErrOutOfMemory) {
		return []query.Shard{{}}, err
	}
	for index := range shardCount {
		shards = append(shards, query.Shard{Index: index, Count: shardCount})
		if err := storeShard(ctx, session, plan, work, shards[index]); err != nil {
			return nil, err
		}
	}
	return shards, nil
}

func storeShard(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan, work table.Name, shard query.Shard) error {
	sql, err := plan.Statements.RenderWorkTable(work, shard)
	if err != nil {
		return err
	}
	statement := BindSalt(plan, sql)
	statement.IsDivisible = shard.Count == 0
	return session.RunStatement(ctx, statement)
}

func dropTable(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan, name table.Name) error {
	sql, err := plan.Dialect.Render("drop_table", name)
	if err != nil {
		return err
	}
	return runStatements(ctx, session, sql)
}
