/* What keeps the bee model safe from its numbers, from changes and from a saved state. */
#ifndef ES_BEES_CHECKS_H
#define ES_BEES_CHECKS_H

#include "sim/bees/bees.h"

es_status es_check_bee_config(const es_config *config);
es_status es_check_new_hives(const es_sim *sim, const es_arrivals *arrivals);
es_status es_check_new_flowers(const es_sim *sim, const es_arrivals *arrivals);
es_status es_check_bee_edit(const es_sim *sim, const es_edit *e);
es_status es_check_flower_edit(const es_sim *sim, const es_edit *e);
es_status es_check_bee_state(const es_sim *sim);

#endif
