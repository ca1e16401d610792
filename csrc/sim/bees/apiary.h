/* The look-ups of the bee model. */
#ifndef ES_BEES_APIARY_H
#define ES_BEES_APIARY_H

#include "sim/bees/bees.h"

/* Follows any change from outside to the bushes, flowers, hives, bees or their numbers. */
es_status es_rebuild_apiary(es_sim *sim);
void es_free_apiary(es_sim *sim);

#endif
