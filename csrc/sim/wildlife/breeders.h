/* Which members of a group are its breeding pair. */
#ifndef ES_WILDLIFE_BREEDERS_H
#define ES_WILDLIFE_BREEDERS_H

#include "sim/state.h"

/* Gives vacancies to the oldest mature members: those of loners, and with `in_season` or no seasons, all. */
void es_fill_vacancies(es_sim *sim, int species, bool in_season);
/* The row of the breeder of one sex in an animal's group, or -1. */
int32_t es_breeder_with(const es_sim *sim, int32_t row, int sex);
/* Updates the roster, and fills what every species may fill at any time. */
es_status es_update_groups(es_sim *sim);

#endif
