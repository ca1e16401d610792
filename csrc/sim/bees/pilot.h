/* A bee that is flown from outside. Its pilot says where it goes; loads, pollen and dances keep their rules.
 */
#ifndef ES_BEES_PILOT_H
#define ES_BEES_PILOT_H

#include "sim/bees/bees.h"

/* One step of a piloted bee. True if it has arrived or its timer has run out, and the usual rules go on. */
bool es_fly_piloted(const es_sim *sim, int32_t row);

#endif
