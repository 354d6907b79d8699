package main

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/schema/iglu"
)

// app holds the console, settings and contexts that are passed to a command's Run.
type app struct {
	*console.Console
	flags    settings.Flags
	settings *settings.Settings // nil for a standalone command

	// ctx is cancelled by the first signal, or by the second after enableGracefulShutdown.
	ctx         context.Context
	interrupted context.Context
	isGraceful  atomic.Bool
}

func (a *app) newResolver() (*iglu.Resolver, error) { return a.settings.NewResolver(a.AddSecrets) }

func (a *app) loadPIIConfig() (*pii.Config, error) { return a.settings.LoadPII(a.AddSecrets) }

// recipeArguments select the rules to run.
type recipeArguments struct {
	Recipes []string `arg:"" optional:"" name:"recipe" help:"Recipe files or directories."`
	Schema  string   `placeholder:"URI" help:"Instead of a recipe: recover the failures of this schema."`
	To      string   `placeholder:"URI" help:"With --schema: the schema to recover them as."`
}

// loadRules loads the recipes. If the error is recipe.Problems, it also returns the valid rules.
func (r recipeArguments) loadRules() ([]recipe.Rule, error) {
	switch {
	case r.Schema != "" && len(r.Recipes) > 0:
		return nil, exit.Usage.Errorf("--schema stands for a recipe, so it cannot be given with %s", strings.Join(r.Recipes, ", "))
	case r.Schema != "":
		return recipe.FromFlags(r.Schema, r.To)
	case r.To != "":
		return nil, exit.Usage.Errorf(`--to needs --schema; in a recipe, write "to" in the rule`)
	case len(r.Recipes) == 0:
		return nil, exit.Usage.Errorf(`name a recipe file or directory, or pass --schema; "snowmend suggest" drafts a recipe`)
	}
	return recipe.Load(r.Recipes)
}

// recipeCommand is a command that embeds recipeArguments.
type recipeCommand interface{ logSkippedRecipes(a *app) }

func (r recipeArguments) logSkippedRecipes(a *app) {
	for _, directory := range recipe.FindSkippedDirectories(r.Recipes) {
		a.Log.Warn("the recipes in a subdirectory are not read; to include them, add it to the arguments", "subdirectory", directory)
	}
}
