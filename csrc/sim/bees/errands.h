/* Stage: bees that have landed visit their plant, and those that have unloaded end their trip. */
#ifndef ES_BEES_ERRANDS_H
#define ES_BEES_ERRANDS_H

#include "sim/bees/bees.h"

es_status es_run_errands(es_sim *sim);

#endif
