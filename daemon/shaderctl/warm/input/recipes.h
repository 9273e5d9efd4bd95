/*
 * Pipelines from recipes: a bundle's, or those that a daemon has kept. Listing copies them and their modules into the
 * catalog, so their source may change afterwards.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_RECIPES_H
#define DAEMON_SHADERCTL_WARM_INPUT_RECIPES_H

#include "daemon/shaderctl/warm/input/catalog.h"

/* Recipes that would make the same pipeline are listed once. */
void recipes_add(Catalog *catalog, File file, const CacheEntry *stored, const RecipeSource *source);

void recipes_list_bundle(Catalog *catalog, File file);

void recipes_read(Catalog *catalog, const Item *item, Pipeline *pipeline);

#endif
