/* Stage: dancers recruit idle bees. */
#ifndef ES_BEES_DANCE_H
#define ES_BEES_DANCE_H

#include "sim/bees/bees.h"

es_status es_recruit(es_sim *sim);

es_status es_finish_trip(es_sim *sim, int32_t row);

#endif
