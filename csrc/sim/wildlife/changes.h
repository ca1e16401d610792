/* How wild animals take changes from outside. */
#ifndef ES_WILDLIFE_CHANGES_H
#define ES_WILDLIFE_CHANGES_H

#include "sim/state.h"

extern const es_table_rules ES_WILD_ANIMAL_RULES;

/* Follows new numbers, or new ground. */
es_status es_refit_wildlife(es_sim *sim);

#endif
