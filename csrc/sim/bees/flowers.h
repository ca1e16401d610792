/* Stage: blossoms refill and are renewed. What a visit takes and brings is here too. */
#ifndef ES_BEES_FLOWERS_H
#define ES_BEES_FLOWERS_H

#include "sim/bees/bees.h"

es_status es_tend_flowers(es_sim *sim);

void es_visit(es_sim *sim, int32_t row);
es_status es_add_flower(es_sim *sim, int species, es_vec at, int64_t bush);
/* The share of its full regrowth that a bush yields. */
float es_berry_yield(const es_sim *sim, int32_t bush);

#endif
