/* Random recipes, and recipes as pipeline text. */
#pragma once

#include "support/oracle.h"

/* A valid mix of steps for the format. */
Recipe make_random_recipe (const char *format, GRand *random);
Recipe make_random_recipe_of_height (const char *format, int height, GRand *random);
void clear_recipe (Recipe *recipe);

/* Writes the recipe's maps to scratch files. */
char *recipe_to_text (const Recipe *recipe);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Recipe, clear_recipe)
