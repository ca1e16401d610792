/* What an animal of any model starts with, and what no change from outside may break. */
#ifndef ES_LIVES_H
#define ES_LIVES_H

#include "sim/state.h"

/* Gives an appended row its id, sex, place and heading, with the age 0, and counts it as alive. */
void es_enter_life(es_sim *sim, int32_t row, int species, es_vec at);
es_status es_check_spawn(const es_sim *sim, const es_arrivals *arrivals);
/* Of ages, headings and sexes. */
es_status es_check_life_edit(const es_sim *sim, const es_edit *e);

#endif
