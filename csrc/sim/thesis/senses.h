/* What an animal sees. A scan of a whole block says what is in view, which spares most searches.
 * The grid holds only the animals that encounters.c picks, so a new reason to look for one needs a sign
 * there. */
#ifndef ES_THESIS_SENSES_H
#define ES_THESIS_SENSES_H

#include "sim/thesis/actor.h"

/* Each finds the nearest in view; all but the predator must be reachable in a straight line. */
es_hit es_see_predator(const es_actor *self);
es_hit es_see_prey(const es_actor *self);
es_hit es_see_partner(const es_actor *self);
es_hit es_see_food(const es_actor *self, es_food *food);

/* Sets each row's `tags`. Those that see one of interest must decide. */
void es_scan_animals(const es_sim *sim, es_block *b);
/* Sets each row's `foods`. The hungry that see any must decide. */
void es_scan_foods(const es_sim *sim, es_block *b);

#endif
