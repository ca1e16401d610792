/* Changes of who is in a group. */
#ifndef ES_WILDLIFE_GROUPS_H
#define ES_WILDLIFE_GROUPS_H

#include "sim/wildlife/roster.h"

/* Removes the dead, and updates the roster. */
es_status es_bury(es_sim *sim);
/* Gives an animal the group, place, heading, home and handling time of another. */
void es_enter_group(es_sim *sim, int32_t row, int32_t member);
/* Makes an animal an unsettled group of its own. */
void es_found_group(es_sim *sim, int32_t row);

#endif
