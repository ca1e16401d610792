/* Stage 4: animals spend their reserves, and starve or die of one of the competing causes. */
#ifndef ES_WILDLIFE_DIE_H
#define ES_WILDLIFE_DIE_H

#include "sim/state.h"

es_status es_spend_and_die(es_sim *sim);

#endif
