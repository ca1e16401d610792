/* Stage: who touches its target once all have moved. */
#ifndef ES_THESIS_CONTACTS_H
#define ES_THESIS_CONTACTS_H

#include "sim/state.h"

es_status es_find_touches(es_sim *sim);
/* Food keeps still and lies at the goal, so these claims need not wait for others to move. */
void es_keep_touching_food(const es_sim *sim, es_claims *claims, size_t first);

#endif
