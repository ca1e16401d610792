/* Which members of a group are its breeding pair. */
#ifndef ES_WILDLIFE_BREEDERS_H
#define ES_WILDLIFE_BREEDERS_H

#include "sim/state.h"

/* Gives vacancies to the oldest mature members: those of loners, and with `in_season` or no seasons, all. */
void es_fill_vacancies(const es_sim *sim, int species, bool in_season);
/* Updates the roster, and fills what every species may fill at any time. */
es_status es_update_groups(es_sim *sim);

#endif
