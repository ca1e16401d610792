/* Stage: the foragers fly. Each writes only its own row, and leaves an errand for what touches anything else.
 */
#ifndef ES_BEES_FORAGE_H
#define ES_BEES_FORAGE_H

#include "sim/bees/bees.h"

es_status es_fly_bees(es_sim *sim);

void es_set_out(const es_sim *sim, int32_t row, es_random *random);
void es_rest(const es_sim *sim, int32_t row, es_random *random);
void es_forget_patch(const es_bees *bees, int32_t row);

#endif
