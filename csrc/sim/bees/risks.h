/* Stage: bees die of the risks outside the hive. */
#ifndef ES_BEES_RISKS_H
#define ES_BEES_RISKS_H

#include "sim/bees/bees.h"

es_status es_take_risks(es_sim *sim);

#endif
