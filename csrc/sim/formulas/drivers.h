/* Numbers for the whole world: the scenario's parameters, and the drivers that formulas renew. */
#ifndef ES_FORMULAS_DRIVERS_H
#define ES_FORMULAS_DRIVERS_H

#include "sim/state.h"

/* Renews those that are due, in their order. */
es_status es_update_drivers(es_sim *sim);

#endif
