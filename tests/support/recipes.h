/* Random recipes, and recipes as pipeline text. */
#pragma once

#include "support/oracle.h"

/* Steps that a recipe has only when asked for, and then wherever the format allows. */
typedef enum {
  WITH_DENOISE = 1 << 0,
  WITH_POLAR = 1 << 1,
  WITH_SHARPEN = 1 << 2,
  WITH_RATIONAL_LENS = 1 << 3,
  WITH_FISHEYE = 1 << 4,
  WITH_TILES = 1 << 5,
  WITH_LUT = 1 << 6,
  WITH_ALL = (1 << 7) - 1,
} Extras;

/* Each in one case of four. */
Extras pick_extras (GRand *random);

/* A valid mix of steps for the format. A side of 0 is random, and one that is given is at least 2.
 */
Recipe make_random_recipe (const char *format, int width, int height, Extras extras, GRand *random);

/* With random extras. */
Recipe make_random_recipe_of_height (const char *format, int height, GRand *random);
void clear_recipe (Recipe *recipe);

/* Writes the recipe's maps to scratch files. */
char *recipe_to_text (const Recipe *recipe);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Recipe, clear_recipe)
